"""What the judge reports, what it refuses to say, and what it does not depend on."""

import ast
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from graphlib import TopologicalSorter
from pathlib import Path

import mpmath
import pytest
import sympy as sp

import numeric.evidence
from derivations import terms as t
from lemmata.reading import read_claim
from numeric.evidence import Effort, judge

CAUCHY = r"X \sim \mathrm{Cauchy}(0,1)"
SAMPLE = [r"x_1,\dots,x_N \overset{iid}{\sim} N(\mu,\sigma^2)", r"\bar x = \frac1N\sum_{i=1}^N x_i"]
SPREAD = r"E[\frac1N\sum_{i=1}^N (x_i-\bar x)^2]"


def verdict(claim, *givens, **options):
    reading = read_claim(claim, givens)
    return judge(reading.claims[0], reading.model, **options)


def test_the_simplest_counterexample_comes_with_both_values():
    example = verdict(SPREAD + r" = \sigma^2", *SAMPLE).counterexample
    assert (example.point[t.symbol("N")], example.point[t.symbol("sigma")]) == (2, 1)
    assert (example.lhs, example.rhs) == (sp.Rational(1, 2), 1)


def test_a_tiny_gap_is_shown_with_enough_digits():
    example = verdict(r"e^x e^y = e^{x+y} + 10^{-20}").counterexample
    assert float(example.rhs - example.lhs) == pytest.approx(1e-20)


def test_support_says_what_was_tried():
    evidence = verdict(SPREAD + r" = \frac{N-1}{N}\sigma^2", *SAMPLE)
    assert evidence.status == "supported" and not evidence.vetoes_proof
    assert evidence.points >= 6 and evidence.digits >= 25 and evidence.resolution is None
    assert {1, 2, 3, 7} <= set(evidence.sizes["N"])


def test_a_simulation_alone_refutes_a_law_but_does_not_support_it():
    sample = r"X_1,\dots,X_{10} \overset{iid}{\sim} \mathrm{Exp}(\lambda)"
    evidence = verdict(r"\sum_{i=1}^{10} X_i \sim \mathrm{Gamma}(10,\lambda)", sample)
    assert evidence.status == "undecided" and 0.001 < evidence.resolution < 0.02
    assert verdict(r"\sum_{i=1}^{10} X_i \sim \mathrm{Gamma}(9.7,\lambda)", sample).status == "refuted"


@pytest.mark.parametrize("effort", Effort)
@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        ("E[X] = 0", [CAUCHY]),
        (r"\lim_{x\to\infty} \sin(\pi x) = 0", []),
        (r"\lim_{x\to 0} \sin(\pi/x) = 0", []),
        ("E[X] - E[X] = 0", [CAUCHY]),
        ("E[aX] = 0", [CAUCHY]),
        (r"E[X\cos X] = 0", [CAUCHY]),
        ("E[XY] = 0", [CAUCHY, r"Y \sim N(0,1)"]),
        ("E[Y] = 0", [CAUCHY, r"Y \mid X \sim N(0,1+X^2)"]),
        ("E[1/X] = 0", [r"X \sim N(0,1)"]),
        (r"E[(-2)^X/X] = -\log 2", [r"X \sim \mathrm{Geom}(1/2)"]),
    ],
)
def test_a_mean_that_does_not_exist_vetoes_a_proof(claim, givens, effort):
    evidence = verdict(claim, *givens, effort=effort)
    assert (evidence.status, evidence.obstacle, evidence.vetoes_proof) == ("undecided", "undefined", True)


@pytest.mark.parametrize("claim", ["I(X;Y) > 0", r"H(X \mid Y) < H(X)"])
def test_a_strict_inequality_that_independence_breaks_is_not_supported(claim):
    assert verdict(claim).status != "supported"


@pytest.mark.parametrize("claim", [r"\tanh(e^{e^{e^x}}) < 1", r"1 - e^{-e^{e^{2x}}} < 1"])
def test_saturation_is_not_taken_for_equality(claim):
    assert verdict(claim).status != "refuted"


