import json

import pytest

from lemmata.documents import DocumentError
from lemmata.documents.formats import text

RIGHT, WRONG = "(a+b)^2 = a^2 + 2ab + b^2", "(a+b)^2 = a^2 - 2ab + b^2"


def alarms(report):
    return [(each.path, each.line, each.column) for each in report.refuted]


@pytest.mark.parametrize(
    "name, page, place",
    [
        ("a.md", f"Text\n\n$${WRONG}$$\n", (3, 11)),
        ("a.md", f"Text\n\\[\n{WRONG}\n\\]\n", (3, 9)),
        ("a.md", f"\\\\[{WRONG}\\\\]", (1, 12)),
        ("a.md", f"> $$\n> {WRONG}\n> $$\n", (2, 11)),
        ("a.md", f"```math\n{WRONG}\n```\n", (2, 9)),
        ("a.md", f"```{{math}}\n:label: one\n{WRONG}\n```\n", (3, 9)),
        ("a.md", f"```{{note}}\n$${WRONG}$$\n```\n", (2, 11)),
        ("a.md", "$$\n(a+b)^2\n\n    =\na^2 - 2ab + b^2\n$$", (4, 5)),
        ("a.md", f"It costs $5 or $6.\n\n$${WRONG}$$", (3, 11)),
        ("a.md", f"A lone $$ sign.\n\nAnd then some words.\n\n$${WRONG}$$", (5, 11)),
        ("a.qmd", f"---\ntitle: $x$\n---\n$${WRONG}$$ {{#eq-a}}", (4, 11)),
        ("a.Rmd", f"```{{r}}\nd$x = d$y\n```\n\\begin{{align}}\n{WRONG}\n\\end{{align}}", (5, 9)),
        ("a.txt", f"        $${WRONG}$$", (1, 19)),
        ("a.tex", f"\\begin{{equation*}} % a = b\n{WRONG} % c\n\\end{{equation*}}", (2, 9)),
        ("a.tex", f"$x\n\n{{ open\n\n\\[{WRONG}\\]", (5, 11)),
        (
            "a.tex",
            f"\\def\\be{{\\begin{{equation}}}}\\def\\ee{{\\end{{equation}}}}\n\\be {WRONG} \\ee",
            (2, 13),
        ),
        ("a.md", "$$（a+b）^2 ＝ a^2 － 2ab ＋ b^2。$$", (1, 11)),
    ],
)
def test_a_slip_is_found_at_its_sign(run, name, page, place):
    assert alarms(run(text=page, name=name)) == [(name, *place)]


@pytest.mark.parametrize(
    "name, page",
    [
        ("a.md", f"```\n$${WRONG}$$\n```"),
        ("a.md", f"`$${WRONG}$$`"),
        ("a.md", f"Code:\n\n    print('$${WRONG}$$')\n"),
        ("a.md", f"<!--\n\n$${WRONG}$$\n-->"),
        ("a.md", f"<pre>$${WRONG}$$</pre>"),
        ("a.tex", f"% \\[{WRONG}\\]"),
        ("a.tex", f"\\begin{{verbatim}}\\[{WRONG}\\]\\end{{verbatim}}"),
        ("a.tex", f"\\verb|${WRONG}$| \\iffalse \\[{WRONG}\\] \\fi"),
        ("a.Rnw", r"\Sexpr{fit$a = 2 * fit$b}"),
        ("a.tex", f"\\end{{document}} \\[{WRONG}\\]"),
    ],
)
def test_code_and_comments_are_skipped(run, name, page):
    assert len(run(text=page, name=name)) == 0


@pytest.mark.parametrize(
    "layout",
    [
        r"\displaybreak[0] \\",
        r"\pagebreak[2] \\*",
        r"\tag*{\textit{if $\max_{i} x$}} \\",
        r"\\ \intertext{with $\frac{a}{b}$ fixed}",
    ],
)
def test_layout_is_not_mathematics(run, layout):
    page = rf"\begin{{align}} (a+b)^2 &= a^2 + 2ab + b^2 {layout} &= (b+a)^2 \end{{align}}"
    assert [each.status for each in run(text=page, name="a.tex")] == ["proved", "proved"]


