"""Checks of one formula in its place on the page, which find what comparing neighbouring sides cannot.

A check is a file in `rules/`. The file's name is its code, its docstring is its entry in the manual, and its
function `findings(site)` yields outcomes. Nothing here loads SymPy.
"""

import pkgutil
from pathlib import Path

from lemmata.documents.steps.signs import DOUBTFUL, Sign

RULES = sorted(each.name for each in pkgutil.iter_modules([str(Path(__file__).with_name("rules"))]))
CODES = sorted({*(each.replace("_", "-") for each in RULES), *(each.code for each in Sign), DOUBTFUL})
