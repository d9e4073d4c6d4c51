"""Terms and derivations, set as a book would set them."""

from derivations.typeset.lines import Detail, Line, checked_detail, lines
from derivations.typeset.printer import latex
from derivations.typeset.styles import derivation_latex, derivation_markdown, derivation_text
from derivations.typeset.unicode import plain, plain_math, plain_prose

__all__ = [
    "Detail",
    "Line",
    "checked_detail",
    "derivation_latex",
    "derivation_markdown",
    "derivation_text",
    "latex",
    "lines",
    "plain",
    "plain_math",
    "plain_prose",
]