@pytest.mark.parametrize("start", [b"%PDF-1.5", b"PK\x03\x04"])
def test_a_typeset_document_is_refused(run, project, start):
    (problem,) = run(project("a.pdf", start + b" $x = y$")).problems
    assert problem.fatal and "source" in problem.message


def test_a_notebook_reports_the_cell(run, project):
    cells = [
        {"cell_type": "markdown", "source": ["$\\newcommand{\\sq}[1]{(#1)^2}$"]},
        {"cell_type": "code", "source": [f"$${WRONG}$$"]},
        {"cell_type": "markdown", "source": ["So\n", "$$\\sq{a+b} = a^2 - 2ab + b^2$$"]},
    ]
    (finding,) = run(project("a.ipynb", json.dumps({"cells": cells})))
    assert (finding.status, finding.cell, finding.line, finding.column) == ("refuted", 3, 2, 12)


CHINESE = (
    f"我们把这个平方展开，可以得到下面的结果。它是最常用的公式：\n$${WRONG}$$\n另外还有：\n$${RIGHT}$$\n"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_give_the_same_findings(run, project, encoding, newline):
    report = run(project("a.md", CHINESE.replace("\n", newline).encode(encoding)))
    assert [(each.line, each.column, each.status) for each in report] == [
        (2, 11, "refuted"),
        (4, 11, "proved"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_few_accents_do_not_shift_a_column(run, project, encoding):
    assert alarms(run(project("a.md", f"Bienaymé –\xa0$${WRONG}$$".encode(encoding)))) == [("a.md", 1, 22)]


@pytest.mark.parametrize(
    "definition, use",
    [
        (r"\newcommand{\sq}[1]{(#1)^2}", r"\sq{a+b}"),
        (r"\newcommand\pw[2][2]{(#2)^{#1}}", r"\pw{a+b}"),
        (r"\newcommand\pw[2][3]{(#2)^{#1}}", r"\pw[2]{a+b}"),
        (r"\newcommandx{\pw}[2][2=2]{(#1)^{#2}}", r"\pw{a+b}"),
        (r"\def\plus#1#2{#1+#2}", r"(\plus ab)^2"),
        (r"\DeclarePairedDelimiter{\br}{(}{)}", r"\br*{a+b}^2"),
        (r"\DeclareMathOperator{\e}{exp}", r"\e(2 \log|a+b|)"),
        (r"\NewDocumentCommand{\pw}{O{2} m}{(#2)^{#1}}", r"\pw{a+b}"),
        (r"\newcommand{\ll}{\ensuremath{(a+b)}\xspace}", r"\ll^2"),
    ],
)
def test_macros_are_expanded(run, definition, use):
    (finding,) = run(text=f"{definition}\n\\[{use} = a^2 + 2ab + b^2\\]", name="a.tex")
    assert (finding.status in ("proved", "supported"), finding.column) == (True, len(use) + 4)


def test_a_macro_is_redefined_from_there_on(run):
    page = r"\newcommand{\n}{2} \[\n + 1 = 3\] \renewcommand{\n}{3} \[\n + 1 = 4\]"
    assert [each.status for each in run(text=page, name="a.tex")] == ["proved", "proved"]


@pytest.mark.parametrize(
    "definition", [r"\def\a{\a}", r"\def\a{\a\a}", r"\def\b#1{\b{#1#1#1#1}}\def\a{\b x}"]
)
def test_a_macro_without_end_costs_one_formula(run, definition):
    endless, other = run(text=f"{definition} \\[\\a = 1\\] \\[{WRONG}\\]", name="a.tex")
    assert (endless.status, other.status) == ("unreadable", "refuted")
    assert "limit" in endless.message


def test_includes_share_macros_and_are_checked_once(run, project):
    project("main.tex", "\\documentclass{book}\\usepackage{amsmath,mine}\\input{defs}\\include{ch/one}")
    project("mine.sty", r"\newcommand{\two}{2}")
    project("defs.tex", r"\newcommand{\sq}[1]{(#1)^\two} \input{main}")
    project("ch/one.tex", "\n\\[\\sq{a+b} = a^2 - 2ab + b^2\\]")
    for path in (".", "main.tex", "ch/one.tex", "ch"):
        assert alarms(run(path)) == [("ch/one.tex", 2, 12)]


def test_includes_stay_inside_the_project(run, project, tmp_path):
    (tmp_path / "secret.tex").write_text(f"\\[{WRONG}\\]")
    (tmp_path / "project" / "link.tex").symlink_to(tmp_path / "secret.tex")
    project("a.tex", f"\\input{{../secret}} \\input{{link}} \\input{{{tmp_path}/secret}} \\input{{none}}")
    report = run(".")
    assert len(report) == 0
    assert ["outside" in each.message for each in report.problems] == [True, True, True, False]


def test_a_bad_file_does_not_stop_the_rest(run, project, monkeypatch):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 100)
    project("a.ipynb", "{")
    project("b.md", "x" * 101)
    project("c.md", f"$${WRONG}$$")
    report = run(".")
    assert ([each.path for each in report.problems], alarms(report)) == (
        ["a.ipynb", "b.md"],
        [("c.md", 1, 11)],
    )


def test_an_unreadable_side_does_not_cost_its_chain(run):
    report = run(text=rf"$$\mystery{{x}} = {WRONG} = \frac{{1}}{{$$")
    assert [each.status for each in report] == ["unreadable", "refuted", "unreadable"]


@pytest.mark.parametrize(
    "name, page, statuses",
    [
        ("a.md", f"<!-- lemmata: ignore -->\n$${WRONG}$$\n$${RIGHT}$$", ["ignored", "proved"]),
        ("a.md", f"$${WRONG}$$ <!-- lemmata: ignore -->", ["ignored"]),
        ("a.tex", f"\\[\n{WRONG} % lemmata: ignore\n\\]", ["ignored"]),
        ("a.tex", f"% lemmata: off\n\\[1=2\\]\n% lemmata: on\n\\[{WRONG}\\]", ["ignored", "refuted"]),
        ("a.md", "$$(p+q)^2 = p + q$$", ["undecided"]),
        ("a.md", "<!-- lemmata: given q = 1 - p -->\n$$(p+q)^2 = p + q$$", ["assumed", "proved"]),
    ],
)
def test_comments(run, name, page, statuses):
    assert [each.status for each in run(text=page, name=name)] == statuses


def test_settings(run, project):
    project("jax.js", r'MathJax = {tex: {macros: {EE: "\\mathbb{E}", of: ["\\left[#1\\right]", 1]}}};')
    project("drafts/b.md", f"$${WRONG}$$")
    project("a.md", r"$$\EE\of{X} = \frac{a}{\rate}$$")
    settings = (
        "given = ['X \\sim Gamma(a, b)']\nmacro-files = ['jax.js']\nexclude = ['drafts']\nmacros.rate = 'b'\n"
    )
    project("pyproject.toml", "[tool.lemmata]\n" + settings)
    assert [each.status for each in run(".")] == ["proved"]
    project("lemmata.toml", settings + "conventions.gamma = 'scale'")
    assert [each.status for each in run(".")] == ["refuted"]


@pytest.mark.parametrize("settings", ["gven = []", "given = 'x'", "conventions.gamma = 'shape'", "given = ["])
def test_wrong_settings_are_named(run, project, settings):
    project("lemmata.toml", settings)
    with pytest.raises(DocumentError, match="lemmata.toml"):
        run(".")


def test_a_chunk_of_r_in_sweave_is_code(run):
    page = "<<fit, echo=FALSE>>=\nx$a = y$b %*% z\n@\nThen $$(a+b)^2 = a^2 - 2ab + b^2$$\n"
    assert [(each.line, each.status) for each in run(text=page, name="a.Rnw")] == [(4, "refuted")]
