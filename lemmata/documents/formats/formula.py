"""What the readers hand to the deciding code. It is the same for every format, and has no file positions."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

BlockKind = Literal[
    "section",  # from a heading to the next of its level or above; also a slide or a docstring
    "item",  # of a list
    "row",  # of a table
    "theorem",  # also a lemma, proposition, corollary or claim
    "proof",
    "definition",  # also an assumption or axiom
    "example",
    "exercise",
    "solution",
    "aside",  # a remark, note, warning, quotation, footnote, caption or tab
]
_REFERENCE = re.compile(r"\\eqref\{([^{}]*)\}")


@dataclass(frozen=True)
class Block:
    """A part of a document that its markup sets apart. Blocks nest, and never overlap."""

    kind: BlockKind
    number: int  # it tells the blocks of one document apart, and grows in the order in which they open
    title: str = ""
    label: str = ""


@dataclass(frozen=True)
class Formula:
    """A formula with its macros expanded, and the prose since the one before it.

    In the prose, a form feed stands for a heading. There and in the text, a reference is `\\eqref{label}`.
    A `given` comes from a comment or from the settings.
    """

    text: str
    kind: str  # "display", "inline" or "given"
    prose: str = ""
    silenced: bool = False
    fault: str = ""  # why it cannot be read, if that is known already
    closing: str = ""  # the prose after it, if it is the last of its document
    blocks: tuple[Block, ...] = ()  # those that it stands in, outermost first
    labels: tuple[tuple[int, str], ...] = ()  # each label or tag, after an offset in the row that it names
    ignored: tuple[str, ...] = ()  # the codes of the checks that comments or settings turn off for it

    @property
    def references(self) -> list[str]:
        return _REFERENCE.findall(self.prose + self.text)
