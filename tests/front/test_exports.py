"""Each exported module against our own function, on values that it accepts and some that it must refuse."""

import ast
import json
import math
import shutil
import subprocess
from functools import cache

import numpy as np
import pytest
import sympy as sp

from derivations import laws
from derivations.tactics import solve
from derivations.terms import Column, Family, MaxOver, SumOver, symbols, vector
from lemmata.cli import main
from lemmata.functions import specification
from lemmata.stating import read
from numeric import CompileError
from numeric.codegen.compile import compiled
from numeric.codegen.module import Function
from numeric.exports import export
from numeric.laws import formulas
from numeric.runtime.loops import early

IID = r"x_1,\dots,x_N \overset{iid}{\sim} "
MLE = r"\arg\max_{%s} p(x_1,\dots,x_N)"
COV = [[2.0, 0.5], [0.5, 1.0]]
DESIGN, COLLINEAR = [[1, 0.5], [1, 2], [1, 4]], [[0.1, 0.3], [0.2, 0.6], [0.7, 2.1]]
i, j, a, N, K = symbols("i j a N K")
x, w, v = Family("x"), Family("w"), vector("v", K)


def derived(query, *givens):
    reading = read(query, givens, is_query=True)
    derivation = solve(reading.term, reading.model)
    return specification(derivation.model.unfold(derivation.result), derivation)


def of_law(family, kind):
    return formulas.specification("f", family, kind)


def written(value, *args):
    return Function("f", args, value, 'A "formula" \\ with\nlines.')


