"""The layers of the trusted core, as docs/architecture.md describes them."""

import ast
from pathlib import Path

import pytest

import derivations

ROOT = Path(derivations.__file__).parent
LAYERS = ["terms", "laws", "algebra", "rules"]
CHECKER = {"rule", "derivation", "lemmas"}


def imports(path):
    """What a file imports from this package as it loads, which leaves out a notebook's lazy printing."""
    for node in ast.parse(path.read_text("utf-8")).body:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("derivations"):
            yield from (f"{node.module}.{alias.name}".split(".")[1:] for alias in node.names)


@pytest.mark.parametrize("level", range(len(LAYERS)))
def test_a_trusted_layer_imports_only_those_below_it(level):
    used = {parts[0] for path in (ROOT / LAYERS[level]).glob("*.py") for parts in imports(path)}
    assert "terms" in used and used <= set(LAYERS[: level + 1])


def test_no_topic_of_rules_rests_on_another():
    paths = (path for path in (ROOT / "rules").glob("*.py"))
    assert {parts[1] for path in paths for parts in imports(path) if parts[0] == "rules"} == CHECKER
