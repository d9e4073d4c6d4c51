"""A user's problem sheet becomes a report, whatever is wrong with some of its problems."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from derivations.terms import Expect, symbol
from derivations.typeset.markup import split_prose
from derivations.typeset.vetting import is_known_math
from lemmata import derive
from lemmata.cli import main
from lemmata.sheets import SheetError, report_sheet
from lemmata.sheets.sheet import read_sheet
from reports.figures.draws import Unsteady, value

EXAMPLE = Path(__file__).parents[2] / "examples" / "sheet.toml"
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
MIXED = r"""
title = '<script> 50% & \input{x} $\input{x}$ $x^2^3$ Größe'
[[problem]]
derive = '\int_0^1 x^x dx'
[[problem]]
derive = 'E[X]'
given = [
  'n > 0',
  'X \sim (',
]
[[problem]]
verify = '(a + b)^2 = a^2 + b^2'
[[problem]]
derive = 'E[X^2]'
given = 'X \sim \mathrm{Exp}(\lambda)'
"""


def sheet(tmp_path, text):
    (path := tmp_path / "sheet.toml").write_bytes(text.encode() if isinstance(text, str) else text)
    return path


@needs_tex
def test_the_example_is_solved_drawn_and_within_its_margins(tmp_path):
    report = report_sheet(EXAMPLE, tmp_path, pdf=False, timeout=300)
    assert {entry.status for entry in report.entries} == {"proved"} and not report.notes
    captions = " ".join(entry.picture.caption for entry in report.entries if entry.picture)
    assert all(words in captions for words in ("derived law", "Prior and posterior", "varies"))
    assert sum(entry.confirmed for entry in report.entries) >= 6
    run = subprocess.run(
        ["pdflatex", "-draftmode", "-halt-on-error", "report.tex"], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0 and b"Overfull" not in run.stdout


def test_a_problem_that_fails_does_not_stop_the_rest(tmp_path, capsys):
    assert main(["report", str(sheet(tmp_path, MIXED)), "--out", str(tmp_path), "--timeout", "300"]) == 1
    records = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert [each["status"] for each in records] == ["unsolved", "unreadable", "refuted", "proved"]
    assert records[-1]["conclusions"] == [r"E[X^2] = \frac{2}{\lambda^2}"]
    assert "sheet.toml:9: problem 2:" in capsys.readouterr().out
    html, tex = ((tmp_path / f"report.{kind}").read_text("utf-8") for kind in ("html", "tex"))
    assert "<script" not in html and r"\input" not in tex and html.count("not solved") == 2


def test_questions_only_gives_nothing_away(tmp_path):
    report = report_sheet(EXAMPLE, tmp_path, questions_only=True, pdf=False, timeout=300)
    assert {entry.status for entry in report.entries} == {"posed"}
    for path in report.files:
        assert "Solution" not in (text := path.read_text("utf-8")) and r"\bar{x}" not in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title = 'a'\n[[problem]]\nderive = 'x\n", ":3: "),
        ("[[problem]]\nderive = 'x'\n\n[[problem]]\nderive = 'y'\ngivens = []", ":6: .*did you mean given"),
        ("[[problem]]\nderive = 'x'\n[[problem]]\ntitle = 'y'", ":3: problem 2 needs either"),
        ("[[problem]]\nderive = 3", ":2: derive must be text"),
        ('[[problem]]\nderive = "\\sum_i x_i"', ":2: .*single quotes"),
        ('[[problem]]\nderive = "\\nu + \\theta"', ":2: .*single quotes"),
        ('[[problem]]\nderive = "x"\ntitle = "Of $\\beta$"', ":3: .*single quotes"),
        ("[[problem]]\nderive = 'f'(x)'", ":2: .*triple quotes"),
        ("[[problem]]\nderive = ‘x’", ":2: .*straight quotes"),
        ("[[problem]]\nderive =\xa0'x'", ":2: .*no-break space"),
        ("title = 'a'\n[problem]\nderive = 'x'", r":2: .*\[\[problem\]\]"),
        (b"title = 'a'\ntext = '\xe9'", ":2: .*UTF-8"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, text, message):
    with pytest.raises(SheetError, match=message):
        read_sheet(sheet(tmp_path, text))


def test_a_sheet_reads_the_same_however_it_is_saved(tmp_path):
    assert read_sheet(sheet(tmp_path, "\ufeff" + MIXED.replace("\n", "\r\n"))) == read_sheet(
        sheet(tmp_path, MIXED)
    )
    escaped = read_sheet(sheet(tmp_path, '[[problem]]\nderive = """\n\\\\nu +\nx"""'))
    assert escaped.problems[0].formula == "\\nu +\nx"


STOPS_TEX = [
    *("x^2^3", "x_1_2", r"\left( x", r"\left x \right)", "x^", r"\frac", r"\frac x", "x^2'", r"x^\hat y"),
    *(r"\text{learning_rate}", r"\text{\alpha}", r"x\limits^2", r"a \middle| b", r"\big x", r"\sqrt["),
    *(r"\begin{cases}1&2&3\end{cases}", r"\begin{pmatrix}1\end{cases}", r"x \end{a} \input{y}", "a\n\nb"),
]
SETS_WELL = [
    *(r"\text{50\% of it}", r"\sum\limits_i x^\frac12", r"\hat\theta_\mathrm{ML}"),
    *(
        r"\left( a \middle| b \right)",
        r"\big(\sqrt[3]{x}\big)",
        r"\begin{cases}1&x>0\\0&\text{else}\end{cases}",
    ),
]


def test_mathematics_that_would_stop_tex_stays_text():
    assert list(filter(is_known_math, STOPS_TEX + SETS_WELL)) == SETS_WELL


@needs_tex
def test_no_prose_stops_tex(tmp_path):
    prose = " and ".join(f"${each}$" for each in STOPS_TEX + SETS_WELL) + r" § \$ and" * 40
    path = sheet(tmp_path, f"text = '''{prose}'''\n[[problem]]\nderive = 'x'")
    assert tmp_path / "report.pdf" in report_sheet(path, tmp_path, questions_only=True, timeout=300).files


def test_prose_has_mathematics_between_any_usual_delimiters():
    parts = split_prose(r"At $3, $a$, $$b$$, \(c\) and \[d\] cost $5 or $6, or \$7")
    assert [part for part, is_math in parts if is_math] == list("abcd")
    assert parts[-1] == (" cost $5 or $6, or $7", False)


def test_a_figure_leaves_out_a_mean_that_rests_on_a_few_draws():
    x, rng = symbol("x"), np.random.default_rng(0)
    assert value(Expect(1 / x), {x: rng.chisquare(10, 40_000)}) == pytest.approx(1 / 8, rel=0.02)
    with pytest.raises(Unsteady):
        value(Expect(1 / x), {x: rng.chisquare(2.1, 40_000)})


def test_an_answer_shows_its_figure_in_a_notebook():
    answer = derive("p(Y)", [r"X \sim N(0, 1)", "Y = X^2"], timeout=300, detail="brief")
    assert "<img" in answer.figure()._repr_html_() and derive("1 + 1", timeout=300).figure() is None
    with pytest.raises(ValueError, match="brief, normal, full"):
        derive("x", detail="long")
