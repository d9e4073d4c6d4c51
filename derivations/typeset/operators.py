"""LaTeX for sums, integrals, derivatives, expectations and laws."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy import Basic

from derivations import terms as t
from derivations.laws import Categorical
from derivations.typeset.arithmetic import Level, Piece, bracketed, fenced, joined
from derivations.typeset.functions import Functions
from derivations.typeset.names import parse_name, script
from derivations.typeset.ordering import size

_BIG = {
    "SumOver": r"\sum",
    "ProductOver": r"\prod",
    "MaxOver": r"\max",
    "MinOver": r"\min",
    "Supremum": r"\sup",
    "Infimum": r"\inf",
    "ArgMax": r"\operatorname*{arg\,max}",
    "ArgMin": r"\operatorname*{arg\,min}",
}


class Between(t.Ranged):
    """An antiderivative, taken between the limits of its integral. It is only ever printed."""


class InverseCdf(sp.Expr):
    """The quantile of a variable at a level. It is only ever printed."""

    is_commutative = True


class Deviation(sp.Expr):
    """A variable less its centre, kept that way round under an even power. It is only ever printed."""

    is_commutative = True


class Operators(Functions):
    # Binders

    def reaching(self, operator: str, body: Basic) -> Piece:
        """An operator that takes the product to its right."""
        return Piece(f"{operator} {self.text(body, Level.OPEN)}", Level.OPEN)

    def set_OverIndex(self, term: Any) -> Piece:
        index, lower, upper = map(self.in_script, term.args[1:])
        operator, body = _BIG[term.head.__name__], term.body
        if isinstance(term, t.MaxOver | t.MinOver):
            return self.reaching(rf"{operator}_{{{lower} \leq {index} \leq {upper}}}", body)
        start = f"{index}={lower}"
        neutral = 0 if isinstance(term, t.SumOver) else 1
        if isinstance(body, sp.Piecewise) and body.args[1:] == ((neutral, True),):
            body, condition = body.args[0].args
            if condition.is_Relational and term.variable in condition.args and body != 1:
                start += rf",\, {self.in_script(condition)}"
            else:
                body = term.body
        return self.reaching(f"{operator}_{{{start}}}^{{{upper}}}", body)

    def set_Each(self, term: Any) -> Piece:
        first, last = (self.text(t.substitute(term.body, {term.variable: end})) for end in term.outer)
        if isinstance(term.body, t.Each):
            first, last = fenced(first), fenced(last)
        if t.is_infinite(term.upper):
            return Piece(rf"{first}, {self.text(t.instance(term, term.lower + 1))}, \dots", Level.RELATION)
        return Piece(rf"{first}, \dots, {last}", Level.RELATION)

    def set_Column(self, term: Any) -> str:
        return fenced(self.set_Each(term).text)

    def set_OrderStatistic(self, term: Any) -> str:
        sample, rank = term.sample, f"({self.in_script(term.rank)})"
        if isinstance(sample, t.Each) and isinstance(sample.body, t.Entry):
            return parse_name(sample.body.family.name).latex(rank)
        return f"{fenced(self.text(sample))}_{{{rank}}}"

    def set_IntegralOver(self, term: Any) -> Piece:
        limits = f"_{{{self.in_script(term.lower)}}}^{{{self.in_script(term.upper)}}}"
        if t.is_matrix(term.variable) and t.is_infinite(term.lower) and t.is_infinite(term.upper):
            limits = ""
        variable = self.text(term.variable, Level.POWER)
        return Piece(rf"\int{limits} {self.text(term.body, Level.OPEN)} \, d{variable}", Level.OPEN)

    def set_Deviation(self, term: Any) -> Piece:
        return self.sum_of(term.args)

    def set_Between(self, term: Any) -> Piece:
        variable, lower, upper = map(self.in_script, term.args[1:])
        return Piece(rf"\left[{self.text(term.body)}\right]_{{{variable}={lower}}}^{{{upper}}}", Level.POWER)

    def set_Optimum(self, term: Any) -> Piece:
        cases: Any = term.body.args if isinstance(term.body, sp.Piecewise) else ()
        if (
            isinstance(term, t.Infimum)
            and len(cases) == 1
            and cases[0].expr == term.variable
            and all(map(t.is_infinite, term.outer))
        ):
            members = f"{self.text(term.variable)} : {self.text(cases[0].cond)}"
            return Piece(r"\inf" + fenced(members, r"\{", r"\}"), Level.PRODUCT)
        ends = [each if isinstance(each, sp.Tuple) else [each] * len(term.bound) for each in term.outer]
        ranges = r",\, ".join(self.between(*each) for each in zip(term.bound, *ends, strict=True))
        return self.reaching(f"{_BIG[term.head.__name__]}_{{{ranges}}}", term.body)

    def between(self, variable: Basic, lower: Basic, upper: Basic) -> str:
        name, low, high = map(self.in_script, (variable, lower, upper))
        if t.is_infinite(upper):
            sign = r"\succ" if t.is_matrix(variable) and variable.shape[1] != 1 else ">"
            return name if t.is_infinite(lower) else f"{name} {sign} {low}"
        return f"{name} < {high}" if t.is_infinite(lower) else f"{low} < {name} < {high}"

    def set_Select(self, term: Any) -> Piece | str:
        if isinstance(term.optimum, t.ArgOptimum):
            place = self.in_script(term.optimum.bound[int(term.position)])
            return Piece(fenced(self.text(term.optimum), "[", "]") + script("_", place), Level.POWER)
        return self.text(term.optimum, Level.ATOM) + script("_", self.in_script(term.position + 1))

    def set_LimitOf(self, term: Any) -> Piece:
        side = "" if t.is_infinite(term.point) else {1: "^+", -1: "^-", 0: ""}[int(term.side)]
        point = type(self)(self.written, small=True).text(term.point, Level.ATOM if side else Level.SUM)
        return self.reaching(rf"\lim_{{{self.in_script(term.variable)} \to {point}{side}}}", term.body)

    def set_At(self, term: Any) -> Piece | str:
        if isinstance(term.body, t.Deriv) and (name := self.primed(term.body, term.variable)):
            return self.applied(name, self.text(term.value))
        place = f"{self.in_script(term.variable)} = {self.in_script(term.value)}"
        return Piece(rf"\left.{self.text(term.body, Level.OPEN)}\right|_{{{place}}}", Level.OPEN)

    def set_Formula(self, term: Any) -> Piece:
        return Piece(rf"{self.text(term.variable)} \mapsto {self.text(term.body)}", Level.RELATION)

    def primed(self, term: Basic, variable: Basic) -> str:
        """The name g' or g'', if the term is such a derivative of g(variable)."""
        primes = ""
        while isinstance(term, t.Deriv) and term.variable == variable:
            term, primes = term.body, primes + "'"
        is_call = isinstance(term, t.Call) and term.arguments == (variable,) and not t.is_matrix(variable)
        return self.named(term.name).text + primes if is_call and not parse_name(term.name).raised else ""

    def gradient(self, term: Any) -> Piece | None:
        """The gradient or the Hessian of a number by a vector."""
        x, body, sign = term.variable, term.body, r"\nabla"
        if isinstance(body, t.Deriv) and body.variable == x:
            body, sign = body.body, r"\nabla^2"
        if self.written or not isinstance(x, sp.MatrixSymbol) or x.cols != 1 or t.is_matrix(body):
            return None
        piece = self.piece(body)
        operand = fenced(piece.text, "[", "]") if isinstance(body, sp.Mul) else bracketed(piece, Level.OPEN)
        return Piece(f"{sign}_{{{self.text(x)}}} {operand}", Level.OPEN)

    def set_Deriv(self, term: Any) -> Piece | str:
        if name := self.primed(term, term.variable):
            return self.applied(name, self.text(term.variable))
        if gradient := self.gradient(term):
            return gradient
        body, order = term.body, 1
        while isinstance(body, t.Deriv) and body.variable == term.variable and not t.is_matrix(term):
            body, order = body.body, order + 1
        alone = body.free_symbols == {term.variable} and not t.is_matrix(term.variable)
        sign, power = "d" if alone else r"\partial", script("^", str(order) * (order > 1))
        below = joined(sign, self.text(term.variable, Level.ATOM if power else Level.POWER)) + power
        piece = self.piece(body)
        if size(body) == 1:
            return Piece(rf"\frac{{{joined(sign + power, piece.text)}}}{{{below}}}", Level.PRODUCT)
        operand = fenced(piece.text, "[", "]") if isinstance(body, sp.Mul) else bracketed(piece, Level.OPEN)
        return Piece(rf"\frac{{{sign}{power}}}{{{below}}} {operand}", Level.OPEN)

    # Probability

    def conditioned(self, subject: str, given: Iterable[Basic]) -> str:
        conditions = ", ".join(map(self.event, given))
        if not conditions:
            return subject
        return rf"{subject} \mid {conditions}"

    def event(self, event: Basic) -> str:
        if isinstance(event, sp.Eq) and self.name_of(event.lhs) == self.name_of(event.rhs):
            return self.listed(_spread([event.rhs]))  # a variable at the value that bears its name
        return self.listed(_spread([event]))

    def name_of(self, term: Basic) -> str:
        """How a term is set, except that the vector (x_1, ..., x_N) goes by the name x."""
        if isinstance(term, t.Column) and isinstance(term.body, t.Entry) and term.body.indices == term.bound:
            return self.text(term.body.family)
        return self.text(term)

    def set_Expect(self, term: Any) -> str:
        return self.applied(r"\mathbb{E}", self.conditioned(self.text(term.body), term.given), "[", "]")

    def set_ExpectUnder(self, term: Any) -> str:
        under = rf"{self.in_script(term.variable)} \sim {self.masses(term.law) or self.in_script(term.law)}"
        return self.applied(rf"\mathbb{{E}}_{{{under}}}", self.text(term.body), "[", "]")

    def set_Variance(self, term: Any) -> str:
        name = r"\operatorname{Cov}" if t.is_matrix(term) else r"\operatorname{Var}"
        return self.applied(name, self.conditioned(self.text(term.body), term.given))

    def set_Skewness(self, term: Any) -> str:
        return self.applied(r"\operatorname{Skew}", self.conditioned(self.text(term.body), term.given))

    def set_Covariance(self, term: Any) -> str:
        return self.applied(r"\operatorname{Cov}", self.conditioned(self.listed(term.args[:2]), term.given))

    def set_Probability(self, term: Any) -> str:
        return self.applied("P", self.conditioned(self.text(term.body), term.given))

    def set_Density(self, term: Any) -> str:
        variables, values = (_spread(each) for each in term.args[:2])
        named = list(map(self.name_of, term.variables)) == list(map(self.name_of, term.values))
        name = "p" if named else "p" + script("_", ",".join(map(self.in_script, variables)))
        return self.applied(name, self.conditioned(self.listed(values), term.given))

    def set_InverseCdf(self, term: Any) -> str:
        variable, level = term.args
        return self.applied(f"F{script('_', self.in_script(variable))}^{{-1}}", self.text(level))

    def set_LawOf(self, term: Any) -> str:
        return self.applied(r"\operatorname{Law}", self.subject(term))

    def subject(self, law: Any) -> str:
        return self.conditioned(self.text(law.body), law.given)

    def set_Entropy(self, term: Any) -> str:
        return self.applied("H", self.conditioned(", ".join(map(self.law, term.body)), term.given))

    def set_MutualInformation(self, term: Any) -> str:
        return self.applied("I", self.conditioned("; ".join(map(self.listed, term.args[:2])), term.given))

    def law(self, law: Basic) -> str:
        if isinstance(law, t.LawOf):
            return "p" + script("_", type(self)(self.written, small=True).subject(law))
        return self.masses(law) or self.text(law)

    def masses(self, law: Basic) -> str:
        """The letter p, if the law is that of the masses p_1, ..., p_K: books write H(p)."""
        if self.written or not isinstance(law, Categorical):
            return ""
        name = self.name_of(law.args[0])
        return name if name != self.text(law.args[0]) else ""

    def set_Divergence(self, term: Any) -> str:
        return self.applied(r"\mathrm{KL}", rf"{self.law(term.p)} \,\|\, {self.law(term.q)}")

    def set_CrossEntropy(self, term: Any) -> str:
        return self.applied("H", f"{self.law(term.p)}, {self.law(term.q)}")

    def set_Law(self, law: Any) -> str:
        return self.applied(law.latex, self.parameters(law))

    def parameters(self, law: Any) -> str:
        if len(law.args) == 1 and isinstance(law.args[0], t.Column):
            return self.set_Each(law.args[0]).text
        if len(law.args) == 1 and isinstance(law.args[0], sp.MatrixBase):
            return self.listed(law.args[0])
        texts = list(map(self.text, law.args))
        return (r",\; " if any(" + " in text or " - " in text for text in texts) else ", ").join(texts)

    def set_Written(self, law: Any) -> Piece:
        formula = law.args[0]
        if (
            isinstance(formula.body, t.Call)
            and formula.body.arguments == formula.bound
            and _is_everywhere(law)
        ):
            return self.named(formula.body.name)
        return Piece(f"{self.text(formula)}{self.support(law, formula.variable)}", Level.RELATION)

    def support(self, law: Any, variable: Basic) -> str:
        _, lower, upper, whole = law.args
        if whole:
            values = self.set_Each(t.Each(variable, variable, lower, upper)).text
            where = r"\in \mathbb{Z}" if t.is_infinite(lower) else f"= {values}"
            return rf", \quad {self.text(variable)} {where}"
        return "" if _is_everywhere(law) else rf", \quad {self.between(variable, lower, upper)}"

    def set_DensityOf(self, term: Any) -> Piece | str:
        if not hasattr(term.law, "latex"):
            name = self.law(term.law) if isinstance(term.law, t.LawOf) else self.text(term.law, Level.POWER)
            return self.applied(name, self.text(term.point))
        return self.applied(
            term.law.latex, rf"{self.listed(_spread([term.point]))} \mid {self.parameters(term.law)}"
        )


def _is_everywhere(written: Basic) -> bool:
    _, lower, upper, whole = written.args
    return t.is_infinite(lower) and t.is_infinite(upper) and not whole


def _spread(items: Iterable[Basic]) -> list[Basic]:
    """With the components of a written-out vector in its place."""
    items = [t.Each(*item.args) if isinstance(item, t.Column) else item for item in items]
    written = (sp.MatrixBase, sp.BlockMatrix)
    return [each for item in items for each in (t.children(item) if isinstance(item, written) else [item])]
