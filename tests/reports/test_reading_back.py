"""What is printed means what was meant: the reader gets the same value back."""

import random

import pytest
import sympy as sp

from derivations import terms as t
from derivations.typeset import latex
from lemmata.reading import read_query

LETTERS = t.symbols("a x y mu sigma")
POINT = dict(zip(LETTERS, map(sp.Rational, ["7/5", "2/3", "11/7", "5/4", "3/7"]), strict=True))
NUMBERS = [*map(sp.Rational, ["-1", "1", "2", "-3", "1/2", "-2/3"]), sp.pi, sp.sqrt(2)]
EXPONENTS = [*map(sp.Rational, ["-1", "-1", "2", "-2", "1/2", "-1/2", "3/2"]), LETTERS[0], -LETTERS[0] / 2]


def random_term(rng, depth, evaluate):
    if not depth:
        return rng.choice([*LETTERS, *LETTERS, *NUMBERS])
    parts = [random_term(rng, rng.randrange(depth), evaluate) for _ in range(rng.choice([2, 2, 3]))]
    kind = rng.choice(
        [sp.Add, sp.Add, sp.Mul, sp.Mul, sp.Mul, sp.Pow, sp.Pow, sp.exp, sp.log, sp.Abs, sp.sin]
    )
    if kind is sp.Pow:
        return kind(parts[0], rng.choice(EXPONENTS), evaluate=evaluate)
    return kind(*parts[: 3 if kind in (sp.Add, sp.Mul) else 1], evaluate=evaluate)


def value(term):
    """At POINT, or None if some part is not a real number of ordinary size there."""
    parts = [value(part) for part in term.args]
    if None in parts:
        return None
    number = (term.func(*parts) if parts else POINT.get(term, term)).n(30)
    return number if number.is_real and abs(number) < 1e6 else None


def misread(term, written):
    expected = value(term)
    if expected is None:
        return False
    back = value(read_query(latex(term, written)).term)
    return back is None or abs(back - expected) > 1e-12


@pytest.mark.parametrize(("evaluate", "written"), [(True, False), (False, False), (False, True)])
def test_arithmetic_keeps_its_value(evaluate, written):
    rng = random.Random(0)
    terms = [random_term(rng, 4, evaluate) for _ in range(150)]
    assert [latex(term, written) for term in terms if misread(term, written)] == []