@pytest.mark.parametrize("givens", [["x > 1", "x < 0"], [r"x \in \mathbb{N}", "0 < x < 1"], ["x^2 < 0"]])
def test_givens_that_nothing_satisfies_veto_a_proof(givens):
    evidence = verdict("x = x", *givens, effort=Effort.QUICK)
    assert (evidence.status, evidence.obstacle, evidence.vetoes_proof) == ("undecided", "unsatisfiable", True)


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        ("9^{9^{9^9}} = 1", []),
        (r"\lim_{n\to\infty} \frac{1}{\log\log n} = 0", []),
        (r"x^2 - 2\sqrt{2} x + 2 > 0", []),
        (r"\sum_{k=1}^n \frac{2 + (-1)^k}{k} \le 100", []),
        (r"\lim_{T\to 0} T\log\sum_{k=1}^K e^{z_k/T} = z_1", []),
        (r"\lim_{x\to\infty} \frac{\log x}{x^{0.001}} = \infty", []),
        (r"\max_x (e^{-x^2} + 2e^{-100(x-50)^2}) = 1", []),
        (r"E[X/(X+Y)] = 1/2 + 10^{-20}", [r"X \sim \mathrm{Exp}(1)", r"Y \sim \mathrm{Exp}(1)"]),
        (r"H(aX) = H(X)", [r"a \ne 0"]),
        (r"Q(-x) = 1 - Q(x)", []),
        (r"h(t) = \lambda", [r"T \sim \mathrm{Exp}(\lambda)"]),
        (r"X^T X = \sum_{i=1}^n x_i x_i^T", [r"X \in \mathbb{R}^{n \times d}"]),
        ("y' = 3x^2", ["y = x^3"]),
        (r"e_i^T A e_j = A_{ij}", [r"A \in \mathbb{R}^{n \times n}"]),
        (r"E[T^2] = \sigma^2", [r"X_1, \dots, X_n \overset{iid}{\sim} N(\mu, \sigma^2)"]),
        (r"\int_{-\infty}^\infty x^2 \delta(x - a) dx = a^2", []),
        ("f''(x) = f(x)", ["f'(x) = f(x)"]),
    ],
)
def test_what_is_out_of_reach_is_undecided_and_vetoes_nothing(claim, givens):
    evidence = verdict(claim, *givens)
    assert (evidence.status, evidence.obstacle, evidence.vetoes_proof) == ("undecided", "unevaluable", False)


def test_an_equation_for_a_function_is_not_taken_to_hold_at_one_place_only():
    x = t.symbol("x")
    f = t.Call("f", x)
    model = t.Model.of(sp.Eq(t.Deriv(f, x), f, evaluate=False))
    assert judge(t.Claim(t.Deriv(t.Deriv(f, x), x), "=", f), model).status == "undecided"


def test_a_second_peak_far_from_the_first_is_found():
    claim = r"\int_{-\infty}^\infty (e^x-1)^2 N(x;0,s^2)\,dx = e^{2s^2}-2e^{s^2/2}+1"
    assert verdict(claim, "s > 0").status == "supported"


def test_shapes_that_cannot_match_refute():
    m, n = t.symbols("m n")
    evidence = judge(t.Claim(sp.Identity(m), "=", sp.Identity(n)))
    assert evidence.status == "refuted" and "3 × 3" in evidence.counterexample.note


def test_a_deadline_that_has_passed_gives_no_verdict():
    assert verdict("x + y = y + x", deadline=time.monotonic() - 1).status == "undecided"


def test_threads_get_the_same_evidence():
    reading = read_claim(r"E[e^{tX}] = e^{\lambda(e^t-1)}", [r"X \sim \mathrm{Poisson}(\lambda)"])
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: judge(reading.claims[0], reading.model), range(3)))
    assert found[0].status == "supported" and found[0] == found[1] == found[2]


