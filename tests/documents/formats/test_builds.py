import os
from pathlib import Path

import pytest

from lemmata.documents.cache import Cache
from lemmata.documents.formats.finding_files import documents_at
from lemmata.documents.formats.loading import load
from lemmata.documents.formats.project import MacroError, expand, macros_near
from lemmata.documents.formats.settings import settings_for
from lemmata.documents.formats.text import DocumentError
from lemmata.documents.formats.unknown_macros import unknown_macros

TEX = r"\newcommand{\sq}[1]{#1^2}"
SCRIPT = r"""MathJax = {tex: {macros: {/* sq: "no", */ R: '\\R', sq: ["#1^" + "2", 1]}, sq: "no"}};"""
HTML = f"<script>{SCRIPT}</script>"
BUILDS = [
    {"_quarto.yml": "format:\n  pdf:\n    include-in-header: [m.tex]", "m.tex": TEX},
    {"_quarto.yml": f"format:\n  html:\n    include-in-header:\n      - text: |\n          {HTML}"},
    {"_quarto.yml": "metadata-files: [m.yml]", "m.yml": f"header-includes: '{TEX}'"},
    {"ch/_metadata.yml": "include-before-body:\n  file: ../m.html", "m.html": f"<div>\\({TEX}\\)</div>"},
    {"_output.yml": "bookdown::pdf_book:\n  includes:\n    in_header: m.tex", "m.tex": f"$${TEX}$$"},
    {"_config.yml": "sphinx:\n config:\n  mathjax3_config:\n   tex:\n    macros:\n     sq: ['#1^2', 1]"},
    {"myst.yml": "project:\n  math:\n    '\\sq': '#1^2'"},
    {"conf.py": "raise SystemExit\nm = dict(sq=['#1^2', 1])\nmathjax3_config = {'tex': {'macros': m}}"},
    {"conf.py": f"e = {{}}\ne['preamble'] = ''\ne['preamble'] += r'{TEX}'"},
    {"conf.py": "html_js_files = ['m.js']", "_static/m.js": SCRIPT},
    {"_layouts/post.html": HTML},
    {"_includes/head.html": '<script src="{{ site.url }}/js/m.js"></script>', "js/m.js": SCRIPT},
    {
        "mkdocs.yml": "x: !!python/name:os.system\nextra_javascript: [m.js, https://a/b.js]",
        "docs/m.js": SCRIPT,
    },
    {"_layouts/a.html": r"""<script>render({macros: {"\\sq": "#1^2"}})</script>"""},
]


@pytest.mark.parametrize("files", BUILDS)
def test_macros_are_found_where_the_build_finds_them(formulas, files):
    assert formulas("ch/a.md", r"$\sq x$", files) == ["x^2"]


@pytest.mark.parametrize(
    "name, page, files",
    [
        ("b.Rmd", r"$\sq x$", {"_bookdown.yml": "", "index.Rmd": f"{TEX} $y$"}),
        (
            "b.Rmd",
            r"$\sq x$",
            {"index.Rmd": "---\nsite: bookdown::site\n---", "a.Rmd": TEX, "c.Rmd": r"\def\sq{}"},
        ),
        ("a.Rmd", f"---\nheader-includes:\n  - {TEX}\n---\n$\\sq x$", {}),
        ("a.Rmd", "```{r, child='m.Rmd'}\n```\n$\\sq x$", {"m.Rmd": TEX}),
        ("ch/a.qmd", "{{< include /_m.qmd >}}\n$\\sq x$", {"_m.qmd": f"$${TEX}$$"}),
        ("a.md", "```{include} m.md\n```\n$\\sq x$", {"m.md": f"$${TEX}$$"}),
        ("a.rst", ".. include:: m.txt\n\n:math:`\\sq x`", {"m.txt": f".. math:: {TEX}"}),
        ("a.rst", r"`\sq x`", {"conf.py": f"default_role = 'math'\nimgmath_latex_preamble = r'{TEX}'"}),
        ("pkg/a.py", r'r""":math:`\sq x`"""', {"docs/conf.py": f"latex_elements = {{'preamble': r'{TEX}'}}"}),
        ("a.org", "#+SETUPFILE: m.org\n$\\sq x$", {"m.org": f"#+LATEX_HEADER: {TEX}"}),
        ("a.md", r"$\sq x$", {"myst.yml": "math: {sq: no}", "lemmata.toml": "macros.sq = '#1^2'"}),
    ],
)
def test_macros_of_other_pages_and_of_front_matter(formulas, name, page, files):
    assert formulas(name, page, files) == ["x^2"]


