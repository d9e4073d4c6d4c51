"""Macros and laws from the settings, and text whose backslashes were lost on the way."""

import json

import pytest

import lemmata
from lemmata.cli import main

SETTINGS = r"""
given = ['\mathrm{Pow}(x \mid a, b) = a x^{a-1}/b^a, \quad 0 < x < b', 'a = 5']
macros = { Ex = '\mathbb{E}\left[#1\right]' }
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "lemmata.toml").write_text(SETTINGS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_verify_and_derive_take_macros_and_laws_from_the_settings(project):
    givens = [r"X \sim \mathrm{Pow}(a, b)", "a, b > 0"]
    assert lemmata.verify(r"\Ex{X} = ab/(a + 1)", givens)
    refuted = lemmata.verify(r"\Ex{X} = 5b/6", givens)  # the settings' other givens are for documents
    assert (refuted.status, refuted.position) == ("refuted", 7)
    assert lemmata.derive(r"\Ex{X}", givens).function()(a=1, b=3) == pytest.approx(1.5)


def test_wrong_settings_are_a_usage_error(project, capsys):
    (project / "lemmata.toml").write_text("macro = 1")
    assert main(["verify", "1 = 1"]) == 2
    assert "unknown setting" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        (r'{"claim": "2 \times 3 = 6"}', "unreadable", r"\times"),
        (r'{"claim": "\frac12 = 0.5"}', "unreadable", r"\frac"),
        (r'{"claim": "\nu = 1"}', "unreadable", r"\nu"),
        (r'{"claim": "|x| = x", "givens": ["x > 0"]}', "unreadable", "givens"),
        (r'{"claim": "2 \\times 3 =\n\tx", "given": "x = 6", "id": 1}', "proved", ""),
    ],
)
def test_a_batch_line_is_never_judged_as_something_else(tmp_path, capsys, line, status, cause):
    (tmp_path / "batch").write_text(line)
    main(["verify", "--batch", str(tmp_path / "batch")])
    record = json.loads(capsys.readouterr().out)
    assert record["status"] == status and cause in record["reason"]
