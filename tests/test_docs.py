"""Every example in the README and the manual runs, and prints what the page shows."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from lemmata.cli import main

ROOT = Path(__file__).parent.parent
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_python(code, namespace, name):
    if not code.lstrip().startswith(">>>"):
        exec(compile(code, name, "exec"), namespace)
        return
    test, report = doctest.DocTestParser().get_doctest(code, namespace, name, name, 0), []
    result = doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
    namespace.update(test.globs)
    assert not result.failed, "".join(report)


def run_console(session, capsys):
    for entry in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, shown = re.match(r"((?:.*\\\n)*.*)\n((?s:.*))", entry).groups()
        program, *words = shlex.split(command.replace("\\\n", " "), comments=True)
        if program == "cat":  # a page gives a file by showing it
            Path(words[0]).write_text(shown, encoding="utf-8")
        elif program == "lemmata":
            target = words[-1] if words[-2:-1] == [">"] else None
            capsys.readouterr()
            status = main(words[:-2] if target else words)
            out, err = capsys.readouterr()
            if target:
                Path(target).write_text(out, encoding="utf-8")
            if shown.strip():
                assert doctest.OutputChecker().check_output(shown, out + err, FLAGS), f"{command}\n{out}{err}"
            else:
                assert status != 2, f"{command}\n{err}"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {"__name__": page.stem}
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if block.type == "fence" and block.info == "python":
            run_python(block.content, namespace, f"{page.name}:{block.map[0] + 1}")
        elif block.type == "fence" and block.info == "console":
            run_console(block.content, capsys)


def test_the_recipe_for_a_notation_works():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    recipe = next(each.content for each in MarkdownIt().parse(page) if "@shorthand(Apply)" in each.content)
    use = r"""
from lemmata.reading import read_claim
from numeric.evidence import judge

for value in (3, 4):
    reading = read_claim(rf"\mathrm{{odds}}(A) = {value}", ["P(A) = 3/4"])
    print(judge(reading.claims[0], reading.model).status)
"""
    # A notation stays registered, so it gets a process of its own.
    done = subprocess.run([sys.executable, "-c", recipe + use], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["supported", "refuted"], done.stderr
