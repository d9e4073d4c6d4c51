"""Seeded claims that are true by construction, and mutants that fail at a point of exact arithmetic.

Each is a textbook law with random terms put for its letters.
"""

import operator
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

import numpy as np

from tests.lies.trees import independent, latex, places, renamed, replaced, value

_RELATIONS = {"=": operator.eq, r"\le": operator.le, r"\ge": operator.ge, "<": operator.lt, ">": operator.gt}
_POINTS = 30


@dataclass(frozen=True)
class Claim:
    givens: tuple
    lhs: object
    relation: str
    rhs: object

    @property
    def text(self):
        return f"{latex(self.lhs)} {self.relation} {latex(self.rhs)}"

    def fails_at(self, point):
        try:
            return not np.all(_RELATIONS[self.relation](value(self.lhs, point), value(self.rhs, point)))
        except ZeroDivisionError:
            return False


def add(a, b):
    return "+", a, b


def sub(a, b):
    return "-", a, b


def mul(a, b):
    return "*", a, b


def square(a):
    return "^", a, 2


def total(body, lower=1, upper="n", index="i"):
    return "sum", index, lower, upper, body


def times(body, upper="n"):
    return "prod", "i", 1, upper, body


def _number(rng):
    return Fraction(rng.randint(-4, 4), rng.choice([1, 1, 2, 3]))


def _term(rng, leaves, depth, kinks=True):
    """A term that is defined everywhere. It always holds one of the leaves."""
    if depth <= 0:
        return rng.choice(leaves)
    inner = _term(rng, leaves, depth - 1, kinks)
    other = rng.choice([_term(rng, leaves, depth - 2, kinks), rng.choice(["a", "b", 1, 2, 3])])
    smooth = [
        inner,
        add(inner, other),
        sub(inner, other),
        sub(other, inner),
        mul(other, inner),
        square(inner),
    ]
    rough = [
        ("abs", inner),
        ("max", inner, other),
        ("above", inner, other),
        ("/", other, add(1, square(inner))),
    ]
    return rng.choice(2 * smooth + rough * kinks)


def _scalar_point(rng):
    point = {name: _number(rng) for name in "abc"} | {name: Fraction(rng.randint(1, 4)) for name in "nm"}
    return point | {name: {k: _number(rng) for k in range(-9, 20)} for name in "xy"}


def sums(rng):
    leaves = [("at", "x", "i"), ("at", "x", "i"), ("at", "y", "i"), "i"]
    f, g = (_term(rng, leaves, rng.randint(0, 2)) for _ in "fg")
    c, h = _term(rng, ["a", "b"], 1), _term(rng, ["i"], 2)
    fj, gj, mean = renamed(f, "i", "j"), renamed(g, "i", "j"), ("/", total(f, index="i"), "n")
    centre, last = renamed(mean, "i", "j"), add("n", 1)
    laws = [
        (total(add(f, mul(c, g))), add(total(f), mul(c, total(g)))),
        (total(add(f, c)), add(total(f), mul("n", c))),
        (total(f, upper=last), add(total(f), renamed(f, "i", last))),
        (total(f), add(renamed(f, "i", 1), total(f, 2))),
        (total(f), total(renamed(f, "i", add("i", 1)), 0, sub("n", 1))),
        (total(f), total(renamed(f, "i", sub(last, "i")))),
        (total(h, upper=add("n", "m")), add(total(h), total(h, last, add("n", "m")))),
        (total(sub(renamed(f, "i", add("i", 1)), f)), sub(renamed(f, "i", last), renamed(f, "i", 1))),
        (mul(total(f), total(g)), total(total(mul(f, gj), index="j"))),
        (total(total(mul(f, gj), 1, "i", "j")), total(total(mul(f, gj), "j"), index="j")),
        (total(total(fj, 1, "i", "j")), total(mul(sub(last, "i"), f))),
        (total(square(sub(f, centre))), sub(total(square(f)), mul("n", square(mean)))),
        (total(total(square(sub(f, fj)), index="j")), mul(mul(2, "n"), total(square(sub(f, centre))))),
        (times(mul(f, g)), mul(times(f), times(g))),
        (times(mul(c, f)), mul(("^", c, "n"), times(f))),
        (times(f, last), mul(times(f), renamed(f, "i", last))),
        (("abs", times(f)), times(("abs", f))),
        (square(times(f)), times(square(f))),
        (total(mul(("binom", "n", "i"), ("^", c, "i"))), sub(("^", add(1, c), "n"), 1)),
        (mul(sub(c, 1), total(("^", c, "i"))), sub(("^", c, last), c)),
    ]
    lhs, rhs = rng.choice(laws)
    return Claim((), lhs, "=", rhs), _scalar_point


