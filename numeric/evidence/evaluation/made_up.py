"""Made-up laws for arbitrary random variables and events, and made-up smooth functions.

The joint law is a random Bayesian network, as dense as the stated independences allow. Its numbers are
cells of the point, so a given such as E[X] = 0 can be solved for them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, product
from typing import Any

import sympy as sp
from flint import arb, fmpq

from derivations import terms as t
from numeric.evidence.evaluation.distributions import Site
from numeric.evidence.integration.axis import Axis
from numeric.evidence.points.drawing import Cell, Shape
from numeric.evidence.points.instances import unguarded
from numeric.evidence.points.point import Point, Scope
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Value, add, apply, mul, power
from numeric.evidence.values.matrices import Matrix, entries_of, shaped_like
from numeric.evidence.values.scalars import HALF, ONE, ZERO
from numeric.evidence.values.work import Undefined, Unevaluable, work

Statement = tuple[set[Cell], set[Cell], set[Cell]]
Network = dict[Cell, list[Cell]]
_TAIL_INDICES = [fmpq(k, 2) for k in (3, 5, 2, 7, 9, 1, 4, 13, 17)]  # the first moment that is infinite


def _cells_in(term: sp.Basic, scope: Scope) -> set[Cell]:
    if isinstance(term, t.OverIndex):
        inner = (scope.bind({term.variable: fmpq(k)}) for k in scope.run(term.lower, term.upper))
        return set().union(*(_cells_in(term.body, each) for each in inner))
    if (named := scope.setting.model.meaning(term)) is not None:
        return _cells_in(named, scope)
    if isinstance(term, sp.Symbol | sp.MatrixSymbol | t.Entry):
        cell = scope.cell(term)
        return {cell} if cell.name in scope.setting.random else set()
    return set().union(*(_cells_in(part, scope) for part in t.children(term)))


def _statements(point: Point) -> list[Statement]:
    scope, setting = Scope(point), point.setting
    sizes = [
        name for name, traits in list(setting.traits.items()) if traits.size and name not in setting.summed
    ]
    reach = max([2, *(g.integer(g.apply("floor", scope.scalar(name))) for name in sizes)]) + 1
    statements = []
    for fact in setting.independences:
        indices = fact.indices if isinstance(fact, t.Every) else ()
        for chosen in product(range(1, reach + 1), repeat=len(indices)):
            inner = scope.bind(dict(zip(indices, map(fmpq, chosen), strict=True)))
            for case in unguarded(fact.subject if indices else fact, inner):
                first, second, *given = (_cells_in(group, inner) for group in case.args)
                if not first & second:
                    statements.append((first, second, set().union(*given)))
    return statements


def _are_separated(network: Network, first: set[Cell], second: set[Cell], given: set[Cell]) -> bool:
    """Lauritzen's test: no path in the moral graph of their ancestors avoids `given`."""
    ancestors, stack = set(), [*first, *second, *given]
    while stack:
        if (cell := stack.pop()) not in ancestors:
            ancestors.add(cell)
            stack += network[cell]
    families = [{cell, *network[cell]} - given for cell in ancestors]
    work.spend(3 * len(families))
    reached = first - given
    while more := set().union(*(family for family in families if family & reached)) - reached:
        reached |= more
    return not reached & second


def _order(cell: Cell) -> tuple[Any, ...]:
    return cell.indices, cell.name.name


def _can_be_parent(cell: Cell, point: Point) -> bool:
    setting = point.setting
    if cell.name in setting.arbitrary:
        return True
    laws = (draw.law for draw in setting.draws[cell.name])
    return not cell.indices and not any(setting.mentions(law) & setting.random for law in laws)


def _may_depend(point: Point, parent: Cell, child: Cell) -> bool:
    setting = point.setting
    if child.name not in setting.originals:
        return child.name in setting.arbitrary
    is_finite = {parent.name, child.name} <= setting.arbitrary - setting.continuous
    return is_finite and not child.indices and parent == _owner(point, child)


