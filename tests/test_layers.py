import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = ["lemmata", "reports", "numeric", "derivations"]
FRONT_END = ["syntax", "binding", "diagnosis", "documents"]
TRUSTED = ["terms", "laws", "algebra", "theories", "definedness", "kernel", "rules"]


def imported_by(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


def offenders(folder, forbidden):
    return [(path.name, name) for path, name in imported_by(folder) if name.startswith(tuple(forbidden))]


@pytest.mark.parametrize("level", range(1, len(PACKAGES)))
def test_imports_go_down_the_list(level):
    assert offenders(PACKAGES[level], PACKAGES[:level]) == []


@pytest.mark.parametrize("level", range(len(TRUSTED)))
def test_a_trusted_layer_imports_only_those_below_it(level):
    above = [f"derivations.{each}" for each in (*TRUSTED[level + 1 :], "tactics", "results")]
    found = {name for _, name in offenders(f"derivations/{TRUSTED[level]}", above)}
    excused = {"terms": ("derivations.laws.law.Law",)}.get(TRUSTED[level], ())
    assert {name for name in found if not name.startswith(excused)} == set()


@pytest.mark.parametrize("level", range(len(FRONT_END)))
def test_a_stage_of_reading_imports_no_later_one(level):
    later = [f"lemmata.{each}." for each in (*FRONT_END[level + 1 :], "cli", "server")]
    assert offenders(f"lemmata/{FRONT_END[level]}", later) == []


def test_the_kernel_knows_no_theory_and_no_topic_rests_on_another():
    assert offenders("derivations/kernel", ["derivations.theories"]) == []
    assert offenders("derivations/rules", ["derivations.rules"]) == []


def test_hints_are_asked_for_in_one_place():
    found = (each for layer in TRUSTED for each in offenders(f"derivations/{layer}", ["derivations.hints"]))
    assert [file for file, _ in found] == ["signs.py"]


def test_the_judge_shares_no_code_with_the_prover():
    prover = [f"derivations.{each}" for each in (*TRUSTED[2:], "hints", "tactics")]
    experiments = {path.name for path in (ROOT / "numeric/evidence/experiments").glob("*.py")}
    assert [each for each in offenders("numeric/evidence", prover) if each[0] not in experiments] == []


def test_the_check_can_fail():
    assert offenders("derivations/tactics", ["derivations.rules"])
