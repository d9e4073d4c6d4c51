"""LaTeX for anything in the language, and in particular for its statements."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy import Basic

from derivations import terms as t
from derivations.terms.asymptotics import Asymptotic
from derivations.typeset.arithmetic import Level, Piece
from derivations.typeset.distributions import Distributions
from derivations.typeset.statistics import Statistics

RELATIONS = {
    "=": "=",
    "==": "=",
    "!=": r"\neq",
    "<": "<",
    "<=": r"\leq",
    ">": ">",
    ">=": r"\geq",
    "propto": r"\propto",
}


def latex(item: Any, written: bool = False) -> str:
    """A term, law, fact, `Claim`, `Draw` or `Definition` in LaTeX, which needs only amsmath and amssymb.

    A sum or product that SymPy has sorted is put in the order people use, unless `written` is set.
    """
    return Printer(written).text(sp.Integer(item) if isinstance(item, int) else item)


class Printer(Distributions, Statistics):
    def related(self, left: Any, sign: str, right: Any) -> Piece:
        if sign == "=" and isinstance(left, Asymptotic):
            return self.converging(left, right)
        if sign == "=" and isinstance(left, t.LawOf):
            if isinstance(right, t.LawOf):
                return Piece(
                    rf"{self.subject(left)} \overset{{d}}{{=}} {self.subject(right)}", Level.RELATION
                )
            return Piece(rf"{self.subject(left)} \sim {self.text(right)}", Level.RELATION)
        return Piece(f"{self.text(left)} {sign} {self.text(right)}", Level.RELATION)

    def set_Relational(self, fact: Basic) -> Piece:
        return self.related(fact.lhs, RELATIONS[fact.rel_op], fact.rhs)

    def set_Claim(self, claim: t.Claim) -> Piece:
        return self.related(claim.lhs, RELATIONS[claim.relation], claim.rhs)

    def set_Definition(self, definition: t.Definition) -> Piece:
        return self.related(definition.name, ":=", definition.value)

    def set_Draw(self, draw: Any) -> Piece:
        indices = {index for index, _, _ in draw.ranges}
        law = draw.law
        if hasattr(law, "latex") and indices and indices.isdisjoint(law.free_symbols):
            return self.related(draw.whole, r"\overset{\mathrm{iid}}{\sim}", law)
        if hasattr(law, "latex"):
            text = rf"{self.text(draw.variable)} \sim {self.text(law)}"
        else:
            value = law.args[0].variable
            text = self.related(t.Density(draw.variable, value), "=", law.args[0].body).text
            text += self.support(law, value)
        for index, lower, upper in draw.ranges:
            text += rf", \quad {self.text(index)} = {self.text(t.Each(index, index, lower, upper))}"
        return Piece(text, Level.RELATION)

    def set_And(self, fact: Basic) -> Piece:
        if chain := self.chain(fact.args):
            return Piece(chain, Level.RELATION)
        return self.connected(fact, r" \cap ", r",\ ")

    def chain(self, facts: tuple[Basic, ...]) -> str:
        """a < x and x < b as a < x < b."""
        if len(facts) == 2 and all(isinstance(each, sp.Lt | sp.Le | sp.Gt | sp.Ge) for each in facts):
            for low, high in (facts, facts[::-1]):
                if low.gts == high.lts:
                    first, second = (RELATIONS[each.rel_op.replace(">", "<")] for each in (low, high))
                    return f"{self.text(low.lts)} {first} {self.text(low.gts)} {second} {self.text(high.gts)}"
        return ""

    def set_Or(self, fact: Basic) -> Piece:
        return self.connected(fact, r" \cup ", r" \text{ or } ")

    def connected(self, fact: Basic, of_events: str, of_relations: str) -> Piece:
        parts = (
            self.text(each, Level.ATOM if isinstance(each, sp.And | sp.Or) else Level.RELATION)
            for each in fact.args
        )
        return Piece((of_relations if fact.has(sp.Rel, t.Fact) else of_events).join(parts), Level.RELATION)

    def set_Not(self, fact: Basic) -> Piece:
        if fact.has(sp.Rel, t.Fact):
            return Piece(rf"\neg {self.text(fact.args[0], Level.ATOM)}", Level.PRODUCT)
        return self.raised(fact.args[0], "c")

    def set_Whole(self, fact: Any) -> Piece:
        return Piece(rf"{self.text(fact.subject)} \in \mathbb{{Z}}", Level.RELATION)

    def set_Defined(self, fact: Any) -> Piece:
        return Piece(rf"{self.text(fact.args[0])} \text{{ exists}}", Level.RELATION)

    def set_PositiveDefinite(self, fact: Any) -> Piece:
        return Piece(rf"{self.text(fact.subject)} \succ 0", Level.RELATION)

    def set_PositiveSemidefinite(self, fact: Any) -> Piece:
        return Piece(rf"{self.text(fact.subject)} \succeq 0", Level.RELATION)

    def set_Every(self, fact: Any) -> Piece:
        return Piece(
            rf"{self.text(fact.subject)} \text{{ for all }} {self.listed(fact.indices)}", Level.RELATION
        )

    def set_Independent(self, fact: Any) -> Piece:
        first, second = (self.text(group[0] if len(group) == 1 else group) for group in fact.args[:2])
        given = fact.args[2] if len(fact.args) > 2 else ()
        return Piece(self.conditioned(rf"{first} \perp {second}", given), Level.RELATION)
