"""A graph read as a sum of terms, a product of factors or a polynomial, in the variables of a mask."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import fmpq

from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value, add, apply, mask_of, mul, power
from numeric.evidence.values.scalars import ONE, whole
from numeric.evidence.values.work import work

Monomial = tuple[Node, ...]  # in order of age, with a node repeated for each power
Polynomial = dict[Monomial, Value]
MAX_POWER = 24


def _summed(terms: dict[Monomial, list[Value]]) -> Polynomial:
    sums = ((monomial, parts[0] if len(parts) == 1 else add(*parts)) for monomial, parts in terms.items())
    return {monomial: total for monomial, total in sums if not g.is_zero(total)}


def plus(polynomials: Sequence[Polynomial]) -> Polynomial:
    terms: dict[Monomial, list[Value]] = {}
    for polynomial in polynomials:
        work.spend(len(polynomial))
        for monomial, coefficient in polynomial.items():
            terms.setdefault(monomial, []).append(coefficient)
    return _summed(terms)


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    work.spend(2 * len(left) * len(right))
    terms: dict[Monomial, list[Value]] = {}
    for first, a in left.items():
        for second, b in right.items():
            monomial = tuple(sorted(first + second, key=lambda node: node.serial))
            terms.setdefault(monomial, []).append(mul(a, b))
    return _summed(terms)


def _product(polynomials: Sequence[Polynomial]) -> Polynomial:
    result: Polynomial = polynomials[0] if polynomials else {(): ONE}
    for polynomial in polynomials[1:]:
        result = times(result, polynomial)
    return result


def _natural_power(node: Node) -> int | None:
    count = whole(node.args[1]) if node.op == "pow" else None
    return count if count is not None and 0 <= count <= MAX_POWER else None


def expanded(value: Value, mask: int, keep: Callable[[Node], bool] | None = None) -> Polynomial:
    """Multiplied out. What is not a sum, a product or a power stays whole, as does what `keep` accepts."""
    done: dict[Node, Polynomial] = {}

    def expand(node: Value) -> Polynomial:
        if not mask_of(node) & mask:
            return {} if g.is_zero(node) else {(): node}
        if node not in done:
            if keep and keep(node):
                done[node] = {(node,): ONE}
            elif node.op == "add":
                done[node] = plus([expand(arg) for arg in node.args])
            elif node.op in ("mul", "product"):
                done[node] = _product([expand(arg) for arg in node.args])
            elif (count := _natural_power(node)) is not None:
                done[node] = _product([expand(node.args[0])] * count)
            else:
                done[node] = {(node,): ONE}
        return done[node]

    return expand(value)


def collected(value: Value, mask: int) -> Value:
    """A linear formula with like terms gathered, so that what cancels is gone. Any other is left alone."""
    if degree(value, mask) != 1:
        return value
    return add(*(mul(c, *monomial) for monomial, c in expanded(value, mask).items()))


def degrees(roots: Sequence[Value], mask: int) -> dict[Node, float]:
    """A bound on the degree of each node, which is infinite for one that is no polynomial."""
    found: dict[Node, float] = {}
    for node in g.walk(roots, mask):
        inner = [found.get(arg, 0) for arg in node.args if type(arg) is Node]
        if node.op in ("variable", "add"):
            found[node] = max(inner, default=1)
        elif node.op in ("mul", "product"):
            found[node] = sum(inner)
        else:
            count = _natural_power(node)
            found[node] = count * inner[0] if count else float("inf")
    return found


def degree(value: Value, mask: int) -> float:
    return degrees([value], mask)[value] if mask_of(value) & mask else 0


def fraction(value: Value, mask: int) -> tuple[Polynomial, Polynomial]:
    """A numerator and a denominator."""
    if not mask_of(value) & mask:
        return expanded(value, mask), {(): ONE}
    if value.op in ("add", "mul", "product"):
        top, bottom = fraction(value.args[0], mask)
        for arg in value.args[1:]:
            p, q = fraction(arg, mask)
            top = plus([times(top, q), times(p, bottom)]) if value.op == "add" else times(top, p)
            bottom = times(bottom, q)
        return top, bottom
    count = whole(value.args[1]) if value.op == "pow" else None
    if count is not None and abs(count) <= 2:
        top, bottom = (_product([part] * abs(count)) for part in fraction(value.args[0], mask))
        return (top, bottom) if count > 0 else (bottom, top)
    return {(value,): ONE}, {(): ONE}


def terms_of(value: Value, mask: int) -> list[Value]:
    """Terms that sum to `value`, with constant factors carried inside brackets."""
    if not mask_of(value) & mask:
        return [value]
    if value.op == "add":
        return [term for arg in value.args for term in terms_of(arg, mask)]
    if value.op == "mul":
        moving = [arg for arg in value.args if mask_of(arg) & mask]
        if len(moving) == 1 and len(inner := terms_of(moving[0], mask)) > 1:
            scale = mul(*(arg for arg in value.args if arg is not moving[0]))
            return [mul(scale, term) for term in inner]
    return [value]


def is_indicator(node: Value) -> bool:
    return g.is_op(node, "choose") and type(node.args[1]) is fmpq and node.args[1:] == (1, 0)


def _clauses(condition: Value) -> list[Value]:
    if g.is_op(condition, "and"):
        return [clause for arg in condition.args for clause in _clauses(arg)]
    return [condition]


def factors_of(value: Value, mask: int) -> list[Value]:
    """Factors whose `weighted` product is `value`, as small as they can be made."""
    if not mask_of(value) & mask:
        return [value]
    op, args = value.op, value.args
    if op in ("mul", "product"):
        return [factor for arg in args for factor in factors_of(arg, mask)]
    if op == "exp":
        return [apply("exp", term) for term in terms_of(args[0], mask)]
    if op == "choose" and g.is_zero(args[2]):
        return [*(g.choose(clause, ONE) for clause in _clauses(args[0])), *factors_of(args[1], mask)]
    if op == "require":
        return [g.require(clause, *value.data) for clause in _clauses(args[0])]
    if op == "pow":
        return _power_factors(value, mask)
    return [value]


def _power_factors(node: Node, mask: int) -> list[Value]:
    base, exponent = node.args
    if mask_of(exponent) & mask and g.is_positive(base) and not mask_of(base) & mask:
        return factors_of(apply("exp", mul(apply("log", base), exponent)), mask)
    parts = factors_of(base, mask)
    doubtful = [part for part in parts if not _is_nonnegative(part)]
    if whole(exponent) is None and len(doubtful) > 1:
        parts = [part for part in parts if _is_nonnegative(part)] + [mul(*doubtful)]
    if any(map(is_indicator, parts)) and not (type(exponent) is not Node and exponent > 0):
        return [node]
    return [factor for part in parts for factor in _raised(part, exponent, mask)]


def _is_nonnegative(value: Value) -> bool:
    return g.is_positive(value) or is_indicator(value)


def _raised(base: Value, exponent: Value, mask: int) -> list[Value]:
    if g.is_op(base, "exp"):
        return factors_of(apply("exp", mul(base.args[0], exponent)), mask)
    if is_indicator(base) or g.is_op(base, "require"):
        return [base]
    if g.is_op(base, "pow") and (whole(exponent) is not None or g.is_positive(base.args[0])):
        return [power(base.args[0], mul(base.args[1], exponent))]
    return [power(base, exponent)]


def assembled(factors: Sequence[Value]) -> Value:
    """The product of factors, with one exponential and each repeated factor as a power."""
    counts: dict[Node, int] = {}
    for factor in factors:
        if type(factor) is Node and factor.op != "exp":
            counts[factor] = counts.get(factor, 0) + 1
    exponent = add(*(factor.args[0] for factor in factors if g.is_op(factor, "exp")))
    powers = (node if is_indicator(node) else power(node, count) for node, count in counts.items())
    return g.weighted(*(f for f in factors if type(f) is not Node), apply("exp", exponent), *powers)


def with_logs_split(value: Value, mask: int) -> Value:
    """The logarithm of a product as a sum, so that a log density comes apart."""
    changes = {}
    for node in g.walk([value], mask):
        if node.op == "log" and g.is_op(node.args[0], "mul", "product", "exp", "pow", "choose"):
            parts = factors_of(node.args[0], mask)
            doubtful = mul(*(part for part in parts if not _is_nonnegative(part)))
            changes[node] = add(apply("log", doubtful), *map(_log, filter(_is_nonnegative, parts)))
    return g.replaced(value, changes) if changes else value


def _log(factor: Value) -> Value:
    if g.is_op(factor, "exp"):
        return factor.args[0]
    if g.is_op(factor, "pow") and g.is_positive(factor.args[0]):
        return mul(factor.args[1], _log(factor.args[0]))
    return apply("log", factor)