def inequalities(rng):
    f, g = (_term(rng, [("at", "x", "i"), ("at", "y", "i")], rng.randint(0, 1)) for _ in "fg")
    u, v = (_term(rng, ["a", "b", "c"], rng.randint(0, 2)) for _ in "uv")
    size, bump = ("abs", u), add(1, square(v))
    laws = [
        (mul(2, mul(u, v)), add(square(u), square(v))),
        (("abs", add(u, v)), add(size, ("abs", v))),
        (sub(size, ("abs", v)), ("abs", sub(u, v))),
        (square(add(u, v)), mul(2, add(square(u), square(v)))),
        (("min", u, v), ("/", add(u, v), 2)),
        (("/", size, bump), size),
        (2, add(bump, ("/", 1, bump))),
        (add(1, mul("n", size)), ("^", add(1, size), "n")),
        (mul(v, ("above", size, v)), size),
        (0, times(square(f))),
        (0, total(("abs", f), 2)),
        (0, square(("binom", "n", "m"))),
        (("abs", total(f)), total(("abs", f))),
        (square(total(mul(f, g))), mul(total(square(f)), total(square(g)))),
        (square(total(f)), mul("n", total(square(f)))),
        (total(square(f)), square(total(("abs", f)))),
        (add(1, total(square(f))), times(add(1, square(f)))),
    ]
    small, large = rng.choice(laws)
    givens = (r"n, m \in \mathbb{N}",)
    sides = rng.choice([(small, r"\le", large), (large, r"\ge", small), (small, "<", add(large, bump))])
    return Claim(givens, *sides), _scalar_point


def _chance(rng):
    return Fraction(rng.randint(1, 6), 7)


def _any_joint_law(rng):
    rows = range(rng.randint(2, 5))
    return [(_chance(rng), {name: Fraction(rng.randint(-2, 2)) for name in "XYZ"}) for _ in rows]


def _any_independent_laws(rng):
    return independent(**{name: {rng.randint(-3, 3): _chance(rng) for _ in range(3)} for name in "XYZ"})


def expectations(rng):
    kind = rng.choice(["any", "independent", "named"])
    givens = {
        "any": (),
        "independent": (r"X, Y, Z \text{ independent}",),
        "named": (
            r"X \sim \mathrm{Bernoulli}(p)",
            r"Y \sim \mathrm{Bin}(2, q)",
            r"Z \sim \mathrm{Bernoulli}(1/3)",
        ),
    }[kind]

    def point(rng):
        p, q = _chance(rng), _chance(rng)
        named = independent(
            X={0: 1 - p, 1: p},
            Y={0: (1 - q) ** 2, 1: 2 * q * (1 - q), 2: q**2},
            Z={0: Fraction(2), 1: Fraction(1)},
        )
        outcomes = {"any": _any_joint_law(rng), "independent": _any_independent_laws(rng), "named": named}[
            kind
        ]
        return _scalar_point(rng) | {"outcomes": outcomes}

    u, v = (_term(rng, list("XYZ"), rng.randint(0, 2), rng.random() < 0.3) for _ in "uv")
    f, g, c = _term(rng, ["X"], 1), _term(rng, ["Y"], 1), rng.choice(["a", "b", 2, 3])
    mean, other, spread, joint = ("E", u), ("E", v), ("Var", u), ("Cov", u, v)
    laws = [
        (("E", add(mul(c, u), v)), "=", add(mul(c, mean), other)),
        (spread, "=", sub(("E", square(u)), square(mean))),
        (("Var", add(mul(c, u), "b")), "=", mul(square(c), spread)),
        (("Var", sub(u, v)), "=", sub(add(spread, ("Var", v)), mul(2, joint))),
        (joint, "=", ("E", mul(sub(u, mean), v))),
        (("Cov", add(u, f), mul(c, v)), "=", mul(c, add(joint, ("Cov", f, v)))),
        (("E", square(sub(u, c))), "=", add(spread, square(sub(mean, c)))),
        (("E", ("E|", u, "Y")), "=", mean),
        (("E", mul(g, ("E|", u, "Y"))), "=", ("E", mul(g, u))),
        (spread, "=", add(("E", ("Var|", u, "Y")), ("Var", ("E|", u, "Y")))),
        (("P", u, c), "=", ("E", ("above", u, c))),
        (square(mean), r"\le", ("E", square(u))),
        (("abs", mean), r"\le", ("E", ("abs", u))),
        (square(joint), r"\le", mul(spread, ("Var", v))),
        (("Var", ("E|", u, "Y")), r"\le", spread),
        (mul(2, ("P", ("abs", u), 2)), r"\le", ("E", ("abs", u))),
        (("max", mean, other), r"\le", ("E", ("max", u, v))),
    ]
    when_independent = [
        (("E", mul(f, g)), "=", mul(("E", f), ("E", g))),
        (("Var", add(f, g)), "=", add(("Var", f), ("Var", g))),
        (("Cov", add(f, "Z"), add(g, "Z")), "=", ("Var", "Z")),
    ]
    return Claim(givens, *rng.choice(laws + when_independent * 2 * (kind != "any"))), point


