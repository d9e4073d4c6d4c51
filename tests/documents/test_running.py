import json
import re
from concurrent.futures import Executor, Future

import pytest

import lemmata
from lemmata.cli import main
from lemmata.documents import passages
from lemmata.documents.output import render

PAGE = "Let $X \\sim N(m, s^2)$. Then\n$$E[X^2] = m^2 - s^2$$\nand $$E[X] = m$$ and $$E[X] + c = d$$\n"


class Broken(Executor):
    def submit(self, *arguments):
        future = Future()
        future.set_exception(RuntimeError("no worker"))
        return future


def test_full_output_has_the_caret_the_example_the_givens_and_the_repair(run):
    lines = render(run(text=PAGE, name="a.md")).splitlines()
    assert lines[:3] == [
        "a.md:2:10: refuted: the two sides differ",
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
    annotation, _ = render(report, "github").splitlines()
    assert annotation.startswith("::error file=a%2Cb%3A%0A%3A%3Aerror%3A%3A<s>.md,line=1,col=11,")


def test_the_page_sets_formulas_and_fetches_nothing(run):
    page = render(run(text=PAGE), "html")
    assert page.count('<details class="refuted">') == page.count('<details class="proved">') == 1
    assert "<math" in page and not re.search("src=|href=|<script", page)


def test_the_page_lines_up_the_rows_of_a_chain(run):
    page = render(run(text=r"$$q &= a + a \tag*{\text{sum}} \\* &= 2a$$"), "html")
    assert '<mtable class="aligned"' in page and "<code>q" not in page


@pytest.mark.parametrize("is_terminal, no_color", [(True, ""), (True, "1"), (False, "")])
def test_only_a_terminal_that_wants_colour_gets_it(run, monkeypatch, is_terminal, no_color):
    monkeypatch.setattr("lemmata.terminal._is_terminal", lambda stream: is_terminal)
    monkeypatch.setenv("NO_COLOR", no_color)
    report = run(text=PAGE)
    assert ("\x1b[1;31mrefuted" in render(report, coloured=True)) == (is_terminal and not no_color)
    assert "\x1b" not in render(report) + render(report, "github", coloured=True)


def test_a_repair_names_its_part_without_braces(run):
    (slip,) = run(text=r"$$l(t) = n \log t - c t$$ $$l''(t) = -\frac{n}{t}$$").refuted
    assert slip.repair == "square it: t, on the right"


def test_a_second_run_is_answered_by_the_cache(run, project, tmp_path):
    project("a.md", PAGE)
    first = run("a.md", cache=tmp_path / "cache")
    assert run("a.md", cache=tmp_path / "cache", executor=Broken()) == first
    project("a.md", PAGE.replace("- s", "+ s"))
    (problem,) = run("a.md", cache=tmp_path / "cache", executor=Broken()).problems
    assert "no worker" in problem.message


def test_a_damaged_cache_is_ignored(run, tmp_path):
    first = run(text=PAGE, cache=tmp_path)
    for entry in tmp_path.glob("*/*"):
        entry.write_text("[{")
    assert run(text=PAGE, cache=tmp_path) == first


def test_givens_and_chains_cross_from_one_passage_to_the_next(run, monkeypatch):
    whole = run(text=PAGE)
    monkeypatch.setattr(passages, "OWN", 1)
    told = []
    assert run(text=PAGE, progress=lambda *state: told.append(state)) == whole
    assert told[-1] == (4, 4)


def test_the_command_line(project, capsys):
    project("bad.md", PAGE)
    project("open.md", PAGE.replace("- s", "+ s"))
    assert main(["check", "--format", "json", "bad.md"]) == 1
    found = [
        (each["path"], each["line"], each["column"], each["status"])
        for each in json.loads(capsys.readouterr().out)
    ]
    assert found[:2] == [("bad.md", 1, 8, "assumed"), ("bad.md", 2, 10, "refuted")]
    assert [main(["check", "open.md", *more]) for more in ([], ["--strict"], ["missing.md"])] == [0, 1, 2]
    assert main(["check", "open.md", "--out", "bad.md"]) == 2
    assert lemmata.check("bad.md").refuted


def test_a_dask_cluster(run):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert run(text=PAGE, executor=client.get_executor()) == run(text=PAGE)
