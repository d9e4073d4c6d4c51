"""The commands that define macros and environments. Each reads its own arguments from the stream."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from lemmata.documents.formats.tex.macros import NO_VALUE, Macro, Macros, Parameter, optional
from lemmata.documents.formats.tex.standard import is_standard
from lemmata.documents.formats.tex.stream import Stream
from lemmata.documents.formats.text import Excerpt

if TYPE_CHECKING:
    from lemmata.documents.formats.tex.expansion import Expander

_COMMENT = re.compile(r"(\\[A-Za-z@]+)?%.*\n[ \t]*|(\\[\s\S])")
_PARAMETER_TEXT = re.compile(r"(?:\\[\s\S]|[^{}\\]){0,200}+(?=\{)")
_NOTHING = [Macro(each, is_alias=True) for each in ("relax", "undefined", "@undefined")]


def is_defined(macros: Macros, name: str) -> bool:
    return macros.defined[name] not in _NOTHING if name in macros.defined else is_standard(name)


def _name(tex: Expander) -> str:
    return tex.stream.word().removeprefix("\\")


def _body(tex: Expander) -> str:
    """A blank line may stand between the arguments of a definition."""
    tex.stream.take(re.compile(r"\s+(?=\{)"))
    found = tex.stream.argument()
    return (
        _COMMENT.sub(lambda each: each[2] or (f"{each[1]} " if each[1] else ""), found.text) if found else ""
    )


def _counted(tex: Expander, keyed: bool = False) -> tuple[Parameter, ...]:
    """The parameters of `[2][default]`, or with xargs of `[2][2=default]`."""
    count = tex.stream.enclosed()
    if not count or count.text.strip() not in tuple("123456789"):
        return ()
    option = tex.stream.enclosed()
    pairs = (
        [] if not option else re.findall(r"(\d)\s*=([^,]*)", option.text) if keyed else [("1", option.text)]
    )
    defaults = {int(number): default for number, default in pairs}
    return tuple(
        optional(defaults[k]) if k in defaults else Parameter() for k in range(1, int(count.text) + 1)
    )


def _specified(tex: Expander) -> tuple[Parameter, ...]:
    """The parameters of an xparse specification, such as `s O{2} m`."""
    return tuple(_specification(Stream(Excerpt.of(_body(tex)), tex.macros.spend)))


def _specification(stream: Stream) -> Iterator[Parameter]:
    while letter := stream.token():
        if letter in "mv":
            yield Parameter()
        elif letter in "st":
            yield Parameter("flag", "*" if letter == "s" else stream.token())
        elif letter == "u":
            yield Parameter("until", closer=stream.word() or " ")
        elif letter in "oOgGdDrR":
            pair = {"o": "[]", "g": "{}"}.get(letter.lower()) or (stream.token(), stream.token())
            yield Parameter("enclosed", pair[0], pair[1], stream.word() if letter.isupper() else NO_VALUE)
        elif letter in "eE":
            marks = stream.word()
            defaults = re.findall(r"\{([^{}]*)\}", stream.word()) if letter == "E" else []
            for mark, default in zip(marks, [*defaults, *[NO_VALUE] * len(marks)], strict=False):
                yield Parameter("enclosed", mark, "", default)
        elif letter in ">=":
            stream.argument()


def _command(
    tex: Expander, parameters: Callable[[Expander], tuple[Parameter, ...]], weak: bool = False
) -> None:
    tex.stream.literal("*")
    name, taken = _name(tex), parameters(tex)
    macro = Macro(_body(tex), taken)
    if not weak or not is_defined(tex.macros, name):
        tex.define(name, macro)


def _environment(tex: Expander, parameters: Callable[[Expander], tuple[Parameter, ...]]) -> None:
    tex.stream.literal("*")
    name, taken = tex.stream.word(), parameters(tex)
    tex.define(f"begin{{{name}}}", Macro(_body(tex), taken))
    tex.define(f"end{{{name}}}", Macro(_body(tex)))


def _environ(tex: Expander) -> None:
    """The `environ` package passes an environment's content as \\BODY."""
    name, taken = tex.stream.word(), _counted(tex)
    body = _body(tex).replace(r"\BODY", f"#{len(taken) + 1}") + rf"\end{{{name}}}"
    tex.define(f"begin{{{name}}}", Macro(body, (*taken, Parameter("until", closer=rf"\end{{{name}}}"))))
    tex.define(f"end{{{name}}}", Macro(""))


