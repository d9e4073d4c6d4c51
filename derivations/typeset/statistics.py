"""LaTeX for quantiles and for statements about limits."""

from __future__ import annotations

from typing import Any

from derivations.laws import ChiSquare, FisherF, Normal, StudentT
from derivations.terms import LawOf
from derivations.terms.asymptotics import AlmostSureLimit, LimitInProbability, LimitLaw, Tightness
from derivations.typeset.arithmetic import Level, Piece, fenced
from derivations.typeset.operators import Operators

_SHORT = {StudentT: "t", ChiSquare: r"\chi^2", FisherF: "F"}
_MODES = {
    LimitLaw: ("d", "dlim"),
    LimitInProbability: ("P", "plim"),
    AlmostSureLimit: (r"\mathrm{a.s.}", "aslim"),
}


class Statistics(Operators):
    def distribution_function(self, law: Any) -> str:
        if law == Normal(0, 1):
            return r"\Phi"
        if type(law) in _SHORT:
            return f"F_{{{_SHORT[type(law)]}_{{{','.join(map(self.in_script, law.args))}}}}}"
        return f"F_{{{self.in_script(law)}}}"

    def set_Asymptotic(self, term: Any) -> Piece:
        operator = rf"\operatorname*{{{_MODES[term.head][1]}}}_{{{self.in_script(term.size)} \to \infty}}"
        return self.reaching(operator, term.body)

    def set_Tightness(self, term: Any) -> str:
        return rf"\mathbf{{1}}\{{{self.text(term.body)} = O_P(1)\}}"

    def converging(self, term: Any, limit: Any) -> Piece:
        if isinstance(term, Tightness):
            sign = "=" if limit == 1 else r"\neq"
            return Piece(f"{self.text(term.body)} {sign} O_P(1)", Level.RELATION)
        shown = self.text(limit.body if isinstance(limit, LawOf) else limit)
        return Piece(
            rf"{self.text(term.body)} \overset{{{_MODES[term.head][0]}}}{{\to}} {shown}", Level.RELATION
        )

    def set_Rank(self, term: Any) -> str:
        return self.applied(r"\operatorname{rank}", self.text(term.matrix))

    def set_Solution(self, term: Any) -> str:
        return fenced(rf"{self.text(term.wanted)} : {self.listed(term.equations)}", "[", "]")

    def set_Cdf(self, term: Any) -> str:
        return self.applied(self.distribution_function(term.law), self.text(term.point))

    def set_Quantile(self, term: Any) -> str:
        """As an inverse, since books disagree about the tail that a subscript counts."""
        return self.applied(self.distribution_function(term.law) + "^{-1}", self.text(term.level))
