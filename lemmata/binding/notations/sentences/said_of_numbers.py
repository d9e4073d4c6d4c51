"""What books say in words about numbers, and about what is taken for granted."""

from __future__ import annotations

from lemmata.binding.declarations import Kind, Symbol
from lemmata.binding.notes import Idle, Unused
from lemmata.binding.phrases import Said, phrase
from lemmata.syntax import clauses as c
from lemmata.syntax.tree import Node, Relation

_MEANINGS = {
    "(strictly )?positive": "x > 0",
    "(strictly )?negative": "x < 0",
    "non ?negative": r"x \ge 0",
    "non ?zero": r"x \ne 0",
    "integers?|whole numbers?": r"x \in \mathbb{Z}",
    "natural numbers?": r"x \in \mathbb{N}",
    "(treated as )?(real( numbers?| valued)?|scalars?)": r"x \in \mathbb{R}",
    "binary": r"x \in \{0, 1\}",
    "even": r"\frac{x}{2} \in \mathbb{Z}",
    "odd": r"\frac{x - 1}{2} \in \mathbb{Z}",
    "(sufficiently )?large": r"x \to \infty",
    "(sufficiently )?small": r"x \to 0",
}

for _pattern, _template in _MEANINGS.items():
    phrase(_pattern)(lambda said, template=_template: said.of_each(template) if said.subject else None)  # type: ignore[misc]


@phrase("numbers?")
def _numbers(said: Said) -> list[Node]:
    return []


@phrase("constants?|fixed|(un)?known( inputs?)?|given|deterministic|non ?random|parameters?")
def _constant(said: Said) -> list[Node] | None:
    return declare(said, Kind.CONSTANT)


def declare(said: Said, kind: Kind) -> list[Node] | None:
    """Enter the subject in the symbol table."""
    if not said.subject or not all(c.is_variable(c.unsquared(each)) for each in said.members):
        return None
    if said.draft:
        said.draft.symbols += [Symbol(each, kind, said.sentence) for each in said.members]
    return []


@phrase("(applied )?((element|entry|component) ?wise|element by element|entry by entry)")
def _entrywise(said: Said) -> list[Node] | None:
    return [c.marked(said.statement, "entrywise")] if isinstance(said.statement, Relation) else None


@phrase(
    "(twice |continuously )*(differentiable|smooth)( functions?)?( in $)?|integrable"
    "|(expectations|moments|means|integrals) (finite|exist)|finite (means?|variances?|(second )?moments?)"
    "|(do|does) not depend on $"
)
def _taken_for_granted(said: Said) -> list[Node] | None:
    """Arbitrary functions and variables are read as smooth, with moments, and free of other letters."""
    if "depend" in said.words and (
        said.draft is None or not said.draft.known.isdisjoint(c.variables(said.subject))
    ):
        return None
    if said.draft:
        said.draft.notes.append(Unused(f'"{said.words.replace("$", "it")}"', Idle.ASSUMED))
    return []


@phrase("(takes? (its )?values? |lies? |ranges? )?(in|over) $")
def _in_set(said: Said) -> list[Node] | None:
    return said.state(r"x \in a") if said.subject and not said.statement else None


@phrase("between $ and $")
def _between(said: Said) -> list[Node] | None:
    return said.of_each(r"a \le x \le b") if said.subject and not said.statement else None
