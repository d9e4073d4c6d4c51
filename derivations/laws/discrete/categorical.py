"""Cat(p): the value x in 1, ..., K has probability p_x."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S

from derivations.laws.law import Law
from derivations.terms import NONNEGATIVE, Domain, component, integers


class Categorical(Law):
    title = "categorical"
    latex = r"\mathrm{Cat}"
    spellings = ("cat", "categorical")
    names = ("categorical", "multinoulli", "类别")
    is_usual = True
    parameters = {"p": NONNEGATIVE.vectors(total=S.One)}

    @property
    def support(self) -> Domain:
        (p,) = self.args
        return integers(S.One, p.shape[0])

    def density(self, x: Expr) -> Expr:
        (p,) = self.args
        return component(p, x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (p,) = parameters
        return 1 + rng.multinomial(1, p, size).argmax(-1)
