import re

import pytest
from bs4 import BeautifulSoup

from lemmata.documents import Finding, Report
from lemmata.documents.output import render
from lemmata.documents.output.typesetting import typeset
from lemmata.documents.output.wording import label

PAGE = "Let $X \\sim N(m, s^2)$. Then\n$$E[X^2] = m^2 - s^2$$\nand $$E[X] = m$$ and $$E[X] + c = d$$\n"


def test_full_output_has_the_caret_the_example_the_givens_and_the_repair(run):
    report = run(text=PAGE, name="a.md")
    lines = render(report).splitlines()
    assert lines[:3] == [
        "a.md:2:10: refuted: the two sides differ" + label(*report.refuted),
        " 2 | $$E[X^2] = m^2 - s^2$$",
        "   |          ^",
    ]
    assert [line.split()[1] for line in lines[3:7]] == ["at:", "left:", "right:", "given:"]
    assert r"   = given: X ~ N(m, s^2)  (line 1)" in lines
    assert any("repair: change the sign" in line for line in lines)
    assert lines[-1].endswith("1 not checked (1 undecided, 0 unreadable).")


def test_a_documents_text_stays_text(run):
    page = (
        "$$(a+b)^2 = a^2 - 2ab + b^2$$ \x1b[2J <script>x</script>\n$$y = \\text{<img src=x>} <b>$$"
        " $$<i> = \\zz{<u>}$$"
    )
    report = run(text=page, name="a,b:\n::error::<s>.md")
    assert not re.search("<(script|img|i|u|s)[ >]", render(report, "html"))
    assert "\x1b" not in render(report, "full")
    _, annotation, _ = render(report, "github").splitlines()  # the first is about the unknown macro
    assert annotation.startswith("::error file=a%2Cb%3A%0A%3A%3Aerror%3A%3A<s>.md,line=1,col=11,")


def test_the_page_sets_formulas_and_fetches_nothing(run):
    page = render(run(text=PAGE), "html")
    assert page.count('<details class="refuted">') == page.count('<details class="proved">') == 1
    assert "<math" in page and not re.search("src=|href=|<script", page)


@pytest.mark.parametrize("is_terminal, no_color", [(True, ""), (True, "1"), (False, "")])
def test_only_a_terminal_that_wants_colour_gets_it(run, monkeypatch, is_terminal, no_color):
    monkeypatch.setattr("lemmata.terminal._is_terminal", lambda stream: is_terminal)
    monkeypatch.setenv("NO_COLOR", no_color)
    report = run(text=PAGE)
    assert ("\x1b[1;31mrefuted" in render(report, coloured=True)) == (is_terminal and not no_color)
    assert "\x1b" not in render(report) + render(report, "github", coloured=True)


def test_an_annotation_has_forward_slashes_on_windows(monkeypatch):
    report = Report([Finding("book\\a.md", 1, 2, "refuted", "no")])
    with monkeypatch.context() as patch:
        patch.setattr("os.sep", "\\")
        text = render(report, "github")
    assert text.startswith("::error file=book/a.md,")


def parsed(markup):
    return BeautifulSoup(markup, "html.parser")


@pytest.mark.parametrize(
    "tex, selector, text",
    [
        (r"\sqrt[3]{8}", "mroot", "83"),
        (r"\begin{vmatrix}a&b\\c&d\end{vmatrix}", "math", "|abcd|"),
        (r"\mathbf{A^{-1}}", "msup", "𝐀−𝟏"),
        (r"{n \choose k}", "mfrac", "nk"),
        (r"q &= a \tag*{\text{sum}} \\* &= b \label{x}", "mtr + mtr", "=b"),
        (r"\begin{eqnarray*} a &=& b \\ &=& c \nonumber \end{eqnarray*}", "math", "a=b=c"),
        (r"\begin{align} a &= b \end{align}", "math", "a=b"),
        (r"\sum_{\substack{i\\j}} \mbox{<b>}", "math", "∑ij<b>"),
        ("a % a comment", "math", "a"),
        (r"\unknown{<b>} = 1", "code", r"\unknown{<b>} = 1"),
        ("{" * 4000 + "x" + "}" * 4000, "code", "{" * 4000 + "x" + "}" * 4000),
    ],
    ids=lambda each: each[:20],
)
def test_a_formula_is_set_as_written_or_shown_as_its_source(tex, selector, text):
    assert parsed(typeset(tex)).select_one(selector).text == text


@pytest.mark.parametrize("sign", ["=", r"\overset{(a)}{=}", r"\overset{(a)}=", r"\\ &="])
def test_the_refuted_come_first_and_only_the_failing_link_is_marked(run, sign):
    text = f"$$x + x = 2x$$ $$(a+b)^2 = (a+b)(a+b) {sign} a^2 - 2ab + b^2$$"
    first, second = parsed(render(run(text=text), "html")).select("details")
    assert (first["class"], second["class"]) == (["refuted"], ["proved"])
    (mark,) = first.select("summary math .wrong")
    assert mark.text == "=" and "".join(mark.find_all_next(string=True)).startswith("=")
    assert "=" in "".join(each for each in mark.find_all_previous(string=True) if first in each.parents)
    assert not second.select(".wrong")


def test_a_missing_input_is_annotated(run, tmp_path):
    (tmp_path / "main.tex").write_text("Notes\n\\input{lost}\n")
    first = render(run(tmp_path / "main.tex"), "github").splitlines()[0]
    assert first.startswith("::warning file=") and "line=2" in first and "lost" in first