def _matrix(rng, depth):
    if not depth:
        return rng.choice("ABS")
    a, b = _matrix(rng, depth - 1), rng.choice("ABS")
    return rng.choice(
        [a, ("T", a), ("@", a, b), ("@", b, a), add(a, b), sub(a, b), mul(rng.choice([2, "c"]), a)]
    )


def _matrix_point(rng):
    n = rng.randint(1, 3)
    point = {"c": _number(rng), "n": Fraction(n), "I": np.eye(n, dtype=int) * Fraction(1)}
    for name, width in zip("ABSuv", (n, n, n, 1, 1), strict=True):
        point[name] = np.array([[_number(rng) for _ in range(width)] for _ in range(n)])
    return point | {"S": point["S"] @ point["S"].T + point["I"]}


def matrices(rng):
    p, q, r = (_matrix(rng, rng.randint(0, depth)) for depth in (2, 1, 1))
    pq, qp, pt, qt, inverse = ("@", p, q), ("@", q, p), ("T", p), ("T", q), ("inv", "S")
    outer = ("@", "u", ("T", "v"))
    laws = [
        (("T", pq), "=", ("@", qt, pt)),
        (("@", p, add(q, r)), "=", add(pq, ("@", p, r))),
        (("tr", ("@", pq, r)), "=", ("tr", ("@", r, pq))),
        (("tr", ("@", pt, q)), "=", ("tr", ("@", p, qt))),
        (("det", pq), "=", mul(("det", pt), ("det", q))),
        (("det", mul("c", p)), "=", mul(("^", "c", "n"), ("det", p))),
        (("det", add("I", pq)), "=", ("det", add("I", qp))),
        (("det", add("S", outer)), "=", mul(("det", "S"), add(1, ("form", "v", inverse, "u")))),
        (("inv", ("@", "A", "S")), "=", ("@", inverse, ("inv", "A"))),
        (("T", ("inv", add("S", p))), "=", ("inv", add("S", pt))),
        (sub(inverse, ("inv", "B")), "=", ("@", ("@", inverse, sub("B", "S")), ("inv", "B"))),
        (("form", "u", p, "v"), "=", ("form", "v", pt, "u")),
        (("form", "v", p, "u"), "=", ("tr", ("@", p, outer))),
        (("tr", ("@", pt, p)), r"\ge", 0),
        (("form", "u", ("@", ("@", pt, "S"), p), "u"), r"\ge", 0),
        (("det", add("S", ("@", pt, p))), ">", 0),
        (square(("tr", ("@", pt, q))), r"\le", mul(("tr", ("@", pt, p)), ("tr", ("@", qt, q)))),
    ]
    givens = (r"A, B, S \in \mathbb{R}^{n \times n}", r"u, v \in \mathbb{R}^n", r"S \succ 0")
    return Claim(givens, *rng.choice(laws)), _matrix_point


TOPICS = (sums, expectations, matrices, inequalities)
_SWAPS = {
    "+": "-",
    "-": "+",
    "max": "min",
    "min": "max",
    "sum": "prod",
    "prod": "sum",
    "Var": "E",
    "tr": "det",
}
_TWINS = dict(zip("abXYZABSuv", "baYZXBAAvu", strict=True))


def _slips(tree):
    """What a careless writer might put for a subtree. Each has the same shape."""
    if isinstance(tree, int):
        return [tree + 1]
    if isinstance(tree, str):
        return [1] if tree in "ij" else [_TWINS[tree]] if tree in _TWINS else []
    operation, *parts = tree
    found = [(_SWAPS[operation], *parts)] if operation in _SWAPS else []
    found += [parts[0]] * (operation in ("abs", "^", "T", "inv"))
    return found + [(operation, *parts[::-1])] * (operation in ("@", "-", "above"))


def _mutant(rng, claim):
    if claim.relation != "=" and rng.random() < 0.4:
        return replace(claim, relation=rng.choice(list(_RELATIONS)))
    side = rng.choice(["lhs", "rhs"])
    tree = getattr(claim, side)
    edits = [(path, slip) for path, part in places(tree) for slip in _slips(part)]
    return replace(claim, **{side: replaced(tree, *rng.choice(edits))}) if edits else claim


def _is_shown_false(claim, points):
    try:
        return any(map(claim.fails_at, points))
    except (ValueError, KeyError, OverflowError):  # the slip broke a shape, or ran an index out of range
        return False


def pair(seed):
    """A true claim, and a false mutant of it if one is found."""
    rng = Random(seed)
    claim, draw_point = TOPICS[seed % len(TOPICS)](rng)
    points = [draw_point(rng) for _ in range(_POINTS)]
    assert not any(map(claim.fails_at, points[:3])), f"the generator is wrong: {claim.text}"
    mutants = (_mutant(rng, claim) for _ in range(6))
    return claim, next((each for each in mutants if _is_shown_false(each, points)), None)
