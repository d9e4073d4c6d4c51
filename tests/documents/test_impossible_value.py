import pytest


@pytest.mark.parametrize(
    ("page", "wrong", "right"),
    [
        (r"We find $$P(X > 2 \mid Y) = #$$", r"\frac{5}{4}", r"\frac{4}{5}"),
        (r"We find $$P(A \cup B) = 0.7 + 0.#$$", "6 = 1.3", "3 = 1"),
        (r"We find $$\mathrm{Corr}(X, Y) = #$$", "-3/2", "-1"),
        (r"We find $$P(X < 1) = 95#$$", "", r"\%"),
        (r"We find $$P(#) = 2.5$$", "X < 1", "X = 1"),
        (r"We find $$# = -2$$", r"\mathrm{Var}(X)", r"\mathrm{Cov}(X, Y)"),
        (r"# $\mathrm{Var}(X) = -1$.", "We find", "Suppose that"),
        (r"We find $\mathrm{Var}(X) = -1$#.", "", ", which is impossible"),
        (r"Then $\mathrm{Var}(X) = -1$#", ".", "?"),
        (r"We find $$P(X < 1) = 1.2#$$", "", " > 1"),
        (r"This gives $P(A \cup B) = 1.2$#.", "", ", a contradiction"),
    ],
)
def test_only_a_value_that_is_asserted_and_out_of_range_is_refuted(run, page, wrong, right):
    found = run(text=page.replace("#", wrong), name="a.md").refuted
    assert [each.code for each in found] == ["impossible-value"]
    assert not run(text=page.replace("#", right), name="a.md").refuted
