"""A report says only what was checked, and harms nothing in its folder."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

import numeric
from derivations.laws import Poisson
from derivations.results import CATALOGUE, NumericPart, Part, Result, Slip
from derivations.tactics import solve
from derivations.terms import Claim, Draw, Expect, Model, symbols
from numeric.evidence.experiments import Comparison
from reports import ReportError, display, entry, render, write_report
from reports.functions import FUNCTIONS

X, rate = symbols("X lambda")
MODEL = Model.of(Draw(X, Poisson(rate)))
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


@pytest.fixture(scope="module")
def moment():
    return Part("moment", "By the mass function:", solve(Expect(X**2), MODEL))


@pytest.fixture
def simulated(monkeypatch):
    """Makes the simulation give the value that the test chooses, where the formula gives 2."""

    def give(value):
        row = Comparison("$E[X^2]$", r"$\lambda = 1$", 2.0, value, 0.05, 1000)
        monkeypatch.setattr(entry, "compare", lambda result: [] if value is None else [row])

    give(2.01)
    return give


def result(*parts, id="moment", title="A second moment", topic="Counts"):
    return Result(id, title, topic, "The mean of $X^2$.", lambda: iter(parts))


def records(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_each_verdict_and_slips_come_last(tmp_path, moment, simulated):
    slip = Slip("wrong", "Often written:", MODEL, Claim(Expect(X**2), "=", rate**2))
    results = [
        result(slip, moment, id="slip-square"),
        result(moment),
        result(moment, NumericPart("n", "So."), id="fit"),
    ]
    seen = []
    write_report(results, tmp_path, lambda done, total, label: seen.append((done, total)), pdf=False)
    assert [(each["id"], each["status"], each["confirmed"]) for each in records(tmp_path)] == [
        ("moment", "proved", True),
        ("fit", "supported", True),
        ("slip-square", "refuted", True),
    ]
    assert "λ = " in records(tmp_path)[-1]["counterexamples"][0]
    assert r"\chapter{Common slips}" in (tmp_path / "report.tex").read_text()
    assert seen == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_without_a_simulation_nothing_is_called_confirmed(tmp_path, moment, simulated):
    simulated(None)
    write_report([result(moment)], tmp_path, pdf=False)
    assert (records(tmp_path)[0]["status"], records(tmp_path)[0]["confirmed"]) == ("proved", False)


@pytest.mark.parametrize(
    "fault", ["replay", "disagrees", "no counterexample", "neither", "ZeroDivisionError"]
)
def test_a_failed_check_fails_the_run_and_keeps_the_earlier_report(tmp_path, moment, simulated, fault):
    write_report([result(moment)], tmp_path, pdf=False)
    before = contents(tmp_path)
    *steps, last = moment.derivation.steps
    forged = replace(moment.derivation, steps=(*steps, replace(last, after=rate**2)))
    simulated({"disagrees": 3.0, "neither": None}.get(fault, 2.01))
    broken = {
        "replay": result(replace(moment, derivation=forged)),
        "disagrees": result(moment),
        "no counterexample": result(Slip("right", "", MODEL, Claim(Expect(X), "=", rate))),
        "neither": result(NumericPart("n", "So.")),
        "ZeroDivisionError": replace(result(), work=lambda: 1 / 0),
    }
    with pytest.raises(ReportError, match=f"moment: .*{fault}"):
        write_report([broken[fault]], tmp_path, pdf=False)
    assert contents(tmp_path) == before


def test_a_users_files_survive(tmp_path, moment, simulated):
    (tmp_path / "figures").mkdir()
    for name in ("notes.txt", "figures/mine.pdf", "report.tex", "report.aux"):
        (tmp_path / name).write_text(name)
    first = write_report([result(moment)], tmp_path, pdf=False)
    assert "report.tex.1.bak" in first.notes[0]
    assert not write_report([result(moment)], tmp_path, pdf=False).notes
    for name in ("notes.txt", "figures/mine.pdf", "report.tex.1.bak", "report.aux"):
        assert (tmp_path / name).read_text() == name.removesuffix(".1.bak")


def test_without_tex_it_says_how_to_get_the_pdf(tmp_path, moment, simulated, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    report = write_report([result(moment)], tmp_path)
    assert {path.name for path in report.files} == {"report.tex", "report.html", "report.json"}
    assert "texlive-latex-base" in report.notes[0]


def test_a_failing_tex_fails_the_run(tmp_path, moment, simulated, monkeypatch):
    (tmp_path / "pdflatex").write_text("#!/bin/sh\necho '! File booktabs.sty not found.'\nexit 1\n")
    (tmp_path / "pdflatex").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ReportError, match="booktabs"):
        write_report([result(moment)], tmp_path / "out")
    assert not contents(tmp_path / "out")


def test_bad_requests_are_named(tmp_path, moment):
    (tmp_path / "file").touch()
    with pytest.raises(ReportError, match="cannot write"):
        write_report([result(moment)], tmp_path / "file")
    with pytest.raises(ReportError, match="only letters"):
        write_report([result(moment, id="../up")], tmp_path)
    with pytest.raises(ReportError, match="no results"):
        write_report([], tmp_path)


@needs_tex
def test_a_title_stays_text(tmp_path, moment, simulated):
    title = r"<script> 50% of a_b & \input{x} $\input{x}$ é σ 变"
    write_report([result(moment, title=title), result(moment, id="under_score", topic=title)], tmp_path)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert "<script" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_workers_need_no_main_guard_and_change_nothing(tmp_path):
    ids = ["bivariate-determinant", "bivariate-inverse", "normal-loglik"]
    (tmp_path / "script.py").write_text(
        "from derivations.results import CATALOGUE\n"
        "from reports import workers, write_report\n"
        "print('started')\n"
        "workers._RESULTS_PER_WORKER = 1\n"
        f"write_report([CATALOGUE[each] for each in {ids}], 'parallel', pdf=False)\n"
    )
    run = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=200
    )
    assert (run.stdout, run.returncode) == ("started\n", 0), run.stderr
    write_report([CATALOGUE[each] for each in ids], tmp_path, pdf=False)
    for name in ("report.tex", "report.html", "report.json"):
        assert (tmp_path / name).read_bytes() == (tmp_path / "parallel" / name).read_bytes()


def test_one_entry_in_each_format(moment):
    entry = result(moment)
    assert "λ" in render(entry) and "\\" not in render(entry)
    assert r"\begin{align*}" in render(entry, "latex")
    assert display(entry)._repr_markdown_().startswith("### A second moment")
    with pytest.raises(ValueError, match="format"):
        render(entry, "rtf")


def test_the_functions_to_import_exist():
    assert FUNCTIONS.keys() <= CATALOGUE.keys()
    assert all(callable(getattr(numeric, name)) for names in FUNCTIONS.values() for name in names)


def test_a_step_in_words_is_marked_and_its_theorem_listed(tmp_path, moment, simulated):
    argued = result(replace(moment, argument="So it is finite.", theorem="a comparison test"))
    assert "argued in words, and no rule checks it. So it is finite." in render(argued)
    write_report([argued], tmp_path, pdf=False)
    assert "a comparison test" in records(tmp_path)[0]["theorems"]


def test_a_part_that_sets_the_headlines_givens_aside_says_so(moment):
    other = Part("other", "At rate 2:", solve(Expect(X), Model.of(Draw(X, Poisson(2)))))
    text = render(replace(result(moment, other), headline=("moment",)))
    assert "Given X ~ Poisson(λ)." in text and "At rate 2 (now given X ~ Poisson(2)):" in text
