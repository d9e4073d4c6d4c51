"""Conditions that a claim may be missing, from the likeliest to the least likely."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.laws import Law

_ROUND = [sp.Integer(k) for k in (0, 1, 2, 3, 4, -1, -2)]
_MOST_NUMBERS = 6


def domains(claim: t.Claim, model: t.Model) -> list[Any]:
    """What the functions and laws in a claim ask of their arguments, and the supports of its densities."""
    whole = sp.Tuple(model.unfold(claim.lhs), model.unfold(claim.rhs))  # as written: exp(log x) is not x
    found = [fact for node in t.subterms(whole) for fact in (*_asked_by(node), *_supports_in(node, model))]
    if t.contains(whole, t.Density):
        found += [fact for fact in model.implied_facts if fact.is_Relational or isinstance(fact, t.Every)]
    return _closed(found, whole, model)


def supports(claim: t.Claim, model: t.Model) -> list[Any]:
    """That each value which a claim gives to a variable, or compares it with, is one that it can take."""
    whole = sp.Tuple(claim.lhs, claim.rhs)
    return _closed([fact for node in t.subterms(whole) for fact in _supports_in(node, model)], whole, model)


def thresholds(claim: t.Claim, model: t.Model) -> list[Any]:
    """Signs that the formulas suggest, and then plain bounds on each number. A strict one comes first."""
    whole = _whole(claim, model)
    found = [fact for node in t.subterms(whole) for fact in _suggested_by(node, whole)]
    names = sorted(model.mentions(whole) | {x for d in model.draws for x in d.law.free_symbols}, key=str)
    for matrix in (x for x in names if isinstance(x, sp.MatrixSymbol) and x.rows == x.cols):
        found += [t.PositiveDefinite(matrix), t.PositiveDefinite(-matrix)]
    numbers = [x for x in names if isinstance(x, sp.Symbol)][:_MOST_NUMBERS]
    written = sorted(abs(x) for x in whole.atoms(sp.Rational))[-4:]
    marks = list(dict.fromkeys([*_ROUND, *written]))
    for x in numbers:
        found += [t.compared(x, sign, c) for c in sorted(marks) for sign in (">", ">=")]
        found += [t.compared(x, sign, c) for c in sorted(marks, reverse=True) for sign in ("<", "<=")]
        radii = sorted((c for c in marks if c > 0), reverse=True)
        found += [t.compared(sp.Abs(x), sign, c) for c in radii for sign in ("<", "<=")]
        found.append(t.compared(x, "!=", 0))
    return _closed(found, whole, model)


def denominators(claim: t.Claim, model: t.Model) -> list[Any]:
    """That nothing by which the claim divides is zero, where the givens do not say so."""
    whole = _whole(claim, model)
    divisors = (x.base for x in t.subterms(whole) if x.is_Pow and x.exp.is_negative)
    factors = (each.as_base_exp()[0] for x in divisors for each in sp.Mul.make_args(x))
    found = [_sign(each, "!=") for each in factors if not isinstance(each, sp.gamma | sp.factorial)]
    inverted = (x.arg for x in t.subterms(whole) if isinstance(x, sp.Inverse))
    found += [t.compared(sp.Determinant(x), "!=", 0) for x in inverted]
    plain = (
        x for x in _closed(found, whole, model) if not model.is_random(x) or t.contains(x, t.Conditional)
    )
    return list(tidied(list(plain), model))


def tidied(facts: Sequence[Any], model: t.Model) -> tuple[Any, ...]:
    """Without the facts that follow from the rest, or the factors and bars that are known to do nothing."""
    context, kept = Context.of(model), list(dict.fromkeys(facts))
    for k, fact in enumerate(kept):
        if isinstance(fact, t.Order | sp.Ne) and fact.rhs == 0 and not t.is_matrix(fact.lhs):
            factors = sp.Mul.make_args(t.evaluated(fact.lhs))
            rest = sp.Mul(
                *(x for x in factors if len(factors) == 1 or not context.holds(t.compared(x, ">", 0)))
            )
            kept[k] = fact if rest.is_number else _sign(rest, fact.rel_op)
    kept = list(dict.fromkeys(kept))
    for fact in kept[::-1]:
        others = context.assuming(*(each for each in kept if each != fact))
        if others.holds(fact):
            kept.remove(fact)
        elif isinstance(fact, t.Order) and not t.is_matrix(fact.lhs):
            sizes = {x: x.args[0] for x in fact.atoms(sp.Abs) if others.holds(t.compared(x.args[0], ">=", 0))}
            scale, rest = t.substitute(fact.lhs, sizes).as_coeff_Mul()
            if scale > 0 and fact.rhs.is_number:
                kept[kept.index(fact)] = t.compared(rest, fact.rel_op, fact.rhs / scale)
    for low in [each for each in kept if isinstance(each, sp.Ge)]:
        if (high := t.compared(low.lhs, "<=", low.rhs)) in kept:
            kept = [
                t.compared(low.lhs, "=", low.rhs) if each == low else each for each in kept if each != high
            ]
    return tuple(kept)


def as_in_a_book(fact: Any) -> Any:
    """x ≠ 1, and not x - 1 ≠ 0."""
    is_sign = (
        isinstance(fact, sp.Gt | sp.Ge | sp.Ne)
        and fact.rhs == 0
        and fact.lhs.is_Add
        and not fact.lhs.is_Matrix
    )
    return _sign(fact.lhs, fact.rel_op) if is_sign and fact.free_symbols else fact


def _whole(claim: t.Claim, model: t.Model) -> Any:
    return t.evaluated(sp.Tuple(model.unfold(claim.lhs), model.unfold(claim.rhs)))


def _asked_by(node: Any) -> Iterator[Any]:
    if isinstance(node, sp.log | sp.loggamma | sp.gamma):
        yield _sign(node.args[0], ">")
    elif isinstance(node, sp.beta):
        yield from (_sign(each, ">") for each in node.args)
    elif isinstance(node, sp.factorial):
        yield _sign(node.args[0], ">=")
    elif node.is_Pow and not (exponent := t.evaluated(node.exp)).is_Integer:
        yield _sign(node.base, ">=" if exponent.is_positive else ">")
    elif isinstance(node, sp.asin | sp.acos | sp.atanh):
        yield t.compared(sp.Abs(node.args[0]), "<" if isinstance(node, sp.atanh) else "<=", 1)
    elif isinstance(node, Law):
        yield from node.conditions()


def _supports_in(node: Any, model: t.Model) -> Iterator[Any]:
    if isinstance(node, t.DensityOf) and isinstance(node.law, Law):
        yield from node.law.support.conditions(node.point)
    pairs = list(zip(node.variables, node.values, strict=False)) if isinstance(node, t.Density) else []
    if isinstance(node, t.Probability) and node.body.is_Relational:
        pairs = [node.body.args, node.body.args[::-1]]
    for variable, value in pairs:
        is_single = isinstance(variable, sp.Symbol | t.Entry) and not model.is_random(value)
        if is_single and (draw := model.draw_of(variable)) and draw.variable.func == variable.func:
            yield from draw.law_at(variable).support.conditions(value)


def _suggested_by(node: Any, whole: Any) -> Iterator[Any]:
    if node.is_Pow and node.exp.is_negative:
        for factor in sp.Mul.make_args(node.base):
            yield from (_sign(factor.as_base_exp()[0], sign) for sign in "><")
            if (base := factor.as_base_exp()[0]).is_Add and 1 in base.args:  # the sum of a power series
                yield t.compared(sp.Abs(base - 1), "<", 1)
    elif node.is_Pow and node.exp.is_Rational and not node.exp.is_Integer:
        yield _sign(node.base, ">")
    elif isinstance(node, t.SumOver | t.LimitOf):
        powers = (x for x in t.subterms(node.body) if x.is_Pow and x.exp.has(node.variable))
        bases = [x.base ** x.exp.coeff(node.variable) for x in powers if x.base != -1]
        for ratio in [sp.Mul(*bases), *bases]:
            yield t.compared(sp.Abs(ratio), "<", 1)
    elif node.is_Mul and t.contains(whole, t.Optimum):  # a stationary point may have left its range
        yield from (_sign(each, ">") for each in node.args if each.is_Add)
    elif isinstance(node, sp.Abs) and t.contains(whole, t.Deriv):
        yield _sign(node.args[0], "!=")


def _sign(term: Any, relation: str) -> Any:
    """`term relation 0`, as a book would put it: ν > 2 and not ν - 2 > 0."""
    if t.is_matrix(term) or (term := t.evaluated(term)).is_number:
        return sp.true
    term = sp.Mul(*(each for each in sp.Mul.make_args(term) if not (each.is_number and each.is_positive)))
    if term.is_Pow and term.exp == -1:
        term, relation = term.base, relation.replace(">=", ">")
    terms = sp.Add.make_args(term)
    left = sp.Add(*(x for x in terms if not x.could_extract_minus_sign()))
    right = sp.Add(*(-x for x in terms if x.could_extract_minus_sign()))
    if left.is_number:
        return t.compared(right, relation.translate(str.maketrans("<>", "><")), left)
    number, rest = left.as_coeff_Add()
    return (
        t.compared(rest, relation, right - number) if right.is_number else t.compared(left, relation, right)
    )


def _closed(facts: list[Any], whole: Any, model: t.Model) -> list[Any]:
    """The facts that make sense outside the claim. One about x_i under a sum is about every i."""
    binders = [node for node in t.subterms(whole) if isinstance(node, t.Binder)]
    bound = {each for node in binders for each in node.bound} - whole.free_symbols
    found = []
    for fact in facts:
        running = sorted(fact.free_symbols & bound, key=str)
        entries = {x: sp.Dummy() for x in t.subterms(fact) if isinstance(x, t.Entry)}
        if fact.free_symbols and bound.isdisjoint(fact.xreplace(entries).free_symbols if running else ()):
            found.append(t.Every(fact, *running) if running else fact)
    return [fact for fact in dict.fromkeys(found) if fact not in model.facts]