# By name: how to make the function, the keywords of calls that it accepts, and of those that it refuses.
CASES = {
    "variance of t": (
        lambda: derived(r"\mathrm{Var}(X)", r"X \sim t_\nu"),
        [{"nu": [3, 4]}],
        [{"nu": [3, 1.5]}],
    ),
    "mass": (
        lambda: derived("P(X = k)", r"X \sim \mathrm{Bin}(n, p)"),
        [{"k": [-1, 0, 1.5, 1000, 2001], "n": 2000, "p": 0.5}, {"k": [0, 1], "n": 3, "p": 0}],
        [{"k": 1, "n": 2.5, "p": 0.5}],
    ),
    "marginal": (
        lambda: derived("p(k)", r"\gamma \sim Beta(\alpha, \beta)", r"k \mid \gamma \sim Bin(n, \gamma)"),
        [{"k": 300, "n": 700, "alpha": 200, "beta": 250}],
        [{"k": 1, "n": 2, "alpha": -1, "beta": 1}],
    ),
    "posterior": (
        lambda: derived(
            r"p(\lambda \mid x_1,\dots,x_N)",
            r"\lambda \sim Gamma(a, b)",
            r"x_1,\dots,x_N \mid \lambda \overset{iid}{\sim} Poisson(\lambda)",
        ),
        [{"a": 2, "b": 0.5, "x": [1, 0, 4], "lambda_": 1.5}],
        [{"a": 2, "b": 0.5, "x": [1, 0.5], "lambda_": 1.5}],
    ),
    "variance of a shifted sample": (
        lambda: derived(MLE % "v", IID + "N(m, v)"),
        [{"x": [1e9 + 1, 1e9 + 2, 1e9 + 6], "m": 1e9}],
        [],
    ),
    "largest": (lambda: derived(MLE % "b", IID + "U(0, b)"), [{"x": [1, 3, 2]}], [{"x": [1, -3]}]),
    "tail": (lambda: derived("P(X > c)", r"X \sim N(0, 1)"), [{"c": [-2, 30]}], []),
    "least squares": (
        lambda: derived(
            r"\arg\min_w \|y - X w\|^2",
            r"X \in \mathbb{R}^{n \times d}",
            r"y \in \mathbb{R}^n",
            r"w \in \mathbb{R}^d",
        ),
        [{"X": DESIGN, "y": [1, 2, 2]}],
        [{"X": COLLINEAR, "y": [1, 2, 2]}, {"X": DESIGN, "y": [1, 2]}],
    ),
    "shares": (
        lambda: derived(r"\arg\max_{\pi} p(m)", r"\pi \in \mathbb{R}^K", r"m \sim \mathrm{Mult}(n, \pi)"),
        [{"m": [1, 3], "n": 4}],
        [{"m": [1, 3], "n": 5}],
    ),
    "normal vector": (
        lambda: of_law(laws.MultivariateNormal, "logpdf"),
        [{"x": [40, 1], "mean": [0, 2], "cov": COV}],
        [{"x": [0, 0], "mean": [0, 0], "cov": each} for each in ([[1, 2], [2, 1]], [[2, 0], [1, 2]])],
    ),
    "simplex": (
        lambda: of_law(laws.Dirichlet, "pdf"),
        [{"x": point, "alpha": [200, 1, 400]} for point in ([0.3, 0, 0.7], [0.5, 0.5, 0.5])],
        [{"x": [0.5, 0.5], "alpha": [1, 0]}],
    ),
    "branches": (
        lambda: of_law(laws.GeneralizedPareto, "logpdf"),
        [{"x": [-1, 1, 9], "location": 0, "scale": 2, "shape": each} for each in (-0.5, 0)],
        [],
    ),
    "incomplete gamma": (lambda: of_law(laws.Poisson, "cdf"), [{"x": [-1, 2.5, 400], "rate": 390}], []),
    "triangle": (
        lambda: written(SumOver(SumOver(x[i] * w[j] ** a / i, j, 1, i), i, 1, N), x, w, a),
        [{"x": [1, 2, 3], "w": [4, 5, 6], "a": 2}],
        [],
    ),
    "softmax": (
        lambda: written(
            Column(x[i] - sp.log(SumOver(sp.exp(x[j]), j, 1, N)) + MaxOver(x[j], j, 1, N), i, 1, N), x
        ),
        [{"x": [1000, 1001, 990]}],
        [],
    ),
    "scatter": (
        lambda: written(SumOver(a * (y := Family("y", (K, 1)))[i] * y[i].T, i, 1, N) * v, y, v, a),
        [{"y": DESIGN, "v": [1, -2], "a": 3}],
        [{"y": DESIGN, "v": [1, -2, 3], "a": 3}],
    ),
    "blocks": (
        lambda: written(
            sp.Trace(sp.BlockMatrix([[A := sp.MatrixSymbol("A", K, K), v], [v.T, v.T * A**2 * v]]).I), A, v
        ),
        [{"A": COV, "v": [1, -2]}],
        [],
    ),
    "softplus": (
        lambda: written((sp.log(1 + sp.exp(a)), 1 - sp.exp(-a), a * sp.log(a**2)), a),
        [{"a": [800, 1e-20, 0]}],
        [],
    ),
}


@pytest.fixture(autouse=True)
def uncompiled(monkeypatch):
    monkeypatch.setattr(early, "CALLS", 10**9)


@cache
def function(name):
    return CASES[name][0]()


@cache
def ours(name):
    return compiled(function(name))


def loaded(specified, target):
    if target != "numpy":
        library = pytest.importorskip(target)
        if target == "jax":
            library.config.update("jax_enable_x64", True)
    source = export(specified, target)
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    packages = {(getattr(node, "module", None) or node.names[0].name).partition(".")[0] for node in imports}
    assert packages <= {"math", "numpy", "scipy", target}
    exec(source, module := {})
    return module["f"]


def close(expected):
    return pytest.approx(np.array(expected), rel=1e-9, abs=0)


@pytest.mark.parametrize("target", ["numpy", "jax", "torch"])
@pytest.mark.parametrize("name", CASES)
def test_a_python_export_does_as_ours_does(name, target):
    f, (_, accepted, refused) = loaded(function(name), target), CASES[name]
    for keywords in accepted:
        assert np.asarray(f(**keywords)) == close(ours(name)(**keywords))
    for keywords in refused:
        for each in (f, ours(name)):
            with pytest.raises(ValueError, match=r"must|only if"):
                each(**keywords)


