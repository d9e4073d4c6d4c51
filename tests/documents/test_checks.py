"""Each check finds the fault in its own example, is quiet on the twin, and can be silenced by its code."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from lemmata.documents.checks import CODES, RULES

PAGES = sorted(Path(__file__).with_name("pages").glob("*.md"))


def examples(rule):
    text = import_module(f"lemmata.documents.checks.rules.{rule}").__doc__
    return dict(re.findall(r"(?m)^(Wrong|Right): (.*)$", text))


@pytest.mark.parametrize("rule", RULES)
def test_a_check_tells_its_example_from_the_twin(run, rule):
    code, pages = rule.replace("_", "-"), examples(rule)
    found = run(text=pages["Wrong"], name="a.md").refuted
    assert [each.code for each in found] == [code] and found[0].as_json()["code"] == code
    assert found[0].span
    assert not run(text=pages["Right"], name="a.md").refuted
    silenced = run(text=f"<!-- lemmata: off {code} -->\n\n{pages['Wrong']}", name="a.md")
    assert code not in [each.code for each in silenced]


def test_a_step_is_silenced_by_its_own_code_alone(run):
    page = "<!-- lemmata: ignore {} -->\n$$(a+b)^2 = a^2 - 2ab + b^2$$"
    assert [each.status for each in run(text=page.format("sides-differ"), name="a.md")] == ["ignored"]
    assert [each.status for each in run(text=page.format("unused-index"), name="a.md")] == ["refuted"]


def test_the_manual_has_every_code():
    manual = (Path(__file__).parents[2] / "docs/checking.md").read_text("utf-8")
    assert [each for each in CODES if f"`{each}`" not in manual] == []
    assert [each for each in RULES if examples(each)["Wrong"].replace("|", r"\|") not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda each: each.stem)
def test_a_page_has_the_findings_that_are_marked_in_it(run, page):
    """A line that ends in a comment has a finding of that code or status. No other line is refuted."""
    lines = enumerate(page.read_text("utf-8").splitlines(), 1)
    marked = {(k, found[1]) for k, line in lines if (found := re.search(r"<!-- ([a-z-]+) -->$", line))}
    report = run(page)
    seen = {
        (x.line, "confirmed" if x.status in ("proved", "supported") else x.code or x.status) for x in report
    }
    assert marked - seen == set()
    assert {(each.line, each.code) for each in report.refuted} - marked == set()
    assert not any("internal" in each.message for each in report)
