"""No text crashes the reader, and what is printed reads back as the same term."""

import json
import re
from pathlib import Path

import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derivations import terms as t
from derivations.typeset import latex
from lemmata.reading import Reading, ReadingError, read_claim, read_query

TEXTBOOK = [json.loads(line) for line in (Path(__file__).parent / "textbook.jsonl").read_text().splitlines()]
LEXEME = re.compile(r"\\[A-Za-z]+|\S")
LEXEMES = sorted(
    {each for row in TEXTBOOK for each in LEXEME.findall(" ".join([row["claim"], *row["given"]]))}
)


def read_or_refuse(claim, givens=()):
    try:
        assert isinstance(read_claim(claim, givens), Reading)
    except ReadingError as error:
        assert 0 <= error.position <= len(error.text)
        assert str(error).endswith("^")


@settings(max_examples=300)
@given(st.text(max_size=30) | st.lists(st.sampled_from(LEXEMES), max_size=12).map(" ".join))
def test_any_text_is_read_or_refused(text):
    read_or_refuse(text)
    read_or_refuse("x = 1", [text])


@settings(max_examples=300)
@given(st.sampled_from(TEXTBOOK), st.randoms(use_true_random=False))
def test_a_damaged_formula_is_read_or_refused(row, random):
    texts = [row["claim"], *row["given"]]
    which = random.randrange(len(texts))
    parts = LEXEME.findall(texts[which])
    at = random.randrange(len(parts))
    parts[at : at + random.randint(0, 2)] = random.sample(LEXEMES, random.randint(0, 2))
    texts[which] = " ".join(parts)
    read_or_refuse(texts[0], texts[1:])


def test_textbook_claims_print_and_read_back():
    for row in TEXTBOOK:
        for claim in read_claim(row["claim"], row["given"]).claims:
            (again,) = read_claim(latex(claim), row["given"]).claims
            assert latex(again) == latex(claim)


i, n, u, X = t.symbols("i n u X")
LEAVES = st.sampled_from([*t.symbols("x y mu_0 sigmahat"), sp.S(2), sp.Rational(-3, 4), sp.pi])


def _larger(terms):
    shapes = [
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: a * b,
        lambda a, b: a / b,
        lambda a, b: a**2 * sp.exp(b),
        lambda a, b: sp.log(a**2 + 1) * b,
        lambda a, b: sp.gamma(u + a) * sp.sqrt(b**2 + 1),
        lambda a, b: t.SumOver(t.Family("w")[i] * a, i, 1, n) * b,
        lambda a, b: t.IntegralOver(u * a, u, 0, b),
        lambda a, b: t.Expect(X * a) + t.Variance(X + b),
    ]
    return st.builds(lambda shape, a, b: shape(a, b), st.sampled_from(shapes), terms, terms)


@settings(max_examples=120)
@given(st.recursive(LEAVES, _larger, max_leaves=5))
def test_a_printed_term_reads_back(term):
    assume(not term.has(sp.zoo, sp.nan))
    again = t.evaluated(read_query(latex(term)).term)
    assert _expanded(again) == _expanded(term), latex(term)


def _expanded(term):
    """SymPy multiplies a number into a sum or not by the order of its steps, which is no difference."""
    return t.bottom_up(term, lambda each: sp.expand_mul(each) if isinstance(each, sp.Mul | sp.Pow) else each)