def _parity(point: Point, cells: list[Cell], statements: list[Statement]) -> tuple[Cell, ...]:
    """Three variables that no statement joins, and that may so be independent in pairs only."""
    setting, scope = point.setting, Scope(point)
    bits = [cell for cell in cells if cell.name in setting.arbitrary - setting.continuous]
    bits = [cell for cell in bits if cell.name not in setting.originals]
    bits = [cell for cell in bits if _state_count(point, cell, _shape(cell, scope)) == 2]
    triples = combinations(sorted(bits, key=_order)[:6], 3)
    return next((each for each in triples if not any(set(each) <= set().union(*s) for s in statements)), ())


def _parents(point: Point, cell: Cell) -> list[Cell]:
    network = point.parents
    if not network:
        statements = _statements(point)
        alike = point.setting.originals
        named = {Cell(name) for name in (*point.setting.draws, *alike) if isinstance(name, sp.Symbol)}
        cells = sorted(named.union(*(group for statement in statements for group in statement)), key=_order)
        given = set().union(*(statement[2] for statement in statements))
        point.rng.shuffle(cells)
        cells.sort(
            key=lambda c: (c.name in point.setting.arbitrary, c.indices, point.seed % 3 and c not in given)
        )
        if alike:  # those that share a law come first, since only their original can be a parent of theirs
            cells.sort(key=lambda c: (c.name not in alike, alike.get(c.name) != c.name))
        network.update({each: [] for each in cells})
        pairs = [pair for pair in combinations(cells, 2) if _may_depend(point, *pair)]
        if point.seed % 8 == 7 and (parity := _parity(point, cells, statements)):
            point.parity, pairs = parity, []
            network[parity[2]] = list(parity[:2])
        for parent, child in sorted(pairs, key=lambda pair: cells.index(pair[1]) - cells.index(pair[0])):
            if len(network[child]) < 3 and _can_be_parent(parent, point):
                network[child].append(parent)
                if not all(_are_separated(network, *statement) for statement in statements):
                    network[child].pop()
    if cell not in network:  # no statement mentions it, so as a last child it can break none
        known = [each for each in network if _can_be_parent(each, point)]
        # The first is always a parent, or the law would be Markov of some order.
        network[cell] = (
            known if len(known) <= 3 else [known[0], point.rng.choice(known[1:-1][-4:]), known[-1]]
        )
    return network[cell]


def _owner(point: Point, cell: Cell) -> Cell:
    """The variable that keeps the numbers of a law which several share."""
    original = point.setting.originals.get(cell.name)
    return cell if original is None else Scope(point).cell(original)


def _state_count(point: Point, cell: Cell, shape: Shape) -> int:
    if cell.name in point.setting.events:
        return 2
    if shape:
        return min(shape[0] * shape[1], 4) + 2
    if (stated := len(point.setting.stated_values.get(cell.name, ()))) > 1:
        return stated + (point.seed % 3 == 2)
    lower, upper = point.interval(cell)[:2]
    name, most = point.style.many or (None, 3)
    most = most if name == cell.name else 3
    if point.is_whole(cell) and lower is not None and upper is not None:
        return max(1, min(most, g.integer(apply("floor", upper - lower)) + 1))
    if point.style.many:
        return most if name == cell.name else 2
    if point.seed % 21 == 8 and not cell.indices and not point.setting.model.facts:
        return max(3, 9 - 2 * len(point.setting.arbitrary))  # an entropy is bounded by the number of values
    return 2 if point.seed % 4 == 3 else 3


