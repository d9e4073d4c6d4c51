"""Terms and derivations, set as a book would set them."""

from derivations.typeset.printer import latex
from derivations.typeset.unicode import plain, plain_math, plain_prose

__all__ = ["latex", "plain", "plain_math", "plain_prose"]
