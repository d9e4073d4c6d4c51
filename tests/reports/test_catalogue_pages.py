"""Every entry of the catalogue can be set, in each format, within the margins."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from derivations.results import CATALOGUE
from derivations.typeset.markup import split_prose
from derivations.typeset.vetting import is_known_math
from reports.documents import html_document, tex_document


def test_all_mathematics_is_known_and_every_citation_has_its_line(chapters):
    for chapter in chapters:
        labels = set()
        for entry in chapter.entries:
            lines = [line for block in entry.writeup.blocks if not isinstance(block, str) for line in block]
            prose = [entry.title, entry.statement, entry.writeup.given, *(line.reason for line in lines)]
            prose += [block for block in entry.writeup.blocks if isinstance(block, str)]
            formulas = [part for text in prose for part, is_math in split_prose(text) if is_math]
            formulas += [side for line in lines for side in (line.left, line.right)]
            assert [each for each in formulas if not is_known_math(each)] == [], entry.id
            for line in lines:
                assert set(re.findall(r"\(\d+\.\d+\)", line.reason)) <= labels, entry.id
                labels.add(line.label)


def test_the_page_stands_alone(chapters):
    html = html_document(chapters)
    assert not re.search(r"<script|https?://|@import|\\[a-z]{2}", html)
    assert (
        set(re.findall(r'href="#([^"]+)"', html)) <= set(re.findall(r'id="([^"]+)"', html)) >= set(CATALOGUE)
    )
    for formula in re.findall(r"<math.*?</math>", html):
        ElementTree.fromstring(formula)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_nothing_runs_into_the_margin(chapters, tmp_path):
    (tmp_path / "report.tex").write_text(tex_document(chapters))
    command = ["pdflatex", "-draftmode", "-halt-on-error", "report.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-800:]
    assert re.findall(r"Overfull \\hbox.*", run.stdout) == []


def test_every_result_but_a_slip_has_a_headline(chapters):
    entries = [entry for chapter in chapters for entry in chapter.entries]
    assert [
        each.id for each in entries if not each.writeup.conclusions and not each.writeup.counterexamples
    ] == []
    for each in entries:
        assert len(CATALOGUE[each.id].headline) in (0, len(each.writeup.conclusions)), each.id