def support_of(point: Point, cell: Cell, shape: Shape) -> list[Any]:
    if cell.name in point.setting.events:
        return [ZERO, ONE]
    values: list[Any] = []
    cell, stated = _owner(point, cell), point.setting.stated_values.get(cell.name, [])
    for state in range(_state_count(point, cell, shape)):
        key = cell._replace(part=("value", state))
        if state < len(stated):  # not marked as read, so that no search moves it
            values.append(point.cells.setdefault(key, fmpq(stated[state].p, stated[state].q)))
            continue
        if (
            key not in point.cells
            and not shape
            and (point.seed % 6 == 2 or point.is_whole(key) > point.seed % 2 or point.style.many)
        ):
            # Two variables should often share a support, and a value should sometimes meet its opposite.
            order = (1, -1, 2, 0, 3, -2, 4) if point.seed % 6 == 2 else range(state + 9)
            plain = [k for k in map(fmpq, order) if point.interval(key).holds(k) and k not in values]
            point.cells |= {key: plain[0]} if plain else {}
        for _ in range(1 if key in point.cells else 30):
            value = point.value(key, shape)
            if all(
                list(map(g.identity, entries_of(value))) != list(map(g.identity, entries_of(v)))
                for v in values
            ):
                break
            del point.cells[key]
        else:
            raise Unevaluable("a made-up law repeats a value")
        values.append(value)
    return values


def observed_value(point: Point, cell: Cell, shape: Shape) -> Value | Matrix:
    if cell.name in point.setting.continuous:
        return point.value(cell, shape)
    values = support_of(point, cell, shape)
    return values[point.state(cell, len(values))]


def _shape(cell: Cell, scope: Scope) -> Shape:
    return scope.shape(cell.name[cell.indices] if cell.indices else cell.name)


def made_up_site(scope: Scope, cell: Cell, shape: Shape, site_of: Callable[[Cell], Site]) -> Site:
    """A draw under a mean, whose `scope` makes the draws of its parents."""
    point = scope.point
    assert scope.space
    work.methods.add("made-up laws")
    # Now and then all are independent, which is where a strict inequality turns into an equality.
    is_alike = cell.name in point.setting.originals
    # An equation may be tried on only one long sequence, which must then not be that one.
    are_apart = point.seed % 9 == 4 and (point.setting.is_bound or not cell.indices)
    stands_alone = is_alike and not isinstance(cell.name, sp.Symbol) or are_apart
    parents = [] if stands_alone else _parents(point, cell)
    cell = _owner(point, cell)
    values = [scope.space.value(parent, _shape(parent, scope)) for parent in parents]
    if cell.name in point.setting.continuous:
        return _continuous_site(point, cell, shape, [x for value in values for x in entries_of(value)])
    states: list[tuple[Value, int]] = []
    for parent, value in zip(parents, values, strict=True):
        axis = site_of(parent).axes[0]
        if parent.name in point.setting.arbitrary and axis.whole:
            states.append((axis.variable, g.integer(axis.upper) + 1))
        else:
            states.append((g.choose(g.less(HALF, entries_of(value)[0]), ONE), 2))
    support = support_of(point, cell, shape)
    own = g.variable()

    def table(chosen: tuple[int, ...]) -> Value:
        if len(chosen) < len(states):
            state, count = states[len(chosen)]
            return g.select(state, *(table((*chosen, k)) for k in range(count)))
        if cell in point.parity:
            chance = fmpq(1 + 4 * (sum(chosen) % 2), 6) if chosen else HALF
            return g.select(own, chance, 1 - chance)
        row = () if is_alike else chosen
        weights = [point.value(cell._replace(part=("weight", *row, k))) for k in range(len(support))]
        if any(g.less(weight, ZERO) is True for weight in weights):
            raise Undefined("a made-up probability is negative")
        scale = power(add(*weights), -1)
        chances = [mul(weight, scale) for weight in weights]
        return g.select(own, *(_coupled(point, chances, *chosen) if is_alike and chosen else chances))

    entries = [g.select(own, *column) for column in zip(*map(entries_of, support), strict=True)]
    return Site(shaped_like(support[0], entries), [Axis(own, ZERO, fmpq(len(support) - 1), True)], table(()))


def _coupled(point: Point, chances: list[Value], state: int) -> list[Value]:
    """The law of a copy when its original is in this state: the same on average, but not exchangeable."""
    count, stay = len(chances), fmpq(9, 10) * (point.seed % 2)
    turn = mul(*chances, *(each for k, each in enumerate(chances) if k != state))
    moved = [
        add(x, mul(turn, fmpq((k == (state + 1) % count) - (k == state)))) for k, x in enumerate(chances)
    ]
    return [add(mul(1 - stay, x), stay * (k == state)) for k, x in enumerate(moved)]


