"""The shapes of names, as they are stated or worked out."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from sympy import Basic, S, Symbol

from derivations.terms import Shape, symbol


@dataclass
class Shapes:
    """The shapes found so far. A formula is read again until a pass adds nothing to them.

    A length that is not known yet is a symbol whose name starts with a question mark.
    """

    of: dict[str, Shape | None] = field(default_factory=dict)
    lengths: dict[Symbol, Any] = field(default_factory=dict)
    unknowns: dict[Any, Symbol] = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)
    lists_are_rows: bool = False
    scalars_lead: bool = False  # whether an undeclared letter after any matrix is a vector
    changed: bool = False
    stale: bool = False  # whether this pass has read as a scalar a name that turned out to be none

    def unknown(self, *owner: Any) -> Any:
        return self.known(self.unknowns.setdefault(owner, symbol(f"?{len(self.unknowns)}")))

    def known(self, length: Any) -> Any:
        length = S(length)
        while found := length.free_symbols & self.lengths.keys():
            length = length.xreplace({each: self.lengths[each] for each in found})
        return length

    def get(self, key: str) -> Shape | None:
        shape = self.of.get(key)
        shape = shape and (self.known(shape[0]), self.known(shape[1]))
        return None if shape == (1, 1) else shape

    def set(self, key: str, shape: Shape | None) -> None:
        self.changed |= self.get(key) != (shape and (self.known(shape[0]), self.known(shape[1])))
        self.of[key] = shape

    @property
    def has_unknowns(self) -> bool:
        return any(is_unknown(self.known(each)) for each in self.unknowns.values())

    def copy(self) -> Shapes:
        copies = {name: getattr(self, name).copy() for name in ("of", "lengths", "unknowns", "guessed")}
        return replace(self, **copies)

    def with_lengths_forgotten(self) -> Shapes:
        known = {key: self.get(key) for key in self.of}
        return replace(self, of=known, lengths={}, unknowns=dict(self.unknowns), guessed=set(self.guessed))

    def solve(self, first: Any, second: Any) -> bool:
        """Make two lengths equal by fixing an unknown, if one of them allows it."""
        gap = (self.known(first) - self.known(second)).expand()
        for each in sorted(filter(is_unknown, gap.free_symbols), key=str, reverse=True):
            if (slope := gap.coeff(each)) in (1, -1):
                if not (self.stale and each - gap * slope == 1):
                    self.lengths[each] = each - gap * slope
                self.changed = True
                return True
        return gap == 0


def is_unknown(length: Basic) -> bool:
    return isinstance(length, Symbol) and length.name.startswith("?")
