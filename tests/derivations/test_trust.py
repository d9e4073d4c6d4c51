"""What a proof rests on, measured by watching its replay, against what docs/kernel.md says."""

import ast
import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest
import sympy as sp

import derivations
from derivations.algebra import Context
from derivations.hints import bounds
from derivations.kernel.derivation import take_step
from derivations.laws import Written
from derivations.rules import replay
from derivations.rules.theorems.integration import total_mass
from derivations.tactics import find_proof
from derivations.terms import Formula, IntegralOver, Model, symbols
from lemmata.reading import read_claim

ROOT = Path(derivations.__file__).parent
ALWAYS = ("terms/", "algebra/", "definedness/", "kernel/", "hints/")


def files_run(derivation):
    seen = set()
    sys.setprofile(lambda frame, *_: seen.add(frame.f_code.co_filename))
    try:
        replay(derivation)
    finally:
        sys.setprofile(None)
    own = (Path(each).relative_to(ROOT).as_posix() for each in seen if Path(each).is_relative_to(ROOT))
    return {each.removesuffix(".py").removesuffix("/__init__") for each in own if not each.startswith(ALWAYS)}


@pytest.mark.parametrize(
    ("claim", "given", "further"),
    [
        (r"\sum_{k=1}^n k = \frac{n(n+1)}{2}", [], ""),
        (r"\frac{a}{b} + \frac{b}{a} \ge 2", ["a > 0", "b > 0"], ""),
        (r"\frac{d}{dx} x e^x = (1 + x) e^x", [], "rules/calculus theories/derivatives"),
        (
            r"\mathrm{Var}(X + c) = \mathrm{Var}(X)",
            [],
            "rules/moments rules/expectations theories/dependence theories/lawless",
        ),
    ],
)
def test_a_replay_runs_only_the_kernel_and_what_its_rules_use(claim, given, further):
    reading = read_claim(claim, given)
    assert files_run(find_proof(reading.claims[0], reading.model)) == set(further.split())


def test_the_stated_parts_import_only_downwards_and_are_all_that_a_rule_can_reach():
    page = (ROOT.parent / "docs/kernel.md").read_text("utf-8")
    parts = re.findall(r"^\| `(\w+)/` \|", page, re.MULTILINE)
    for at, part in enumerate(parts):
        names = {name for path in (ROOT / part).rglob("*.py") for name in imports_of(path, ())}
        reached = {name.split(".")[1] for name in names if name.startswith("derivations.")}
        assert reached <= {*parts[at:], "hints"}, part
    lines = sum(len(path.read_text("utf-8").splitlines()) for path in (ROOT / "kernel").glob("*.py"))
    assert parts[0] == "rules"
    assert lines == pytest.approx(int(re.search(r"about (\d+) lines", page)[1]), rel=0.2)


def imports_of(path, modules):
    """The modules of this package that a file runs, at its top or in a function. Annotations do not count."""
    tree = ast.parse(path.read_text("utf-8"))
    tree.body = [node for node in tree.body if not isinstance(node, ast.If)]
    for node in (each for each in ast.walk(tree) if isinstance(each, ast.ImportFrom)):
        shows_itself = node.col_offset and node.module == "derivations.typeset"  # as in a notebook
        for alias in () if shows_itself else node.names:
            yield f"{node.module}.{alias.name}" if f"{node.module}.{alias.name}" in modules else node.module


def test_no_imports_run_in_a_circle():
    names = {
        ".".join(each.relative_to(ROOT.parent).with_suffix("").parts): each for each in ROOT.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__"): path for name, path in names.items()}
    graph = {name: set(imports_of(path, modules)) - {name} for name, path in modules.items()}
    TopologicalSorter(graph).prepare()
    graph["derivations.algebra.normal"].add("derivations.theories.lawless")
    with pytest.raises(CycleError):
        TopologicalSorter(graph).prepare()


def test_a_false_hint_is_not_believed(monkeypatch):
    x, y = symbols("x y")
    context = Context.of(Model.of(x > y))
    bound = context.form(x - y)
    monkeypatch.setattr(bounds, "parts_of", lambda goal, signs: ((goal / bound, bound),))
    assert context.holds(x > y) and not context.holds(y > x) and not context.holds(x > 2 * y)


def test_a_written_formula_is_not_taken_for_a_density():
    x, _ = symbols("x y")
    area, witness = IntegralOver(sp.S(5), x, 0, 1), (Written(Formula(5, x), 0, 1), sp.S.One)
    assert take_step(total_mass, area, area, witness, Context.of(Model())) is None