def _details(point: Point, cell: Cell, label: Any) -> Iterable[Value]:
    return (point.value(cell._replace(part=("detail", label, k))) for k in range(10**6))


def _mixed(details: Iterable[Value], values: Sequence[Value]) -> Value:
    return add(*(mul(x, detail) for x, detail in zip([ONE, *values], details, strict=False)))


def _sharpness(point: Point) -> fmpq:
    """Densities must sometimes be high, and entropies negative. Only an inequality can tell."""
    return fmpq(5) if point.setting.is_bound and point.seed % 4 == 2 else ONE


def _continuous_site(point: Point, cell: Cell, shape: Shape, parents: list[Value]) -> Site:
    """Each component leans on the parents and on those before it. Every other unbounded one is skew."""
    lower, upper = point.interval(cell)[:2]
    axes: list[Axis] = []
    densities = []
    for k in range(shape[0] * shape[1] if shape else 1):
        x = g.variable()
        centre = _mixed(_details(point, cell, k), [*parents, *(axis.variable for axis in axes)])
        if point.setting.heavy and None in (lower, upper):
            gap = apply("abs", x) if lower is upper else g.sub(x, lower) if upper is None else g.sub(upper, x)
            index = _TAIL_INDICES[point.seed % len(_TAIL_INDICES)]
            densities.append(mul(index * (HALF if lower is upper else ONE), power(add(ONE, gap), -index - 1)))
        elif lower is None and upper is None:
            rate = mul(_sharpness(point), apply("abs", next(iter(_details(point, cell, ("rate", k))))))
            z = mul(rate, g.sub(x, centre))
            skew = mul(HALF, add(ONE, z, power(z, 2))) if point.seed % 2 else ONE
            densities.append(mul(rate, skew, (2 * arb.pi()).rsqrt(), apply("exp", mul(-HALF, power(z, 2)))))
        elif lower is None or upper is None:
            rate, gap = (
                mul(_sharpness(point), add(ONE, power(centre, 2))),
                g.sub(x, lower) if upper is None else g.sub(upper, x),
            )
            densities.append(mul(power(rate, 2), gap, apply("exp", g.neg(mul(rate, gap)))))
        else:
            tilt, share = apply("tanh", centre), g.div(g.sub(x, lower), upper - lower)
            peaked = mul(fmpq(9), power(share, 8))
            density = peaked if _sharpness(point) > 1 else add(ONE, mul(tilt, add(share, share, -ONE)))
            densities.append(g.div(density, upper - lower))
        axes.append(Axis(x, *point.interval(cell).ends))
    entries = [axis.variable for axis in axes]
    return Site(Matrix(*shape, entries) if shape else entries[0], axes, mul(*densities))


def made_up_function(point: Point, name: Any, arguments: list[Value]) -> Value:
    """By turns a polynomial, a positive bump, and a monotone, a wavy and a convex function."""
    if float in map(type, arguments):
        raise Unevaluable("an arbitrary function is taken at infinity")
    work.methods.add("made-up functions")
    cell = Cell(name, (len(arguments),))
    u, v, w = (_mixed(_details(point, cell, label), arguments) for label in "uvw")
    scale, kind = next(iter(_details(point, cell, "scale"))), point.seed % 5
    if kind == 0:
        return mul(scale, add(mul(u, v, w), mul(u, u), v))
    if kind == 1:
        steepness = fmpq(400) if point.setting.is_bound and point.seed % 2 else ONE
        bell = apply("exp", mul(-HALF, add(*(mul(steepness, power(x, 2)) for x in arguments), u)))
        return mul(apply("abs", scale), add(ONE, power(v, 2)), bell)
    if kind == 2:
        return mul(scale, add(u, mul(HALF, apply("tanh", u))))
    if kind == 3:
        return mul(scale, add(apply("sin", u), mul(v, w)))
    return mul(apply("abs", scale), add(apply("exp", mul(HALF, u)), power(v, 2)))
