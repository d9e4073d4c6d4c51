"""What a container's parser reports: the stretches of a text that are not prose."""

from typing import Literal, NamedTuple

Kind = Literal["inline", "display", "heading", "comment", "code", "include", "package", "theorem", "proof"]

DISPLAYS = (
    *("equation", "align", "alignat", "flalign", "gather", "eqnarray", "multline", "displaymath", "dmath"),
    *("aligned", "split", "gathered", "IEEEeqnarray"),
)


class Span(NamedTuple):
    """It covers `start` to `end`, and its content, within any delimiters, `first` to `last`."""

    kind: Kind
    start: int
    end: int
    first: int
    last: int
