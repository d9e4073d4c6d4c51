"""TeX's conditionals, and LaTeX's tests that choose between two arguments.

Where a test cannot be decided, both branches are read, so that no formula is lost.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from lemmata.documents.formats.tex.definitions import is_defined
from lemmata.documents.formats.tex.macros import NO_VALUE
from lemmata.documents.formats.tex.stream import COMMAND

if TYPE_CHECKING:
    from lemmata.documents.formats.tex.expansion import Expander

Test = Callable[["Expander"], bool | None]
_SKIPPED = re.compile(rf"\\newif\s*{COMMAND}|({COMMAND})(?=(\s*\{{)?)|%.*")
_NUMBER = re.compile(r"-?\d{1,10}")
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def _meaning(tex: Expander, token: str) -> object:
    if not token.startswith("\\"):
        return token
    macro = tex.macros.get(token[1:])
    if not is_defined(tex.macros, token[1:]) or token == r"\relax":
        return None
    return token if not macro else "\\" + macro.body if macro.is_alias else macro


def _same_character(tex: Expander) -> bool:
    first, second = (tex.expanded_ahead().token() for _ in range(2))
    return first == second or first[:1] == second[:1] == "\\"


def _compared(tex: Expander) -> bool | None:
    left = tex.expanded_ahead().take(_NUMBER)
    order = _ORDERS.get(tex.stream.token()) if left else None
    right = tex.expanded_ahead().take(_NUMBER) if order else None
    return order(int(left[0]), int(right[0])) if left and order and right else None


_TESTS: dict[str, Test] = {
    "iftrue": lambda tex: True,
    "iffalse": lambda tex: False,
    "ifmmode": lambda tex: tex.in_formula,
    "ifx": lambda tex: _meaning(tex, tex.stream.token()) == _meaning(tex, tex.stream.token()),
    "ifdefined": lambda tex: is_defined(tex.macros, tex.stream.token()[1:]),
    "ifcsname": lambda tex: is_defined(tex.macros, tex.spelled_name()),
    "if": _same_character,
    "ifnum": _compared,
}


def is_conditional(name: str, has_braces: bool) -> bool:
    """Packages name their switches \\if..., and so their tests, which take arguments in braces."""
    return (
        name in _TESTS or name.startswith("if") and name != "iff" and not has_braces and name not in CHOICES
    )


def begin(tex: Expander, name: str, negated: bool = False) -> None:
    holds = _TESTS[name](tex) if name in _TESTS else None
    if holds is None:
        tex.undecided(name)
        tex.conditionals.append(False)
    elif holds != negated:
        tex.conditionals.append(True)
    elif _skip(tex, ("else", "fi")) != "fi":
        tex.conditionals.append(False)


def _else(tex: Expander) -> None:
    if tex.conditionals and tex.conditionals[-1] and _skip(tex, ("fi",)):
        tex.conditionals.pop()


def _fi(tex: Expander) -> None:
    del tex.conditionals[-1:]


def _skip(tex: Expander, stops: tuple[str, ...]) -> str:
    """Pass over a branch, and return the command that ends it. A branch that never ends is read."""
    nested = 0
    for frame in reversed(tex.stream.frames):
        for found in _SKIPPED.finditer(frame.excerpt.text, frame.at):
            name = found[1][1:] if found[1] else ""
            if macro := tex.macros.get(name):
                name = macro.body if macro.is_alias else ""
            if name in stops and not nested:
                tex.stream.move(frame, found.end())
                return name
            nested += is_conditional(name, bool(found[2])) - (name == "fi")
        tex.macros.spend(len(frame.excerpt.text) - frame.at)
    return ""


def _choose(tex: Expander, test: Test, branches: str = "TF") -> None:
    holds = test(tex)
    if holds is None:
        tex.undecided("ifthenelse")
        return
    chosen = {each: tex.stream.argument() for each in branches}.get("T" if holds else "F")
    if chosen:
        tex.push(chosen)


def _next_is(tex: Expander, token: str | None = None) -> None:
    """\\@ifnextchar leaves the character, and \\@ifstar takes its star."""
    wanted = token or tex.stream.word()
    yes, no = tex.stream.argument(), tex.stream.argument()
    if chosen := yes if (tex.stream.literal(token) if token else tex.stream.peek() == wanted) else no:
        tex.push(chosen)


def _ifthen(tex: Expander) -> bool | None:
    test = tex.stream.word()
    if found := re.fullmatch(r"\\equal\s*\{([^{}]*)\}\s*\{([^{}]*)\}", test):
        return tex.fully(found[1]) == tex.fully(found[2])
    if found := re.fullmatch(r"\\isempty\s*\{(.*)\}", test):
        return not found[1]
    found = re.fullmatch(r"\\boolean\s*\{(\w+)\}", test)
    return _switch(tex, found[1]) if found else None


def _switch(tex: Expander, name: str) -> bool | None:
    macro = tex.macros.get("if" + name)
    return macro.body == "iftrue" if macro else None


_ARGUMENT_TESTS: dict[str, Test] = {
    "IfBoolean": lambda tex: tex.stream.word() == r"\BooleanTrue",
    "IfNoValue": lambda tex: tex.stream.word() == NO_VALUE,
    "IfValue": lambda tex: tex.stream.word() != NO_VALUE,
    "IfBlank": lambda tex: not tex.stream.word(),
}
_TWO_WAY_TESTS: dict[str, Test] = {
    "ifthenelse": _ifthen,
    "@ifundefined": lambda tex: not is_defined(tex.macros, tex.stream.word()),
    **dict.fromkeys(("ifblank", "ifstrempty"), _ARGUMENT_TESTS["IfBlank"]),
    **dict.fromkeys(("ifbool", "iftoggle"), lambda tex: _switch(tex, tex.stream.word())),
}
CHOICES: dict[str, Callable[[Expander], None]] = {
    "else": _else,
    "fi": _fi,
    "unless": lambda tex: begin(tex, tex.built_in(tex.stream.token()[1:]), negated=True),
    "@ifnextchar": _next_is,
    "@ifstar": partial(_next_is, token="*"),
    **{name: partial(_choose, test=test) for name, test in _TWO_WAY_TESTS.items()},
    **{
        name + branches: partial(_choose, test=test, branches=branches)
        for name, test in _ARGUMENT_TESTS.items()
        for branches in ("TF", "T", "F")
    },
}
