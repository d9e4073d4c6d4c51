"""LaTeX for quantiles and for statements about limits."""

from __future__ import annotations

from typing import Any

from derivations.laws import ChiSquare, FisherF, Normal, StudentT
from derivations.typeset.operators import Operators

_SHORT = {StudentT: "t", ChiSquare: r"\chi^2", FisherF: "F"}


class Statistics(Operators):
    def distribution_function(self, law: Any) -> str:
        if law == Normal(0, 1):
            return r"\Phi"
        if type(law) in _SHORT:
            return f"F_{{{_SHORT[type(law)]}_{{{','.join(map(self.in_script, law.args))}}}}}"
        return f"F_{{{self.in_script(law)}}}"

    def set_Cdf(self, term: Any) -> str:
        return self.applied(self.distribution_function(term.law), self.text(term.point))

    def set_Quantile(self, term: Any) -> str:
        """As an inverse, since books disagree about the tail that a subscript counts."""
        return self.applied(self.distribution_function(term.law) + "^{-1}", self.text(term.level))
