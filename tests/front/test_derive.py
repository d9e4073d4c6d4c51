import pytest

import lemmata
from derivations.workers import Outcome
from lemmata import deriving
from lemmata.cli import main
from numeric.evidence import Evidence

POISSON = r"x_1,\dots,x_N \overset{iid}{\sim} \mathrm{Poisson}(\lambda)"


def test_keywords():
    f = lemmata.derive(r"\mathrm{Var}(\frac1N \sum_{i=1}^N x_i)", POISSON).function()
    assert f(lam=6, N=3) == f(lambda_=6, x=[0, 1, 2]) == f(**{"lambda": 6, "N": 3}) == 2
    with pytest.raises(TypeError, match="unexpected"):
        f(lam=6, N=3, mu=1)
    with pytest.raises(ValueError, match="3 values"):
        f(lam=6, N=4, x=[0, 1, 2])


def test_a_function_refuses_values_that_its_derivation_excludes():
    f = lemmata.derive("E[1/X]", r"X \sim \mathrm{Gamma}(a, b)").function()
    assert f(a=3, b=2) == 1
    with pytest.raises(ValueError, match="a > 1"):
        f(a=0.5, b=2)


def test_a_bold_symbol_is_passed_by_its_letter():
    f = lemmata.derive(r"\nabla_{\mathbf x} \|\mathbf x\|^2", r"\mathbf x \in \mathbb R^n").function()
    assert list(f(x=[1, 2])) == [2, 4]


def test_latex_is_ready_to_paste():
    fragment = lemmata.derive("E[x_1]", POISSON).latex()
    assert "% proved" in fragment and "\nproved" not in fragment and fragment.endswith("\n")


def test_a_tower_of_powers_is_refused_at_once():
    assert lemmata.derive("9^{9^{9^9}}").reason == "a power is too large to work out"


def test_no_closed_form():
    answer = lemmata.derive(
        r"\arg\max_a p(x_1,\dots,x_N)", POISSON.replace(r"Poisson}(\lambda", "Gamma}(a, 1")
    )
    assert answer.result is None and "no closed form" in str(answer)
    assert r"\psi" in answer.record()["equations"][0]
    with pytest.raises(ValueError, match="no result"):
        answer.function()


def test_an_answer_that_the_judge_rejects_is_not_shown(monkeypatch):
    monkeypatch.setattr(deriving, "judge", lambda *_, **__: Evidence("refuted", ""))
    (answer,) = deriving.answers("E[x_1]", (POISSON,), 10)
    assert answer.result is None and not answer.steps and answer.record()["faults"] == [answer.reason]


@pytest.mark.parametrize("limit, status", [("crash", 2), ("time", 0)])
def test_only_a_fault_makes_an_undecided_answer_fail(monkeypatch, limit, status):
    monkeypatch.setattr("lemmata.answer.run", lambda *_, **__: Outcome(None, limit, "it stopped"))
    assert main(["derive", "x"]) == status


@pytest.mark.parametrize(
    "query, givens, condition",
    [
        (r"\prod_{i=1}^n p(x_i)", (r"x_1,\dots,x_n \overset{iid}{\sim} U(0,\theta)",), r"x_i \leq \theta"),
        (r"\max_{a \le x \le b} x", (), "b"),
    ],
)
def test_an_answer_lists_what_it_needs(query, givens, condition):
    *_, answer = deriving.answers(query, givens, 120)
    assert answer and any(condition in each for each in answer.conditions), answer.reason


def test_module(capsys):
    assert main(["derive", r"\arg\max_\lambda p(x_1,\dots,x_N)", "-g", POISSON, "--format", "python"]) == 0
    exec(capsys.readouterr().out, module := {})
    assert module["f"](x=[1, 2, 6]) == 3