def test_a_build_that_cannot_be_read_is_reported(read):
    (problem,) = read("a.md", "$x$", {"_quarto.yml": "a: ["}).problems
    assert (Path(problem.path).name, problem.fatal) == ("_quarto.yml", False)


def test_a_build_reads_nothing_outside_the_project(read, tmp_path):
    (tmp_path / "m.tex").write_text(TEX)
    document = read("a.md", r"$\sq x$", {"_quarto.yml": "include-in-header: ../m.tex"})
    assert document.placed[0].formula.text == r"\sq x" and "outside" in document.problems[0].message


def texts(*paths):
    documents = documents_at([Path(each) for each in paths], None, Cache(None))
    return [each.formula.text.strip() for document in documents for each in document.placed]


@pytest.mark.parametrize("start, path", [(".", "."), (".", "b"), ("b", "."), ("b/c", "a.md"), ("b/c", "..")])
def test_settings_apply_by_file(project, monkeypatch, start, path):
    project("lemmata.toml", "macros.n = '1'")
    project("b/lemmata.toml", "macros.n = '2'")
    project("b/c/a.md", r"$\n$")
    monkeypatch.chdir(start)
    assert texts(path) == ["2"]


def test_a_book_with_no_repository_is_found_from_within(tmp_path, monkeypatch):
    (tmp_path / "ch").mkdir()
    (tmp_path / "myst.yml").write_text("math: {n: '2'}")
    (tmp_path / "ch" / "a.md").write_text(r"$\n$")
    monkeypatch.chdir(tmp_path / "ch")
    assert texts("a.md") == ["2"]


def test_an_included_page_is_read_once_with_its_parents_macros(project):
    project("_part.qmd", r"$\n$")
    project("a.qmd", "$\\def\\n{2}$\n{{< include _part.qmd >}}")
    assert texts(".") == ["2"]


def test_built_pages_and_environments_are_left_out_of_a_folder(project):
    project("a.html", "$1$")
    project("b.html", '<meta name="generator" content="pandoc"> $2$')
    project("env/pyvenv.cfg", "")
    project("env/c.md", "$3$")
    assert (texts("."), texts("b.html")) == (["1"], ["2"])


def test_what_cannot_be_read_is_an_error(project, monkeypatch):
    project("a.py", '"""$x$')
    project("shut/b.md", "")
    Path("c.md").symlink_to("gone.md")
    scandir = os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: scandir("gone" if "shut" in str(path) else path))
    problems = [each for document in documents_at([Path()], None, Cache(None)) for each in document.problems]
    assert [each.fatal for each in problems] == [True] * 3


def test_a_folder_with_nothing_to_read_is_reported(project):
    project("a.docx", "")
    (document,) = documents_at([Path()], None, Cache(None))
    assert "no file" in document.problems[0].message


def test_an_unknown_macro_is_reported_once(project):
    project("a.md", "\n$\\own = \\alpha \\boxplus \\own$")
    project("b.md", r"$\own$")
    (problem,) = unknown_macros(documents_at([Path()], None, Cache(None)))
    assert (problem.path, problem.line) == ("a.md", 2)
    assert r"\own is used 3 times" in problem.message and "macros.own" in problem.message


def test_a_formula_outside_any_document_gets_the_macros_of_the_settings(project):
    project("m.tex", TEX + r"\def\loop{\loop}")
    project("lemmata.toml", "macro-files = ['m.tex']")
    assert expand(r"\sq x", macros_near()).text.strip() == "x^2"
    with pytest.raises(MacroError):
        expand(r"\loop", macros_near())


def test_unsaved_text_is_read_in_place_of_an_included_file(project):

    main, part = Path(project("a.tex", r"\input{b}")), Path(project("b.tex", "$1$"))
    document = load(main, settings_for(main), Cache(None), unsaved={part.resolve(): "$2$"})
    assert [each.formula.text for each in document.placed] == ["2"]


def test_a_macro_file_that_is_not_yaml_is_named(project):
    project("lemmata.toml", 'macro-files = ["m.yml"]')
    project("m.yml", "macros: [")
    with pytest.raises(DocumentError, match=r"m\.yml.*not YAML"):
        macros_near()