def test_another_process_agrees_and_loads_no_array_library():
    script = (
        "import sys; from lemmata.reading import read_claim; from numeric.evidence import judge;"
        r"r = read_claim(r'\mathrm{Cov}(X,Y+Z) = \mathrm{Cov}(X,Y)', [r'X \perp Z \mid Y']);"
        "print(judge(r.claims[0], r.model), {'numpy', 'scipy', 'numba'} & set(sys.modules))"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    (output,) = outputs
    assert b"refuted" in output and output.strip().endswith(b"set()")


ROOT = Path(numeric.evidence.__file__).parent
SOURCES = [path for path in ROOT.rglob("*.py") if path.parent.name != "experiments"]
LAYERS = ["values", "integration", "points", "evaluation", "search", "asymptotics"]


def test_imports_go_down_the_folders_and_never_in_a_circle():
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in SOURCES}
    needs = {name: set() for name in modules}
    for name, path in modules.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                source = node.module.removeprefix("numeric.evidence.")
                needs[name] |= {source, *(f"{source}.{alias.name}" for alias in node.names)} & set(modules)
    TopologicalSorter(needs).prepare()
    level = {name: LAYERS.index(name.split(".")[0]) for name in modules if "." in name}
    assert [(a, b) for a in level for b in needs[a] if level.get(b, 0) > level[a]] == []


def test_the_judge_shares_no_code_with_the_prover():
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                names = [f"{node.module}.{alias.name}" for alias in node.names]
                ours = [name for name in names if name.startswith("derivations")]
                assert all(name.startswith(("derivations.terms", "derivations.laws")) for name in ours), path
            if isinstance(node, ast.Attribute):
                assert node.attr not in ("simplify", "integrate", "diff", "doit", "evalf", "subs"), path


def test_a_small_made_up_law_is_given_in_full():
    example = verdict("E[X^2] = E[X]^2").counterexample
    rows = [tuple(map(sp.Rational, row)) for row in re.findall(r"(\S+) with chance ([^,]+)", example.note)]
    assert sum(chance for _, chance in rows) == 1
    assert sum(value**2 * chance for value, chance in rows) == example.lhs


def test_an_order_statistic_outside_the_sample_has_no_law():
    evidence = verdict(
        r"X_{(0)} \sim U(0,1)", r"X_1,\dots,X_n \overset{iid}{\sim} U(0,1)", effort=Effort.QUICK
    )
    assert evidence.obstacle == "undefined"


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        ("E[Y^2] = 1", [r"X \overset{d}{=} Y", r"X \sim N(0, 1)"]),
        ("E[X^3] = 0", [r"X \overset{d}{=} Y", "Y = -X"]),
        ("E[XU] = E[X] E[U]", [r"X, Y \text{ iid}", r"U, V \text{ iid}"]),
        (r"E[|X|] < \infty", [r"E[X^2] < \infty"]),
        (r"p(x) \le 1", []),
        ("E[X_1 X_2] = E[X_1]^2", [r"X_i \overset{d}{=} X_1"]),
    ],
)
def test_laws_that_cannot_be_made_up_in_full_generality_decide_nothing(claim, givens):
    reading = read_claim(claim, givens)
    assert judge(reading.claims[0], reading.model).status == "undecided"


def test_an_exponential_bound_is_not_supported_by_simulation():
    reading = read_claim(r"P(\|x\| \ge \sqrt d + t) \le e^{-t^2}", [r"x \sim N(0, I_d)", "t > 0"])
    assert judge(reading.claims[0], reading.model).status != "supported"


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        (r"E[X^2] < \infty", [r"E[|X|] < \infty"]),
        (r"\lim_{t \to \infty} t P(X > t) = 0", []),
        (r"f(x) \le 1", [r"\int_{-\infty}^\infty f(x) dx = 1", r"f(x) \ge 0"]),
    ],
)
def test_a_made_up_density_or_function_is_written_out(claim, givens):
    (formula,) = verdict(claim, *givens).counterexample.formulas.values()
    (x,) = formula.free_symbols
    assert mpmath.quad(
        sp.lambdify(x, formula, "mpmath"), [-mpmath.inf, -1, 0, 1, mpmath.inf]
    ) == pytest.approx(1, abs=1e-3)
