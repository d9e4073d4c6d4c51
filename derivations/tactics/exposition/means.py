"""Means as a book takes them: by linearity, down to the moments that every reader knows."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.algebra.sums import separated
from derivations.kernel.algebraic import definition, simplify
from derivations.laws import Law, Normal
from derivations.rules import expectations, integrals
from derivations.rules.moments import product_mean
from derivations.rules.theorems.integration import total_mass
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, sites, solved
from derivations.tactics.exposition.writer import affine, cite_as, is_ready, known, move, restate, writer_of
from derivations.tactics.presentation.pretty import cost
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.probability.density import data_about
from derivations.tactics.reasons import expand
from derivations.theories.dependence import parents, stated_law, unknowns
from derivations.typeset.steps import asks_for_moment

_HIGHEST_DEGREE = 6
_DEVIATION = "mean absolute deviation"


def named_law(x: Any, given: Any, context: Context) -> Law | None:
    """The law of one scalar draw, if the model names it."""
    law = stated_law(x, given, context) if isinstance(x, sp.Symbol | t.Entry) else None
    return law if law is not None and law.title and not law.shape else None


def knows_moments(chain: Chain) -> bool:
    writer = writer_of(chain)
    return not asks_for_moment(writer.question, writer.model)


def _single(term: Any, context: Context) -> tuple[Any, Law] | None:
    """The one variable that a mean or a variance is over, with its named law."""
    if isinstance(term, t.ExpectUnder):
        is_named = isinstance(term.law, Law) and term.law.title and not term.law.shape
        return (term.variable, term.law) if is_named and not open_parts(term.body, context) else None
    inside = context.inside(term, 0)
    found = unknowns(term.body, term.given, inside) if is_ready(term, context) else []
    law = named_law(found[0], term.given, inside) if len(found) == 1 and term.body.has(found[0]) else None
    return (found[0], law) if law is not None else None


def degree(body: Any, x: Any) -> int:
    """Of a polynomial in x, and otherwise 0."""
    if not body.has(x) or body == x:
        return int(body == x)
    if body.is_Pow and body.exp.is_Integer and body.exp > 0:
        return degree(body.base, x) * int(body.exp)
    degrees = [degree(each, x) for each in body.args if each.has(x)] if body.is_Add or body.is_Mul else [0]
    return 0 if 0 in degrees else max(degrees) if body.is_Add else sum(degrees)


def _mean_of(chain: Chain, term: Any, x: Any, context: Context) -> Any:
    plain = term.with_body(x) if isinstance(term, t.ExpectUnder) else t.Expect(x, term.given)
    return (lemma := known(chain, plain, context)) and lemma.result


@move(sp.MatrixBase, whole=True)
def entry_by_entry(chain: Chain, term: Any, context: Context) -> bool:
    lemmas = [solved(chain, each) for each in dict.fromkeys(term) if open_parts(each, context)]
    return all(lemma is not None and chain.cite(lemma) for lemma in lemmas)


@move(sp.Add, whole=True)
def part_by_part(chain: Chain, term: Any, context: Context) -> bool:
    """A divergence or an entropy is not copied from line to line while the rest is worked out."""
    parts = [
        each.as_independent(t.Conditional, t.Divergence, as_Add=False)[1]
        for each in term.args
        if open_parts(each, context)
    ]
    if len(parts) < 2 or t.is_matrix(term) or not any(isinstance(x, t.Divergence | t.Entropy) for x in parts):
        return False
    return all((lemma := solved(chain, each)) is not None and chain.cite(lemma) for each in parts)


@move(t.SumOver)
def count_terms(chain: Chain, term: Any, context: Context) -> bool:
    """A sum of a random number of equal terms."""
    if term.body.has(term.variable) or not context.model.is_random(term.upper) or term.body == 0:
        return False
    return chain.apply(
        simplify.saying("the terms are equal"), (term.upper - term.lower + 1) * term.body, at=term
    )


@move(t.Expect)
def by_linearity(chain: Chain, term: Any, context: Context) -> bool:
    """A sum of squares about a sample mean is left to be expanded first."""
    if not is_ready(term, context):
        return False
    model = context.model
    if model.meaning(term.body) is not None and not term.given:
        return term == chain.term and chain.apply(definition, at=term.body)
    sums = (each for each in t.subterms(term.body) if isinstance(each, t.SumOver))
    if any(model.meaning(x) is not None and model.is_random(x) for each in sums for x in each.free_symbols):
        return False
    return chain.apply(expectations.linearity, at=term)


@move(t.Expect)
def of_square(chain: Chain, term: Any, context: Context) -> bool:
    """A mean square is a variance and a squared mean, as a mean squared error is."""
    if not (term.body.is_Pow and term.body.exp == 2 and is_ready(term, context) and knows_moments(chain)):
        return False
    base, inside = term.body.base, context.inside(term, 0)
    _, statistic, shift = affine(base, term.given, inside)
    if statistic.is_Add and any(parents(x, term.given, inside) for x in unknowns(base, term.given, inside)):
        return False
    if statistic == 0 or statistic in writer_of(chain).by_moments:
        return False
    if single := _single(term, context):
        mean = _mean_of(chain, term, single[0], context)
        if statistic != single[0] or not mean and mean != 0:
            return False
        if inside.equal(t.substitute(base, {statistic: mean}), sp.S.Zero):
            return False
    elif not is_linear(statistic, term.given, inside) and (shift == 0 or statistic.is_Add):
        return False
    reason = r"$\mathbb{E}[T^2] = \operatorname{Var}(T) + \mathbb{E}[T]^2$"
    return chain.apply(product_mean.saying(reason), base, base, at=term)


def is_linear(term: Any, given: Any, context: Context) -> bool:
    """Whether a statistic is a weighted sum of draws."""
    _, inner, _ = affine(context.model.unfold(term), given, context)
    if isinstance(inner, t.SumOver):
        return is_linear(inner.body, given, context.inside(inner, 0))
    if inner.is_Add:
        return all(is_linear(each, given, context) for each in inner.args)
    return isinstance(inner, sp.Symbol | t.Entry)


def _powers(body: Any, x: Any, centre: Any, context: Context) -> list[tuple[Any, Any]]:
    """A polynomial in x, as the coefficients of powers of x - centre."""
    gap = t.symbol("~gap")
    parts = separated(context.form(t.substitute(body, {x: gap + centre})), gap)
    return [(tidy(c.expr, context), t.substitute(each.expr, {gap: x - centre})) for c, each in parts]


@move(t.Expect)
def of_polynomial(chain: Chain, term: Any, context: Context) -> bool:
    """Expand in powers of the variable or of its deviation, whichever takes less ink."""
    if not knows_moments(chain) or not (single := _single(term, context)):
        return False
    x, inside = single[0], context.inside(term, 0)
    if not 1 < degree(term.body, x) <= _HIGHEST_DEGREE or term.body.as_base_exp()[0] == x:
        return False
    if (mean := _mean_of(chain, term, x, context)) is None:
        return False
    options = [_powers(term.body, x, centre, inside) for centre in (mean, sp.S.Zero)]
    if isinstance(single[1], Normal) and degree(term.body, x) > 2:
        del options[1:]  # its central moments are the ones that a reader knows
    pieces = min(options, key=lambda each: (len(each), sum(cost(c) for c, _ in each)))
    expanded = t.Expect(sp.Add(*(c * power for c, power in pieces)), term.given)
    rule = expand if len(pieces) > 1 else simplify
    return expanded != term and chain.apply(rule, expanded, at=term)


@move(t.ExpectUnder)
def under_a_law(chain: Chain, term: Any, context: Context) -> bool:
    """Linearity for a mean under a law, with the terms kept as they are written."""
    if not _single(term, context) or t.is_matrix(term):
        return False
    x, law = term.variable, term.law
    if law.support.integer and law.support.lower == 0 and law.support.upper == 1:
        values = [t.instance(term, k) * law.density(sp.Integer(k)) for k in (1, 0)]
        return restate(chain, term, context, sp.Add(*values), "there are two outcomes")
    constant, varying = term.body.as_independent(x, as_Add=True)
    weights: dict[Any, Any] = {}
    for each in sp.Add.make_args(varying):
        c, part = each.as_independent(x, as_Add=False)
        weights[part] = weights.get(part, 0) + c
    pieces = [(c, part) for part, c in weights.items() if part != 0]
    if pieces == [(1, term.body)] or not all(_kind_of(part, x) for _, part in pieces):
        return False
    side = chain.lemma(term, context)
    if not side.apply(integrals.termwise, [(constant, 1), *pieces]):
        return False
    side.apply(total_mass, law, 1, at=term.with_body(1))
    return cite_as(chain, side.derivation(), "linearity of expectation")


def _kind_of(body: Any, x: Any) -> str:
    """What a table of laws would call the mean of `body`, if it would list it."""
    if isinstance(body, sp.exp) and degree(body.exp, x) == 1:
        return "generating function"
    if isinstance(body, sp.Abs) and degree(body.args[0], x) == 1:
        return _DEVIATION
    if body.is_Mul and not all(each.has(x) for each in body.args):
        return ""  # the constant comes out first
    return "mean" if body == x else "moments" if degree(body, x) or body == sp.log(x) else ""


@move(t.Expect)
def by_conditioning(chain: Chain, term: Any, context: Context) -> bool:
    """Total expectation, for one variable whose law has random parameters."""
    if not is_ready(term, context) or not (held := to_hold(term.body, term.given, context.inside(term, 0))):
        return False
    inner = t.Expect(term.body, (*term.given, *held))
    return restate(chain, term, context, t.Expect(inner, term.given), "total expectation")


def to_hold(body: Any, given: Any, context: Context) -> list[Any]:
    """What to condition on: the random parameters of a draw, or the random length of a sum."""
    if isinstance(body, t.SumOver):
        return unknowns(sp.Tuple(*body.outer), given, context) if body.body.has(body.variable) else []
    is_draw = isinstance(body, sp.Symbol | t.Entry) and context.model.draw_of(body)
    return parents(body, given, context) if is_draw and not data_about(body, given, context) else []


@move(t.Expect, whole=True)
def by_factorial_moment(chain: Chain, term: Any, context: Context) -> bool:
    """The second moment of a count whose mass has x! below, against which x(x - 1) cancels."""
    if not (single := _single(term, context)) or term.body != single[0] ** 2:
        return False
    x, law = single
    if not (t.is_infinite(law.support.upper) and law.density(x).has(sp.factorial(x))):
        return False
    return restate(
        chain,
        term,
        context,
        t.Expect(x * (x - 1), term.given) + t.Expect(x, term.given),
        "linearity of expectation",
    )


def _listed(chain: Chain, term: Any, context: Context) -> tuple[str, Law] | None:
    """The heading under which a table of laws gives a mean or a variance, and the law."""
    if not isinstance(term, t.Expect | t.Variance | t.ExpectUnder) or not (single := _single(term, context)):
        return None
    (x, law), question = single, writer_of(chain).question
    kind = ("variance" if term.body == x else "") if isinstance(term, t.Variance) else _kind_of(term.body, x)
    if kind == "generating function":
        is_asked = (
            isinstance(question, t.Expect) and len(question.body.free_symbols & context.model.random) == 1
        )
        return None if is_asked and not question.body.has(t.SumOver) else (kind, law)
    if not kind or not knows_moments(chain) or term.body.is_Add:
        return None
    if kind == _DEVIATION:
        is_asked = isinstance(question, t.Expect | t.ExpectUnder | t.Variance)
        mean = None if is_asked else _mean_of(chain, term, x, context)
        return (kind, law) if mean is not None and context.equal(term.body, abs(x - mean)) else None
    if kind == "moments" and term.body.is_Pow and term.body.exp == 2:
        mean = _mean_of(chain, term, x, context)
        kind = "variance" if mean is not None and context.equal(term.body, (x - mean) ** 2) else kind
    return kind, law


@move(t.Expect | t.Variance | t.ExpectUnder)
def quoted(chain: Chain, term: Any, context: Context) -> bool:
    """Put in, on one line, all that a table of laws would give."""
    if not _listed(chain, term, context):
        return False
    lemmas, kinds, titles = [], set(), []
    for each, here in dict(sites(chain.term, chain.context)).items():
        if (entry := _listed(chain, each, here)) and (lemma := known(chain, each, here)):
            lemmas.append(lemma)
            kinds.add(entry[0])
            titles.append(entry[1].title)
    titles = list(dict.fromkeys(titles))
    what = "moments" if "moments" in kinds else " and ".join(sorted(kinds))
    reason = f"the {what} of the {' and '.join(titles)} law{'s' * (len(titles) > 1)}"
    return any([cite_as(chain, lemma, reason) for lemma in lemmas])  # noqa: C419  (all are cited)
