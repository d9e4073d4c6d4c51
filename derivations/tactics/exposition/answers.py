"""An answer in a book's form: in the user's letters, with sample means and weighted averages seen."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.kernel.algebraic import simplify
from derivations.laws import Beta, Cauchy, Exponential, Gamma, Normal, StudentT, Uniform
from derivations.rules.densities import same_law
from derivations.rules.theorems.samples import ranked
from derivations.tactics.chain import Chain
from derivations.tactics.engine import sites
from derivations.tactics.exposition.slopes import logarithm_apart
from derivations.tactics.exposition.writer import known, writer_of
from derivations.tactics.presentation.pretty import cost
from derivations.tactics.presentation.tidy import tidy
from derivations.terms.matrices import factors_of, times
from derivations.typeset import latex
from derivations.typeset.names import parse_name
from derivations.typeset.ordering import is_negative
from derivations.typeset.passage import Abbreviation
from derivations.typeset.polish import with_totals

_LARGEST_RESPELLED = 80  # in ink
_AN_EXPONENTIAL = 3  # what one costs beside its ink, where a name could stand for it
_BETTER_KNOWN = {Beta(1, 1): Uniform(0, 1), StudentT(1): Cauchy(0, 1)}
_WORTH_RESPELLING = 0.85


def abbreviations(term: sp.Basic, model: t.Model) -> t.Model:
    """Names that an answer may use though the question does not: x̄ for data, and σ in a gradient."""
    whole = model.unfold(term)
    stated = sp.Tuple(term, *model.facts, *(x for each in model.draws for x in (each.variable, each.law)))
    stated += sp.Tuple(*(x for each in model.definitions for x in (each.name, each.value)))
    taken = {str(getattr(each, "name", "")) for each in t.subterms(stated)}
    values = [model.unfold(each.value) for each in model.definitions]
    found = []
    laws = (t.Each(draw.law, *draw.ranges[0]) for draw in model.draws if len(draw.ranges) == 1)
    for each in (*t.subterms(whole), *laws) if _wants_means(whole, model) else ():
        if isinstance(each, t.OverIndex) and each.lower == 1 and each.upper.is_Symbol:
            weights = each.body.args if each.body.is_Mul else ()
            for x in t.subterms(each.body):
                is_datum = isinstance(x, t.Entry) and x.indices == each.bound and not t.is_matrix(x)
                if not is_datum or x in weights or (name := f"{x.family.name}bar") in taken:
                    continue
                taken.add(name)
                is_summed = any(t.families(value) == {x.family} and value.has(t.SumOver) for value in values)
                if parse_name(name).letter != name and not is_summed:
                    found.append(Abbreviation(t.symbol(name), t.SumOver(x, *each.args[1:]) / each.upper))
    sums = (
        each for each in t.subterms(whole) if each.is_Add and len(each.args) == 2 and sp.S.One in each.args
    )
    is_free = not any(name.startswith("sigma") for name in taken) and not any(
        x.has(sp.exp) for x in values if not x.has(sp.log)
    )
    if t.contains(whole, t.Deriv) and is_free and any(isinstance(each - 1, sp.exp) for each in sums):
        u = t.fresh(t.symbol("u"), stated, spare="v z")
        found.append(Abbreviation(t.Call("sigma", u), 1 / (1 + sp.exp(-u))))
    return t.Model.of(*found)


def _wants_means(term: sp.Basic, model: t.Model) -> bool:
    """Estimates are written with sample means, and the posterior laws of counts and rates with totals."""
    if not any(isinstance(each, t.Conditional) and each.given for each in t.subterms(term)):
        return t.contains(term, t.Optimum)
    return isinstance(term, t.Expect) or all(isinstance(draw.law, Normal) for draw in model.draws)


def finish(chain: Chain) -> bool:
    """Spell the answer to the question, or a derivative on the way to it."""
    if chain.start != writer_of(chain).question:
        return finish_lemma(chain)
    if _renamed(chain):
        return True
    if chain.term.has(sp.Piecewise) or not _spelled(chain):
        return False
    if (average := _as_weighted_average(chain)) is not None:
        chain.apply(simplify.saying("a weighted average of the data's estimate and the prior mean"), average)
        chain.keep_spelling()
    return True


def _renamed(chain: Chain) -> bool:
    """Give a law its better-known name."""
    if isinstance(chain.term, Gamma) and chain.term.args[0] == 1:
        return chain.apply(same_law, Exponential(chain.term.args[1]))
    return chain.term in _BETTER_KNOWN and chain.apply(same_law, _BETTER_KNOWN[chain.term])


def finish_lemma(chain: Chain) -> bool:
    if isinstance(chain.start, t.LawOf) and ranked(chain.start.body):
        return _renamed(chain)
    return isinstance(chain.start, t.Deriv) and _spelled(chain)


def _spelled(chain: Chain) -> bool:
    context = chain.context
    if (chain.term, context.facts) in writer_of(chain).failed:
        return False
    for term, here in list(sites(chain.term, context)):
        if isinstance(term, sp.log) and term.has(t.ProductOver):
            logarithm_apart.act(chain, term, here)
    plainest = t.bottom_up(
        tidy(chain.term, context, without=[chain.start]), lambda x: with_totals(x, context.model)
    )
    unfolded = context.model.unfold(chain.term)
    written = [
        plainest,
        chain.term,
        *([tidy(unfolded, context)] if unfolded.has(sp.exp) and unfolded != chain.term else []),
    ]
    functions = (x for x in context.model.definitions if x.name.is_Symbol and x.value.is_Function)
    values = {t.evaluated(x.value): x.name for x in functions if x.name != chain.start}
    named = min((_in_names(t.substitute(each, values), context) for each in written), key=_ink)
    is_named = (
        _ink(named) < _ink(plainest)
        and named not in (plainest, chain.term)
        and context.model.unfold(named) != named
    )
    if not (is_named and chain.apply(simplify.saying(_naming(named, context)), named, assume=False)):
        best = min(named, plainest, key=_ink)
        if best.atoms(sp.gamma) - chain.term.atoms(sp.gamma) and not t.contains(chain.term, t.Operator):
            merged = sp.powsimp(
                sp.powdenest(chain.term, force=True)
            )  # which keeps the Gamma functions that the working led to
            best = merged if cost(merged) < cost(best) + 2 else best
        chain.apply(
            simplify, _oriented(best if _is_worth_a_line(best, chain) else chain.term, context), assume=False
        )
    chain.keep_spelling()
    writer_of(chain).failed.add((chain.term, context.facts))
    return True


def _ink(term: sp.Basic) -> float:
    return cost(term) + _AN_EXPONENTIAL * term.count(sp.exp)


def _is_worth_a_line(plainer: Any, chain: Chain) -> bool:
    """A spelling that is hardly shorter only hides where the result came from."""
    is_shorter = cost(plainer) < _WORTH_RESPELLING * cost(chain.term)
    if _has_negative_bracket(plainer) and not _has_negative_bracket(chain.term):
        return is_shorter
    is_raw = any(x.name.startswith("_") for x in chain.term.atoms(sp.Symbol)) or t.contains(
        chain.term, t.OverIndex, sp.gamma, t.NormalCdf
    )
    is_raw = is_raw or plainer.count(sp.log) < chain.term.count(sp.log)
    return is_raw or not isinstance(plainer, sp.Expr) or t.is_matrix(plainer) or is_shorter


def _has_negative_bracket(term: Any) -> bool:
    """As in n (-a - b), which nobody writes."""
    factors = (each for part in sp.Add.make_args(term) if part.is_Mul for each in part.args)
    return any(each.is_Add and all(map(is_negative, each.args)) for each in factors)


def _naming(term: Any, context: Context) -> str:
    names = (each for each in t.subterms(term) if context.model.meaning(each) is not None)
    shown = dict.fromkeys(latex(t.symbol(x.name) if isinstance(x, t.Call) else x) for x in names)
    return f"simplify, in terms of ${', '.join(shown)}$"


def _oriented(term: Any, context: Context) -> Any:
    """With each bracket whose sign is known written the positive way round."""
    if term.is_Add and not t.is_matrix(term):
        return sp.Add(*(_oriented(each, context) for each in term.args))
    if (
        term.is_Mul
        and isinstance(tail := term.as_coeff_Mul()[1], t.NormalCdf)
        and context.sign(tail.args[0]) == {-1}
    ):
        return term / tail * (1 - t.NormalCdf(-tail.args[0]))
    if not term.is_Mul or t.is_matrix(term):
        return term
    turned = [each for each in term.args if each.is_Add and 1 not in context.sign(each)]
    return sp.Mul((-1) ** len(turned), *(-x if x in turned else x for x in term.args)) if turned else term


def _uses(power: Any, whole: Any, context: Context) -> Iterator[Any]:
    """The uses of defined names that might hide this exponential."""
    indices = dict.fromkeys(
        x for each in t.subterms(power) if isinstance(each, t.Entry) for x in each.indices
    )
    for name in (each.name for each in context.model.definitions):
        if isinstance(name, t.Call) and len(name.arguments) == 1:
            sums = (x - 1 for x in t.subterms(whole) if x.is_Add and isinstance(x - 1, sp.exp))
            z = next(sums, power).exp
            yield t.Call(name.name, -z if z.could_extract_minus_sign() else z)
        elif isinstance(name, t.Entry) and len(name.indices) == 1:
            yield from (name.family[index] for index in indices)
        elif name.is_Symbol:
            yield name


def _in_names(term: Any, context: Context) -> Any:
    """With e^a written through a name such as y = 1 / (1 + e^-a), wherever that takes less ink."""
    if not context.model.definitions or not term.has(sp.exp) or isinstance(term, sp.exp):
        return term
    if isinstance(term, sp.MatMul):
        scalar, matrices = factors_of(term)
        return times(_in_names(scalar, context), *(_in_names(x, context) for x in matrices))
    parts = [_in_names(each, context.inside(term, at)) for at, each in enumerate(t.children(term))]
    options = [t.with_children(term, parts)]
    if (
        (term.is_Add or term.is_Mul or term.is_Pow)
        and not t.is_matrix(term)
        and cost(term) < _LARGEST_RESPELLED
    ):
        options.append(_solved_for_names(term, context))
    return min(options, key=_ink)


def _solved_for_names(term: Any, context: Context) -> Any:
    atoms: dict[Any, Any] = {}
    written: dict[Any, Any] = {}

    def rational(part: Any) -> Any:
        """Over stand-ins for whatever is not arithmetic. Equal parts share one."""
        if part.is_Rational:
            return part
        if part.is_Add or part.is_Mul or part.is_Pow and part.exp.is_Integer:
            return part.func(*map(rational, part.args))
        if isinstance(part, sp.exp) and part.exp.is_Add:
            return sp.Mul(*(rational(sp.exp(each)) for each in part.exp.args))
        if isinstance(part, sp.exp) and (c := part.exp.as_coeff_Mul()[0]).is_Integer and abs(c) > 1:
            return rational(sp.exp(part.exp / c)) ** c
        if isinstance(part, sp.exp) and (opposite := context.normal(1 / part)) in atoms:
            return 1 / atoms[opposite]
        key = context.normal(part) if context.model.meaning(part) is None else (part,)
        written.setdefault(atoms.setdefault(key, sp.Dummy()), part)
        return atoms[key]

    value = rational(term)
    for u, power in [each for each in written.items() if isinstance(each[1], sp.exp)]:
        for name in _uses(power, term, context):
            if t.is_matrix(meaning := context.model.unfold(name)) or not meaning.has(sp.exp):
                continue
            gap = sp.numer(sp.together(rational(meaning) - rational(name)))
            if gap.has(u) and (line := sp.Poly(gap, u)).degree() == 1 and line.TC() != 0:
                value = value.xreplace({u: -line.TC() / line.LC()})
                break
    return _oriented(sp.factor(value).xreplace(written), context)


def _as_weighted_average(chain: Chain) -> Any:
    """A posterior mean as w T + (1 - w) m, where m is the prior mean and T knows nothing of the prior."""
    start, context, model = chain.start, chain.context, chain.context.model
    if not isinstance(start, t.Expect) or not start.given or not start.body.is_Symbol:
        return None
    draw, result = model.draw_of(start.body), chain.term
    if (
        draw is None
        or model.is_random(draw.law)
        or not (prior := known(chain, t.Expect(start.body), context))
    ):
        return None
    observed = sp.Tuple(*(x.rhs if isinstance(x, sp.Eq) else x for x in start.given)).free_symbols
    data = [x for x in t.subterms(result) if isinstance(x, t.SumOver) or x.is_Symbol and model.is_random(x)]
    data = data or [x for x in observed if x.is_Symbol and result.has(x)]
    if len(set(data)) != 1 or prior.result == 0:
        return None
    rest = context.normal(t.substitute(result, {data[0]: 0}) / prior.result)
    if rest.has(sp.nan, sp.zoo) or context.sign(rest) != {1} or -1 in context.sign(1 - rest):
        return None
    estimate = tidy((result - rest * prior.result) / (1 - rest), context)
    if not estimate.free_symbols.isdisjoint(draw.law.free_symbols):
        return None
    pairs = (sp.factor(1 - rest), estimate), (sp.factor(rest), prior.result)
    return sp.Add(*(sp.Mul(*pair, evaluate=False) for pair in pairs), evaluate=False)
