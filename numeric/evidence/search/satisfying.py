"""Moving a point until every given holds at it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from flint import arb, arb_mat, fmpq
from sympy import Basic, Eq, Ge, Le, Or

from derivations import terms as t
from numeric.evidence.evaluation.arithmetic import difference
from numeric.evidence.evaluation.space import Space
from numeric.evidence.integration.roots import solutions, switches
from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.instances import instances
from numeric.evidence.points.point import Point, Scope
from numeric.evidence.values import graph as g
from numeric.evidence.values.derivatives import gradients
from numeric.evidence.values.graph import Node, Value
from numeric.evidence.values.matrices import Matrix, entries_of, shaped_like
from numeric.evidence.values.scalars import ONE, Number, blurred, rounded
from numeric.evidence.values.tape import Tape
from numeric.evidence.values.work import NeedsNumber, NoValue, ShapeClash, Undefined, Unevaluable, work


@dataclass
class Given:
    """One case of one fact, as it was last evaluated."""

    fact: Basic
    names: Any
    cells: list[Cell]
    holds: bool
    states: dict[Cell, fmpq] = field(default_factory=dict)  # the values that arbitrary variables are to take

    @property
    def is_equation(self) -> bool:
        return isinstance(self.fact, Eq)

    def at(self, point: Point) -> list[Value]:
        """What must vanish, for an equation. Otherwise what must be true."""
        if not self.states:
            return self._values(point)
        observed = {cell: point.cells[cell] for cell in self.states}
        point.cells |= self.states
        try:
            return self._values(point)
        finally:
            point.cells |= observed

    def _values(self, point: Point) -> list[Value]:
        scope = Scope(point)
        scope.names = self.names
        if _is_about_support(self.fact, scope):
            space = Space(scope)
            chance = space.mean(g.choose(g.negation(space.scope.truth(self.fact)), ONE))
            return [chance if self.is_equation else g.apply("zero", chance)]
        if self.is_equation:
            return difference(scope.value(self.fact.lhs), scope.value(self.fact.rhs)).entries
        return [scope.truth(self.fact)]

    def accepts(self, values: Sequence[Value]) -> bool:
        if not self.is_equation:
            return g.number(values[0]) is True
        values = [g.number(value) for value in values]
        return all(x == 0 or (type(x) is arb and x.contains(0) and x.rad() < 1e-18) for x in values)


def _is_about_support(fact: Basic, scope: Scope) -> bool:
    """Whether a fact, such as X ≥ 0, is about every value of a continuous arbitrary variable."""
    if not scope.setting.continuous or isinstance(fact, t.Conditional):
        return False
    if fact in scope.setting.continuous:
        return True
    named = scope.setting.model.meaning(fact)
    return any(_is_about_support(part, scope) for part in (t.children(fact) if named is None else [named]))


def _examined(point: Point) -> Iterator[Given]:
    outer = Scope(point)
    for fact in point.setting.facts:
        with suppress(Undefined):
            for case, scope in instances(fact, outer):
                first = _tested(Given(case, scope.names, [], False), point)
                states = point.state_counts and [cell for cell in first.cells if cell.part == ("state",)]
                if not states:
                    yield first
                    continue
                # A fact such as E[Y | X] = 0 is about every value that an arbitrary X takes.
                for chosen in product(*(range(point.state_counts[cell]) for cell in states)):
                    given = Given(
                        case, scope.names, [], False, dict(zip(states, map(fmpq, chosen), strict=True))
                    )
                    read = {cell for cell in _tested(given, point).cells if cell.part == ("state",)}
                    given.holds &= read <= set(states)
                    yield given


def _tested(given: Given, point: Point) -> Given:
    point.read = {}
    with suppress(Undefined, ShapeClash):
        try:
            given.holds = given.accepts(given.at(point))
        except Unevaluable:
            if not isinstance(given.fact, Le | Ge):
                raise
            edge = replace(
                given, fact=Eq(*given.fact.args, evaluate=False)
            )  # as Newton's method may leave it
            if not edge.accepts(edge.at(point)):
                raise
            given.holds = True
    given.cells = list(point.read)
    return given


def holds(point: Point) -> bool:
    before = None
    while before != point.member_count:  # a fact may bring in new members, to which earlier facts apply
        before = point.member_count
        if not all(given.holds for given in _examined(point)):
            return False
    return True


def settle(point: Point, frozen: Collection[Cell] = ()) -> bool:
    """Change cells, other than the frozen ones, until the givens hold. Says whether they do."""
    setbacks, fewest = 0, None
    while setbacks < 10:
        before = point.member_count
        givens = list(_examined(point))
        broken = [given for given in givens if not given.holds]
        if not broken and before == point.member_count:
            return True
        setbacks += fewest is not None and len(broken) >= fewest
        fewest = min(len(broken), fewest or len(broken))
        changed: set[Cell] = set()
        for given in sorted(broken, key=lambda given: given.is_equation):
            if not set(given.cells) - set(frozen):
                return False
            if changed.isdisjoint(given.cells):
                old = dict(point.cells)
                with suppress(NoValue, ShapeClash):
                    _Repair(point, given, givens, frozen).attempt()
                changed |= {cell for cell, value in old.items() if point.cells.get(cell) is not value}
    return False


class _Repair:
    def __init__(self, point: Point, given: Given, givens: list[Given], frozen: Collection[Cell]) -> None:
        if isinstance(given.fact, Or) and not given.states:
            given = replace(given, fact=point.rng.choice(given.fact.args))
        self.point, self.given, self.frozen, self.rng = point, given, frozen, point.rng
        self.equations = [each for each in givens if each.is_equation]
        self.cells = [cell for cell in given.cells if cell not in frozen and cell in point.cells]
        self.cells = [cell for cell in self.cells if cell.part != ("state",)]

    def attempt(self) -> None:
        point, given = self.point, self.given
        taken = {cell for each in self.equations if each.holds for cell in each.cells}
        loose = [cell for cell in self.cells if cell not in taken]
        reals = [cell for cell in loose if not point.is_whole(cell)]
        if given.fact in point.setting.sampled_facts:
            pass  # a function that was tuned to pass at the samples might fail between them
        elif given.is_equation:
            movable = reals or [cell for cell in loose if not point.setting.traits[cell.name].size] or loose
            with suppress(NoValue, ShapeClash):
                if (len(given.at(point)) == 1 and self._move(movable)) or self._newton():
                    return
        elif self.rng.random() < 0.8 and (
            self._inflate(self.cells) or self._move(reals or loose or self.cells)
        ):
            return
        for cell in self.rng.sample(self.cells, self.rng.randint(1, len(self.cells)) if self.cells else 0):
            if len(self.cells) < 3 or not point.setting.traits[cell.name].size or self.rng.random() < 0.5:
                del point.cells[cell]
        point.members = {}

    def _inflate(self, cells: list[Cell]) -> bool:
        """Add to the diagonals of square matrices, or shrink matrices, by not much more than is needed."""
        point, traits = self.point, self.point.setting.traits
        matrices = [cell for cell in cells if type(point.cells[cell]) is Matrix]
        squares = [cell for cell in matrices if point.cells[cell].rows == point.cells[cell].columns]
        unit = rounded(max((abs(x) for cell in matrices for x in point.cells[cell].entries), default=ONE)) / 8

        def grown(value: Matrix, k: int) -> Matrix:
            return value.zip(_scaled(Matrix.identity(value.rows), unit * 2**k), g.add)

        def shrunk(value: Matrix, k: int) -> Matrix:
            return _scaled(value, fmpq(1, 2 ** (k + 1)))

        moves = [(grown, [cell]) for cell in squares] + [(shrunk, [cell]) for cell in matrices]
        self.rng.shuffle(moves)
        for move, moved in [(grown, [cell for cell in squares if traits[cell.name].symmetric]), *moves[:6]]:
            options = [{cell: move(point.cells[cell], k) for cell in moved} for k in range(10)]
            if moved and self._accepts(options[-1]):
                point.cells |= next(each for each in options if self._accepts(each))
                return True
        return False

    def _accepts(self, changes: dict[Cell, Value]) -> bool:
        return self.given.accepts(self.given.at(self.point.copy(changes)))

    def _move(self, cells: list[Cell]) -> bool:
        """Solve for one number: a single entry, or a factor on all the entries of one name."""
        point, x = self.point, g.variable()
        if isinstance(self.given.fact, t.PositiveDefinite | t.PositiveSemidefinite):
            sizes = [value.rows for cell in self.cells if type(value := point.cells[cell]) is Matrix]
            cells = cells if max(sizes, default=0) < 3 else []  # its minors would be huge formulas
        cells = sorted(self.rng.sample(cells, len(cells)), key=lambda cell: bool(cell.part))
        for cell in cells[:4]:
            kin = [each for each in cells if (each.name, each.part[:1]) == (cell.name, cell.part[:1])]
            many = len(kin) > 1 or type(point.cells[cell]) is Matrix
            scales = many and not point.is_whole(cell) and not cell.part
            for scaling in (True, False) if scales else (False,):
                moved = (
                    {each: _scaled(point.cells[each], x) for each in kin} if scaling else self._one(cell, x)
                )
                with suppress(NeedsNumber):
                    if self._solve(moved, x, cell, scaling):
                        return True
        return False

    def _one(self, cell: Cell, x: Node) -> dict[Cell, Any]:
        value = self.point.cells[cell]
        if type(value) is not Matrix:
            return {cell: x}
        i, j = self.rng.randrange(value.rows), self.rng.randrange(value.columns)
        places = {(i, j), (j, i)} if self.point.setting.traits[cell.name].symmetric else {(i, j)}
        return {cell: Matrix.of(*value.shape, lambda *place: x if place in places else value[place])}

    def _solve(self, moved: dict[Cell, Any], x: Node, cell: Cell, scaling: bool) -> bool:
        point, given = self.point, self.given
        (formula,) = given.at(point.copy(moved))
        equations = [formula] if given.is_equation else switches(formula, x.mask)
        roots = [root for each in equations for root in solutions(each, x) or () if type(root) is not Node]
        interval = point.interval(cell)
        candidates = roots if given.is_equation else self._around(roots, cell)
        self.rng.shuffle(candidates)
        for value in candidates:
            if scaling and not value > 0:
                continue
            entries = {each: g.replaced_all(entries_of(new), {x: value}) for each, new in moved.items()}
            inside = all(interval.holds(entry) for each in entries.values() for entry in each)
            if point.is_whole(cell) and not (type(value) is fmpq and value.q == 1):
                continue
            if inside and not g.failed(test := g.replaced(formula, {x: value})) and given.accepts([test]):
                point.cells.update({each: shaped_like(moved[each], new) for each, new in entries.items()})
                return True
        return False

    def _around(self, roots: list[Number], cell: Cell) -> list[Number]:
        point = self.point
        marks = sorted(rounded(root) for root in roots)
        if point.is_whole(cell):
            return [fmpq(mark.floor() + step) for mark in marks for step in (-2, -1, 0, 1, 2, 3)]
        interval = point.interval(cell)
        marks = sorted(marks + [rounded(end) for end in interval[:2] if end is not None])
        share, gap = fmpq(self.rng.randint(1, 9), 10), fmpq(self.rng.randint(2, 12), 5)
        between = [a + share * (b - a) for a, b in zip(marks, marks[1:], strict=False)]
        beyond = (
            [marks[0] - gap * (1 + abs(marks[0]) / 4), marks[-1] + gap * (1 + abs(marks[-1]) / 4)]
            if marks
            else []
        )
        return between + beyond + ([] if roots else [point.scalar(cell, interval, "mixed") for _ in range(8)])

    def _newton(self) -> bool:
        """Gauss and Newton's method on all the equations at once, by the shortest steps."""
        point = self.point
        cells = [cell for each in self.equations for cell in each.cells if cell not in self.frozen]
        traced, origin = point.traced(cells)
        twin = point.copy(traced)
        residuals = list(dict.fromkeys(x for each in self.equations for x in each.at(twin) if g.mask_of(x)))
        if not residuals:
            return False
        positive = [point.interval(cell).lower == 0 for cell, _ in origin.values()]
        found = _zero_of(residuals, list(origin), [value for _, value in origin.values()], positive)
        if found is not None:
            for cell, unknown in traced.items():
                point.cells[cell] = shaped_like(unknown, [found[x] for x in entries_of(unknown)])
        return found is not None


