"""The manual prints the table of customary letters."""

import re
from pathlib import Path

from lemmata.syntax.customs import CUSTOMS
from lemmata.syntax.vocabulary import GREEK

PAGE = Path(__file__).parents[2] / "docs" / "notation.md"
FONTS = {"bold": "mathbf", "cal": "mathcal", "bb": "mathbb"}


def typed(letter):
    if found := re.fullmatch("(.)(bold|cal|bb)", letter):
        return rf"\{FONTS[found[2]]}{{{found[1]}}}"
    return "\\" * (letter.partition("_")[0] in GREEK) + letter


def rows():
    return [f"| `{' '.join(map(typed, each.listed))}` | {each.meaning} |" for each in CUSTOMS]


def test_the_manual_has_every_row():
    assert [each for each in rows() if each not in PAGE.read_text("utf-8").splitlines()] == []
