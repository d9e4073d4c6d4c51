"""The symbol table, and givens that are bound once for many formulas."""

import pytest

from derivations import terms as t
from lemmata.binding import binder
from lemmata.binding.binder import bind
from lemmata.binding.declarations import Kind, declared_by
from lemmata.binding.notes import Cause, Doubt
from lemmata.reading import ShapeMismatch, Unreadable, parse, read_claim, statements

GIVENS = [
    r"X_1, \dots, X_n \sim \mathrm{Pow}(a, b)",
    r"\mathrm{Pow}(x \mid a, b) = a x^{a-1}/b^a, \quad 0 < x < b",
    r"A \in \mathbb{R}^{m \times n}",
    r"M(t) \sim \mathrm{Poisson}(a t)",
    r"q_\phi(z \mid x) = N(z; \phi x, 1)",
    "RSS(b) = b^2",
    "c = 2a",
]
FORMULAS = [r"\sum_{i=1}^n X_i = M(1) + c + RSS(a) + q_\phi(0 \mid 1) + \mathrm{tr}(A^T A) + E[X_1]"]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("X_i", Kind.RANDOM),
        (r"\mathrm{Pow}", Kind.LAW),
        ("M", Kind.PROCESS),
        (r"q_\phi", Kind.DENSITY),
        (r"\mathrm{RSS}", Kind.FUNCTION),
        ("c", Kind.DEFINED),
        ("a", Kind.CONSTANT),
        ("i", Kind.INDEX),
        ("n", Kind.SIZE),
        ("E", Kind.OPERATOR),
    ],
)
def test_the_table_says_what_each_name_is(name, kind):
    assert bind(GIVENS, FORMULAS).symbols.lookup(parse(name)).kind is kind


def test_an_entry_has_the_shape_the_law_and_the_place_that_say_so():
    symbols = bind(GIVENS, FORMULAS).symbols
    matrix, sample = symbols.lookup(parse("A")), symbols.lookup(parse("X_2"))
    assert matrix.shape == (parse("m"), parse("n"))
    assert matrix.statement.source == GIVENS[2]
    assert sample.law == parse(r"\mathrm{Pow}(a, b)")


def test_one_statement_declares_its_names_without_the_others():
    (statement,) = statements(parse(r"u, v \in \mathbb{R}^d"))
    assert [(each.key, each.shape[0].text) for each in declared_by(statement)] == [("u", "d"), ("v", "d")]


def test_further_formulas_do_not_bind_the_givens_again(monkeypatch):
    givens = [r"X \sim N(\mu, \sigma^2)", "Y = 2X + 1"]
    links = [r"E[Y] = 2\mu + 1", r"E[Y] = 2\mu - 1", r"2\mu + 1 = \mu/2\sigma"]
    expected = [read_claim(each, givens).claims for each in links]
    binding = bind(givens, [r"E[Y] = 2\mu + 1 = \sigma"])
    binding.claim(links[0])
    monkeypatch.setattr(binder.statements, "add_given", None)
    assert [binding.claim(each).claims for each in links] == expected


def test_a_formula_that_says_something_new_of_a_name_is_bound_afresh():
    binding = bind(["x_i > 0"], ["x_i = 1"])
    claim = r"\sum_{i=1}^n x_i = 1"
    assert binding.claim(claim).claims == read_claim(claim, ["x_i > 0"]).claims


def test_a_further_formula_has_its_rivals_and_its_errors():
    binding = bind([r"A \in \mathbb{R}^{2 \times 3}"], ["a + b + x = A + A"])
    assert len(list(binding.query("a/bx").rivals())) == 1
    with pytest.raises(ShapeMismatch):
        binding.claim("A A = A")


def test_equal_parts_that_cannot_be_read_are_one_hole():
    claim = r"2 \mathrm{foo}(x) + \mathrm{bar}(x) = \mathrm{foo}(x)"
    reading = bind([], [claim], lenient=True).claim(claim)
    assert [each.written for each in reading.holes] == [r"\mathrm{foo}(x)", r"\mathrm{bar}(x)"]
    assert reading.claims[0].rhs == t.Call("hole_1", t.symbol("x"))
    assert {each.cause for each in reading.noted(Doubt)} == {Cause.HOLE}
    with pytest.raises(Unreadable):
        bind([], [claim]).claim(claim)


def test_a_given_that_cannot_be_bound_is_named_and_bars_a_verdict():
    reading = bind([r"X \sim \mathrm{Unheard}(a)"], ["E[X] = a"], lenient=True).claim("E[X] = a")
    assert any(each.bars_acceptance and "Unheard" in each.text for each in reading.noted(Doubt))


def test_a_length_that_only_a_further_formula_leaves_open_gets_a_name():
    binding = bind([], [r"\mathbf{1}^T \mathbf{1} = a"])
    assert "?" not in str(binding.claim(r"a = \mathbf{1}^T \mathbf{1}").claims)