def _scaled(value: Value | Matrix, x: Value) -> Value | Matrix:
    return shaped_like(value, [g.mul(entry, x) for entry in entries_of(value)])


def _zero_of(residuals: list[Node], unknowns: list[Node], place: list[arb], positive: list[bool]) -> Any:
    """A common zero, as balls wide enough to hold a true one. Positive unknowns move by factors."""
    m, n = len(residuals), len(unknowns)
    tape = Tape([*residuals, *(x for row in gradients(residuals, unknowns) for x in row)], unknowns)
    for _ in range(40):
        work.spend(tape.steps + m * m * (n + m) // 12)
        numbers = tape.run(*place)
        if not all(x.is_finite() for x in numbers):
            return None
        miss = sum((abs(x.mid()) for x in numbers[:m]), arb(0)).mid()
        noise = sum((x.rad() for x in numbers[:m]), arb(0)).mid()
        if miss < 1e-62 + 4 * noise:
            radius = 1e-40 + 1000 * noise
            return {
                x: blurred(value, radius * (1 + abs(value))) for x, value in zip(unknowns, place, strict=True)
            }
        scales = [x if keep else arb(1) for x, keep in zip(place, positive, strict=True)]
        slopes = arb_mat(m, n, [(x * scales[k % n]).mid() for k, x in enumerate(numbers[m:])])
        normal = slopes * slopes.transpose()
        for k in range(m):
            normal[k, k] += min(miss * miss, miss / 100) + 1e-45  # equations may repeat one another
        try:
            weights = normal.solve(arb_mat(m, 1, [x.mid() for x in numbers[:m]]), algorithm="approx")
        except ZeroDivisionError:
            raise Unevaluable("the givens could not be solved") from None
        steps = (slopes.transpose() * weights).entries()
        moves = zip(place, steps, positive, strict=True)
        place = [(x * (-step.max(-2).min(2)).exp() if keep else x - step).mid() for x, step, keep in moves]
    return None