def in_r(value):
    numbers = f"c({', '.join(map(repr, np.ravel(value).tolist()))})"
    return f"matrix({numbers}, {len(value)}, byrow = TRUE)" if np.ndim(value) == 2 else numbers


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_an_r_export_does_as_ours_does(tmp_path):
    script, expected = [], []
    for name, (_, accepted, refused) in CASES.items():
        script += ["rm(list = ls(all.names = TRUE))", export(function(name), "r")]
        for keywords in (*accepted, *refused):
            call = f"f({', '.join(f'{key} = {in_r(value)}' for key, value in keywords.items())})"
            script.append(f'cat(tryCatch(sprintf("%.17g", unlist({call})), error = conditionMessage), "\\n")')
            expected.append((name, np.ravel(ours(name)(**keywords)) if keywords in accepted else None))
    (path := tmp_path / "exports.R").write_text("\n".join(script), "utf-8")
    lines = subprocess.run(["Rscript", path], capture_output=True, encoding="utf-8", check=True).stdout
    for line, (name, values) in zip(lines.splitlines(), expected, strict=True):
        if values is None:
            assert "must" in line or "only if" in line, name
        else:
            assert list(map(float, line.split())) == close(values), name


def test_arguments_broadcast_in_front_of_a_sample():
    keywords = {"x": [[[1, 2, 3]], [[0, 1, 5]]], "w": [4, 5, 6], "a": [1, 2, 3]}
    assert loaded(function("triangle"), "numpy")(**keywords) == close(ours("triangle")(**keywords))


def test_jax_differentiates_past_a_branch_that_is_not_taken():
    f, jax = loaded(of_law(laws.Weibull, "pdf"), "jax"), pytest.importorskip("jax")
    slope = jax.grad(lambda scale: f(np.array([-1.0, 1.0]), 1.5, scale).sum())
    assert slope(1.0) == jax.jit(slope)(1.0) == pytest.approx(0, abs=1e-15)  # the likeliest scale for 1
    assert slope(2.0) == pytest.approx(1.5 * 0.75 * (0.5**1.5 - 1) * 0.5**1.5 * math.exp(-(0.5**1.5)))
    assert math.isnan(jax.jit(f)(1.0, 2.0, -1.0))
    with pytest.raises(ValueError, match="scale"):
        jax.grad(f, 2)(1.0, 2.0, -1.0)


def test_torch_differentiates_past_a_branch_that_is_not_taken():
    f, torch = loaded(of_law(laws.Gamma, "pdf"), "torch"), pytest.importorskip("torch")
    shape = torch.tensor(2.0, requires_grad=True)
    f([-1.0, 1.0], shape, 1).sum().backward()
    assert float(shape.grad) == pytest.approx((np.euler_gamma - 1) / math.e)


def test_what_a_target_lacks_is_named():
    with pytest.raises(CompileError, match="betainc: PyTorch"):
        export(of_law(laws.Beta, "cdf"), "torch")


@pytest.mark.parametrize("name", ["torch", "special", "sum", "gamma", '"""); import os #'])
def test_a_name_is_only_a_name(name):
    letter = sp.Symbol(name)
    f = loaded(
        Function(
            "f", [letter, x], sp.gamma(letter) * SumOver(SumOver(x[j], j, 1, i), i, 1, N), json.dumps(name)
        ),
        "numpy",
    )
    assert f(3, [1, 2]) == pytest.approx(8)


def test_the_command_prints_a_module(capsys):
    assert main(["derive", "E[X]", "-g", r"X \sim \mathrm{Lomax}(a, s)", "--format", "numpy"]) == 0
    exec(capsys.readouterr().out, module := {})
    assert module["f"](a=3, s=4) == 2
    with pytest.raises(ValueError, match="a > 1"):
        module["f"](a=0.5, s=4)