def _def(tex: Expander, is_global: bool = False, expands: bool = False) -> None:
    name, header = _name(tex), tex.stream.take(_PARAMETER_TEXT)
    if not header:
        return
    before, *closers = (each.strip() for each in re.split(r"#\d", header[0]))
    parameters = [Parameter("literal", before)] * bool(before)
    parameters += [Parameter("until", closer=each) if each else Parameter() for each in closers]
    body = _body(tex)
    tex.is_global |= is_global
    tex.define(name, Macro(tex.fully(body) if expands else body, tuple(parameters)))


def _let(tex: Expander, braced: bool = False) -> None:
    name = _name(tex)
    tex.stream.literal("=")
    token = tex.stream.word() if braced else tex.stream.token()
    if not token.startswith("\\"):
        tex.define(name, Macro(token if token not in "{}" else ""))
    else:
        tex.define(name, tex.macros.get(token[1:]) or Macro(token[1:], is_alias=True))


def _newif(tex: Expander) -> None:
    name = _name(tex)
    tex.define(name, Macro("iffalse", is_alias=True))
    for value in ("true", "false"):
        tex.define(name[2:] + value, Macro(rf"\let\{name}\if{value} "))


def _operator(tex: Expander) -> None:
    tex.stream.literal("*")
    tex.define(_name(tex), Macro(rf"\operatorname{{{_body(tex)}}}"))


def _paired(tex: Expander, has_body: bool = False, has_ends: bool = False) -> None:
    """The delimiters of mathtools. A star or a size may come before the arguments, and changes nothing."""
    name, taken = _name(tex), _counted(tex) if has_body else (Parameter(),)
    before = _body(tex) if has_ends else ""
    opener, closer = _body(tex) or ".", _body(tex) or "."
    after = _body(tex) if has_ends else ""
    body = rf"{before}\left{opener} {_body(tex) if has_body else '#1'}\right{closer} {after}"
    shifted = re.sub(r"#([1-7])", lambda found: f"#{int(found[1]) + 2}", body)
    tex.define(name, Macro(shifted, (Parameter("flag", "*"), optional(""), *taken)))


def _global(tex: Expander) -> None:
    tex.is_global = True


def _spelled(names: str, definer: Callable[[Expander], None]) -> dict[str, Callable[[Expander], None]]:
    return dict.fromkeys(names.split(), definer)


DEFINERS: dict[str, Callable[[Expander], None]] = {
    **_spelled(
        "newcommand renewcommand DeclareRobustCommand newrobustcmd renewrobustcmd",
        partial(_command, parameters=_counted),
    ),
    "providecommand": partial(_command, parameters=_counted, weak=True),
    **_spelled("newcommandx renewcommandx", partial(_command, parameters=partial(_counted, keyed=True))),
    **_spelled(
        "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand NewExpandableDocumentCommand",
        partial(_command, parameters=_specified),
    ),
    "ProvideDocumentCommand": partial(_command, parameters=_specified, weak=True),
    **_spelled("newenvironment renewenvironment", partial(_environment, parameters=_counted)),
    **_spelled(
        "NewDocumentEnvironment RenewDocumentEnvironment DeclareDocumentEnvironment",
        partial(_environment, parameters=_specified),
    ),
    **_spelled("NewEnviron RenewEnviron", _environ),
    "def": _def,
    "gdef": partial(_def, is_global=True),
    "edef": partial(_def, expands=True),
    "xdef": partial(_def, is_global=True, expands=True),
    "let": _let,
    **_spelled("NewCommandCopy RenewCommandCopy DeclareCommandCopy LetLtxMacro", partial(_let, braced=True)),
    "newif": _newif,
    "global": _global,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter": _paired,
    "DeclarePairedDelimiterX": partial(_paired, has_body=True),
    "DeclarePairedDelimiterXPP": partial(_paired, has_body=True, has_ends=True),
}
DEFINITION = re.compile(rf"\\(?:{'|'.join(DEFINERS)})(?![A-Za-z@])")
