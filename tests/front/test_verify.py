import json
import pickle

import pytest
import sympy as sp

import lemmata
from lemmata import deciding
from lemmata.cli import main
from numeric.evidence import Evidence

x = sp.Symbol("x")


@pytest.mark.parametrize(
    "claim, given, status",
    [
        ("(a+b)^2 = a^2 + 2ab + b^2", [], "proved"),
        ("(a+b)^2 = a^2 + b^2", [], "refuted"),
        ("x + = 1", [], "unreadable"),
        ("(" * 5000 + "x" + ")" * 5000 + "= x", [], "unreadable"),
        ("x+" * 500_000 + "x = 1", [], "unreadable"),
        ("E[X] = 0", r"X \sim \mathrm{Cauchy}(0, 1)", "undecided"),
        ("x = 2", ["x > 1", "x < 0"], "undecided"),
        (sp.Eq((x + 1) ** 2, x**2 + 2 * x + 1), [], "proved"),
        (sp.Eq(sp.sqrt(x**2), x), [], "refuted"),
        (sp.Eq(sp.sqrt(x**2), x), [x > 0], "proved"),
    ],
    ids=range(10),
)
def test_status(claim, given, status):
    verdict = lemmata.verify(claim, given)
    assert str(verdict.status) == status and verdict.reason
    assert pickle.loads(pickle.dumps(verdict)).record()["status"] == status
    assert all(text.startswith(status) for text in (verdict.text(), verdict.latex(), verdict.markdown()))


def test_a_chain_names_the_link_that_breaks():
    verdict = lemmata.verify("(x+1)^2 = x^2 + 2x + 1 = x(x + 2)")
    assert [link.status for link in verdict.links] == ["proved", "refuted"]
    assert verdict.position == 23


def test_advice():
    assert lemmata.verify("(a+b)^2 = a^2 - 2ab + b^2").repair.edit == "change the sign"
    verdict = lemmata.verify("E[X] = ab", r"X \sim \mathrm{Gamma}(a, b)")
    assert r"\frac{a}{b}" in verdict.correction and "scale" in verdict.conventions[0]


@pytest.mark.parametrize(
    "evidence", [Evidence("refuted", "no", methods=("series",)), Evidence("undecided", "no", "undefined")]
)
def test_the_judge_can_veto_a_proof(evidence, monkeypatch):
    monkeypatch.setattr(deciding, "judge", lambda *_, **__: evidence)
    *_, verdict = deciding.examine("x + x = 2x", (), 10)
    assert verdict.status == "undecided"
    assert bool(verdict.faults) == (evidence.status == "refuted")


@pytest.mark.parametrize("claim, asked", [("x + x = 3x", 0), (r"\sum_{k=1}^\infty 1/k^2 = 2", 1)])
def test_only_an_estimated_counterexample_needs_a_second_opinion(claim, asked, monkeypatch):
    calls = []
    monkeypatch.setattr(deciding, "prove", lambda *arguments, **_: calls.append(arguments))
    *_, verdict = deciding.examine(claim, (), 10)
    assert (verdict.status, len(calls)) == ("refuted", asked)


@pytest.mark.parametrize("claim, code", [("-x=-x+0", 0), ("-x=x", 1), ("x=", 2)])
def test_exit_status(claim, code, capsys):
    assert main(["verify", claim, "--format", "json"]) == code
    assert json.loads(capsys.readouterr().out)["status"] == ["proved", "refuted", "unreadable"][code]


@pytest.mark.parametrize(
    "words, code",
    [
        (["-g", "x > 0", "|x| = x"], 0),
        (["-g", "x < 0", "|x| = x"], 1),
        (["|x y| = x y", "-g", "x > 0", "-g", "y > 0"], 0),
        (["-g", "x > 0", "-g", "y > 0"], 2),
    ],
)
def test_the_givens_may_come_first(words, code):
    assert main(["verify", *words]) == code


@pytest.mark.parametrize("words, start", [([], "usage: lemmata"), (["--version"], "lemmata 0.")])
def test_help_and_version(words, start, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(words)
    assert capsys.readouterr().out.startswith(start)


def test_a_bad_line_costs_only_that_line(tmp_path, capsys):
    path = tmp_path / "claims.jsonl"
    path.write_bytes(
        b'\xef\xbb\xbf{"claim": "x = 2x"}\r\n\r\n[1]\n\xff{\n{"claim": "|x| = x", "given": "x > 0"}'
    )
    assert main(["verify", "--batch", str(path)]) == 1
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [row["line"] for row in rows] == [1, 3, 4, 5]
    assert [row["status"] for row in rows] == ["refuted", "unreadable", "unreadable", "proved"]


def test_an_unknown_id_gets_suggestions(capsys):
    assert main(["show", "beta-postrior"]) == 2
    assert "beta-posterior" in capsys.readouterr().err


def test_a_side_that_cannot_be_evaluated_is_refuted_by_its_derived_form():
    givens = (r"N \sim \mathrm{Geom}(p)", r"X_i \overset{iid}{\sim} \mathrm{Exp}(r)")
    *_, verdict = deciding.examine(r"\sum_{i=1}^N X_i \sim \mathrm{Exp}(r/p)", givens, 60)
    assert verdict.status == "refuted"
    assert "derived by rules" in verdict.counterexample.note
