import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = ["lemmata", "reports", "numeric", "derivations"]
TRUSTED = ["derivations.terms", "derivations.laws", "derivations.algebra", "derivations.rules"]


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


@pytest.mark.parametrize("package", TRUSTED)
def test_the_trusted_core_does_not_import_the_search(package):
    assert offenders(package.replace(".", "/"), ["derivations.tactics", "derivations.results"]) == []


def test_the_judge_shares_no_code_with_the_prover():
    prover = ["derivations.algebra", "derivations.rules", "derivations.tactics"]
    experiments = {path.name for path in (ROOT / "numeric/evidence/experiments").glob("*.py")}
    assert [each for each in offenders("numeric/evidence", prover) if each[0] not in experiments] == []


def test_the_check_can_fail():
    assert offenders("derivations/tactics", ["derivations.rules"])
