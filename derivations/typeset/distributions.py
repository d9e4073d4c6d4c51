"""LaTeX for the masses of named distributions, and for totals over all the values of a variable."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from sympy import Mul, oo

from derivations import terms as t
from derivations.terms import distributions as d
from derivations.typeset.arithmetic import Level, Piece
from derivations.typeset.operators import Operators

_SIGNS = {d.Total: r"\sum", d.Largest: r"\max", d.Smallest: r"\min"}


def _letter(term: Any) -> str:
    """What x, a bold x, x' and x_i have in common."""
    while isinstance(term, t.Entry | d.Slot) or hasattr(term, "parent"):
        term = term.args[0]
    name = getattr(term, "name", "").partition("_")[0].partition("^")[0]
    return name.replace("bold", "").replace("prime", "").lower()


class Distributions(Operators):
    def set_Slot(self, slot: Any) -> Piece:
        return self.named(slot.label.name, slot.indices)

    def set_Takes(self, takes: Any) -> Piece:
        slot, value = takes.args
        is_in_place = not slot.indices or not isinstance(value, t.Entry) or value.indices == slot.indices
        if _letter(slot) == _letter(value) and is_in_place:
            return self.piece(value)
        return Piece(f"{self.text(slot)} = {self.text(value)}", Level.RELATION)

    def settings(self, listed: Iterable[Any]) -> str:
        return ", ".join(map(self.setting, listed))

    def setting(self, listed: Any) -> str:
        """A run of members at their own values is written x_{1:t}."""
        if isinstance(listed, t.Each) and isinstance(listed.body, d.Takes):
            slot, value = listed.body.args
            if _letter(slot) == _letter(value) and slot.indices == (listed.variable,):
                name = value.family.name if isinstance(value, t.Entry) else slot.label.name
                ends = (self.in_script(each).replace(" ", "") for each in listed.outer)
                return f"{self.named(name).text}_{{{':'.join(ends)}}}"
        return self.text(listed)

    def set_Mass(self, mass: Any) -> str:
        name = self.named(mass.label.name, [each.value for each in mass.parameters]).text
        conditions = rf" \mid {self.settings(mass.conditions)}" if mass.conditions else ""
        return self.applied(name, self.settings(mass.subjects) + conditions)

    def set_Discounted(self, term: Any) -> str:
        k, letter = t.fresh(t.symbol("k"), term, spare="j l"), term.slot.label.name
        states = t.Family(letter[0].upper() + letter[1:], t.shape_of(term.state) or ())
        reward = t.substitute(term.body[0], {term.variable[0]: states[k]}, evaluate=False)
        total = t.SumOver(Mul(term.discount**k, reward, evaluate=False), k, 0, oo)
        start = f"{self.text(states[0])} = {self.text(term.state)}"
        return self.applied(r"\mathbb{E}", rf"{self.text(total)} \mid {start}", "[", "]")

    def set_Stopped(self, term: Any) -> str:
        """In the usual letters for a walk and for the time at which it is stopped."""
        prizes = zip(term.args[1:3], term.args[6:], strict=True)
        won = [rf"S_\tau = {self.text(end)}" for end, prize in prizes if prize == 1]
        given = rf" \mid S_0 = {self.text(term.start)}"
        if term.wage == 0 and len(won) == 1 and set(term.args[6:]) == {0, 1}:
            return self.applied("P", won[0] + given)
        return self.applied(r"\mathbb{E}", (r"\tau" if term.wage else r"S_\tau") + given, "[", "]")

    def set_OverValues(self, term: Any) -> Piece:
        is_whole = isinstance(term.places, d.Slot)
        small = type(self)(self.written, small=True)
        variable = small.text(term.variable) if is_whole else small.settings(term.places)
        space = (term.places if is_whole else d.member(term.places[0]).slot).space
        is_continuous = isinstance(space, d.Line) or isinstance(space, d.Unlisted) and not space.is_discrete
        if isinstance(term, d.Total) and is_continuous:
            return Piece(rf"\int {self.text(term.body, Level.OPEN)} \, d{variable}", Level.OPEN)
        return self.reaching(f"{_SIGNS[term.head]}_{{{variable}}}", term.body)
