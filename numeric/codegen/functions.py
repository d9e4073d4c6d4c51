"""How each SymPy function reaches the runtime: by name, through a library, or in terms of others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import sympy as sp
from sympy.codegen import cfunctions
from sympy.core.symbol import Str

from derivations.laws import ChiSquare, FisherF, Normal, StudentT
from derivations.terms import Operator, bottom_up
from derivations.terms.quantiles import Cdf
from numeric.codegen.terms import Erfc, ErfDifference, Expm1, Log1p


class _Counted(Operator):
    """A value, followed by arguments that make it whole if they are whole."""


class _Larger(Operator):
    pass


class _Smaller(Operator):
    pass


class _Gamma(Operator):
    """Γ, as the runtime has it."""


class _Binomial(Operator):
    pass


class _LambertW(Operator):
    pass


class _Scipy(Operator):
    """`_Scipy(Str(name), *args)`: a function of scipy.special that SymPy has under no one name."""


_NATIVE = {
    sp.exp: "exp",
    sp.log: "log",
    sp.sin: "sin",
    sp.cos: "cos",
    sp.tanh: "tanh",
    sp.atan: "atan",
    sp.atan2: "atan2",
    sp.asinh: "asinh",
    sp.erf: "erf",
    sp.erfc: "erfc",
    sp.floor: "floor",
    sp.Mod: "modulo",
    sp.Abs: "abs",
    sp.loggamma: "loggamma",
    Erfc: "erfc",
    Log1p: "log1p",
    Expm1: "expm1",
    cfunctions.log1p: "log1p",
    cfunctions.expm1: "expm1",
    _Counted: "counted",
    _Larger: "maximum",
    _Smaller: "minimum",
    _Gamma: "gamma",
    _Binomial: "binomial",
    _LambertW: "lambertw",
    ErfDifference: "erf_difference",
}
_SCIPY = {
    sp.besselj: "jv",
    sp.bessely: "yv",
    sp.erfinv: "erfinv",
    sp.erfcinv: "erfcinv",
    sp.erfi: "erfi",
    sp.Ei: "expi",
    sp.elliptic_k: "ellipk",
    sp.legendre: "eval_legendre",
    sp.chebyshevt: "eval_chebyt",
    sp.chebyshevu: "eval_chebyu",
    sp.laguerre: "eval_laguerre",
    sp.assoc_laguerre: "eval_genlaguerre",
    sp.gegenbauer: "eval_gegenbauer",
    sp.jacobi: "eval_jacobi",
}
_COMPOSED = (
    "gammainc",
    "gammaincc",
    "betainc",
    "betaincc",
    "zetac",
    "hyp0f1",
    "hyp1f1",
    "hyp2f1",
    "expn",
    "ellipe",
    *("stdtrit", "gammaincinv", "fdtri"),
    *(f"{letter}{order}e" for letter in "ik" for order in "01v"),
)
_MPMATH = {
    sp.factorial2: "fac2",
    sp.dirichlet_eta: "altzeta",
    sp.elliptic_f: "ellipf",
    sp.elliptic_pi: "ellippi",
    **{f: f.__name__.lower() for f in (sp.Si, sp.Ci, sp.Shi, sp.Chi, sp.li, sp.fresnels, sp.fresnelc)},
    **{f: f.__name__ for f in (sp.airyai, sp.airybi, sp.hermite, sp.zeta, sp.polylog, sp.expint)},
}
FOREIGN_NAMES = (*_SCIPY.values(), *_COMPOSED, *(f"mp_{name}{n}" for name in _MPMATH.values() for n in "123"))


def call_of(term: Any) -> tuple[str, Sequence[sp.Expr], str] | None:
    """The name to call, its arguments, and the line that declares it, if it needs one."""
    if term.func in _NATIVE:
        return _NATIVE[term.func], term.args, ""
    if isinstance(term, sp.polygamma) and term.args[0].is_Integer and 0 <= term.args[0] <= 8:
        return "polygamma", term.args, ""
    if name := _MPMATH.get(term.func):
        local = f"mp_{name}{len(term.args)}"
        return local, term.args, f'{local} = mpmath_function("{name}", {len(term.args)})'
    name, args = (
        (term.args[0].name, term.args[1:]) if isinstance(term, _Scipy) else (_SCIPY.get(term.func), term.args)
    )
    return (name, args, f'{name} = scipy_function("{name}", {len(args)})') if name else None


def _scipy(name: str, *args: sp.Expr) -> sp.Expr:
    return _Scipy(Str(name), *args)


def _modified_bessel(letter: str, order: sp.Expr, x: sp.Expr) -> sp.Expr:
    """Without its exponential factor, which would overflow inside SciPy."""
    scaled = _scipy(f"{letter}{order}e", x) if order in (0, 1) else _scipy(f"{letter}ve", order, x)
    return scaled * sp.exp(abs(x) if letter == "i" else -x)


def with_scaled_functions(term: sp.Expr) -> sp.Expr:
    """With the huge factor of each Bessel and incomplete Γ function written out, so that it can cancel."""

    def scaled(part: Any) -> Any:
        if isinstance(part, sp.lowergamma | sp.uppergamma):
            name = "gammainc" if isinstance(part, sp.lowergamma) else "gammaincc"
            return sp.gamma(part.args[0]) * _scipy(name, *part.args)
        return spelled_out(part) if isinstance(part, sp.besseli | sp.besselk) else part

    return bottom_up(term, scaled)


def _inverse_erf(x: sp.Expr) -> sp.Expr | None:
    constant, rest = x.as_coeff_Add()
    return constant * _scipy("erfcinv", -constant * rest) if abs(constant) == 1 else None


def _incomplete_beta(a: sp.Expr, b: sp.Expr, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
    if upper == 1:
        return _beta_tail("betaincc", "betainc", a, b, lower)
    below = partial(_beta_tail, "betainc", "betaincc", a, b)
    return below(upper) - (0 if lower == 0 else below(lower))


def _beta_tail(name: str, mirrored: str, a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr:
    """Near 1 it depends on 1 - x, which rounding x would lose. The call that is not needed is a quick one."""
    if x.is_Atom:
        return _scipy(name, a, b, x)
    near = x > 0.99
    return sp.Piecewise(
        (_scipy(mirrored, b, a, sp.Piecewise((1 - x, near), (1, True))), near),
        (_scipy(name, a, b, sp.Piecewise((1, near), (x, True))), True),
    )


def _falling(x: sp.Expr, k: sp.Expr) -> sp.Expr:
    """With k < 0 it is a reciprocal, which keeps clear of the poles of k!."""
    backwards = 1 / (sp.binomial(x - k, -k) * sp.factorial(-k))
    return sp.Piecewise((backwards, k < 0), (sp.binomial(x, k) * sp.factorial(k), True))


def _hypergeometric(above: sp.Tuple, below: sp.Tuple, z: sp.Expr) -> sp.Expr | None:
    name = f"hyp{len(above)}f{len(below)}"
    return _scipy(name, *above, *below, z) if name in _COMPOSED else None


_SPELLINGS: dict[Any, Callable[..., Any]] = {
    sp.tan: lambda x: sp.sin(x) / sp.cos(x),
    sp.cot: lambda x: sp.cos(x) / sp.sin(x),
    sp.sec: lambda x: 1 / sp.cos(x),
    sp.csc: lambda x: 1 / sp.sin(x),
    sp.sinc: lambda x: sp.Piecewise((1, sp.Eq(x, 0)), (sp.sin(x) / x, True)),
    sp.sinh: lambda x: (Expm1(x) - Expm1(-x)) / 2,
    sp.cosh: lambda x: (sp.exp(x) + sp.exp(-x)) / 2,
    sp.coth: lambda x: 1 / sp.tanh(x),
    sp.sech: lambda x: 1 / sp.cosh(x),
    sp.csch: lambda x: 1 / sp.sinh(x),
    sp.atanh: lambda x: (Log1p(x) - Log1p(-x)) / 2,
    sp.asin: lambda x: sp.atan2(x, sp.sqrt((1 - x) * (1 + x)), evaluate=False),
    sp.acos: lambda x: 2 * sp.atan(sp.sqrt(1 - x) / sp.sqrt(1 + x), evaluate=False),
    sp.acosh: lambda x: Log1p(x - 1 + sp.sqrt(x - 1) * sp.sqrt(x + 1)),
    sp.acot: lambda x: sp.atan(1 / x),
    sp.asec: lambda x: sp.acos(1 / x),
    sp.acsc: lambda x: sp.asin(1 / x),
    sp.acoth: lambda x: sp.atanh(1 / x),
    sp.asech: lambda x: sp.acosh(1 / x),
    sp.acsch: lambda x: sp.asinh(1 / x),
    sp.re: lambda x: x,
    sp.conjugate: lambda x: x,
    sp.im: lambda x: 0 * x,
    sp.ceiling: lambda x: -sp.floor(-x, evaluate=False),
    sp.frac: lambda x: sp.Mod(x, 1, evaluate=False),
    sp.sign: lambda x: sp.Piecewise((1, x > 0), (-1, x < 0), (0, True)),
    sp.Heaviside: lambda x, middle=sp.S.Half: sp.Piecewise((1, x > 0), (0, x < 0), (middle, True)),
    sp.KroneckerDelta: lambda i, j, *_: sp.Piecewise((1, sp.Eq(i, j)), (0, True)),
    sp.Max: lambda *args: reduce(_Larger, args),
    sp.Min: lambda *args: reduce(_Smaller, args),
    sp.gamma: lambda x: _Counted(_Gamma(x), x),
    sp.factorial: lambda n: _Counted(_Gamma(n + 1), n),
    sp.binomial: lambda n, k: _Counted(_Binomial(n, k), n, k),
    sp.besseli: partial(_modified_bessel, "i"),
    sp.besselk: partial(_modified_bessel, "k"),
    sp.erfinv: _inverse_erf,
    sp.LambertW: lambda x, branch=0: _LambertW(x) if branch == 0 else None,
    sp.beta: lambda a, b: _Gamma(a) * _Gamma(b) / _Gamma(a + b),
    sp.RisingFactorial: lambda x, k: _falling(x + k - 1, k),
    sp.FallingFactorial: _falling,
    sp.harmonic: lambda n, order=1: sp.polygamma(0, n + 1) + sp.EulerGamma if order == 1 else None,
    sp.lowergamma: lambda a, x: _Gamma(a) * _scipy("gammainc", a, x),
    sp.uppergamma: lambda a, x: _Gamma(a) * _scipy("gammaincc", a, x),
    sp.betainc_regularized: _incomplete_beta,
    sp.betainc: lambda a, b, lower, upper: sp.beta(a, b) * _incomplete_beta(a, b, lower, upper),
    sp.zeta: lambda s, shift=1: 1 + _scipy("zetac", s) if shift == 1 else None,
    sp.expint: lambda n, x: _scipy("expn", n, x) if n.is_integer else None,
    sp.elliptic_e: lambda *args: _scipy("ellipe", *args) if len(args) == 1 else None,
    sp.catalan: lambda n: sp.binomial(2 * n, n) / (n + 1),
    sp.multigamma: lambda x, p: sp.multigamma(x, p).doit() if p.is_Integer else None,
    sp.hyper: _hypergeometric,
    cfunctions.log2: lambda x: sp.log(x) / sp.log(2),
    cfunctions.log10: lambda x: sp.log(x) / sp.log(10),
}


def of_law(term: Any) -> sp.Expr | None:
    """A `Cdf` or a `Quantile`, if SciPy has it."""
    law, x = term.args
    if isinstance(term, Cdf):
        formula = law.cdf(x)
        is_everywhere = (law.support.lower, law.support.upper) == (-sp.oo, sp.oo)
        cases = (0, x <= law.support.lower), (1, x >= law.support.upper), (formula, True)
        return formula if formula is None or is_everywhere else sp.Piecewise(*cases)
    match law:
        case Normal():
            return law.args[0] - sp.sqrt(2 * law.args[1]) * sp.erfcinv(2 * x, evaluate=False)
        case StudentT():
            return _scipy("stdtrit", *law.args, x)
        case ChiSquare():
            return 2 * _scipy("gammaincinv", law.args[0] / 2, x)
        case FisherF():
            return _scipy("fdtri", *law.args, x)
    return None


def spelled_out(term: Any) -> sp.Expr | None:
    """The same value in functions that are nearer to the runtime's, or None."""
    spelling = _SPELLINGS.get(term.func)
    value = spelling and spelling(*term.args)
    return None if value is None else sp.S(value)
