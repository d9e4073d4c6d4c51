"""Fast, accurate functions of probability, compiled from derived formulas, and `lambdify` for your own."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# ruff: noqa: F401  (the imports below tell type checkers what `__getattr__` gives)

# Each module is imported on first use, so that a call loads only what it needs.
_MODULES = {
    "generated.normal": [
        "normal_pdf",
        "normal_logpdf",
        "normal_cdf",
        "normal_mle",
        "normal_variance_bias",
        "bivariate_normal_pdf",
    ],
    "generated.bayes": [
        "beta_logpdf",
        "binomial_logpmf",
        "beta_posterior",
        "dirichlet_logpdf",
        "multinomial_logpmf",
        "dirichlet_posterior",
    ],
    "generated.multivariate": ["mvn_logpdf", "mvn_mle"],
    "generated.chains": ["n_step_distribution"],
    "generated.information": [
        "entropy",
        "cross_entropy",
        "kl_divergence",
        "conditional_entropy",
        "normal_entropy",
        "normal_kl",
        "forward_kl_fit",
    ],
    "gaussian": ["gaussian_condition", "squared_exponential_kernel", "gp_predict"],
    "markov": ["stationary_distribution"],
    "fitting": ["reverse_kl_fit"],
    "codegen.compile": ["lambdify"],
    "codegen.names": ["CompileError"],
    "runtime.calls.threads": ["get_num_threads", "set_num_threads"],
}
__all__ = [name for names in _MODULES.values() for name in names]

if TYPE_CHECKING:
    from numeric.codegen.compile import lambdify
    from numeric.codegen.names import CompileError
    from numeric.fitting import reverse_kl_fit
    from numeric.gaussian import gaussian_condition, gp_predict, squared_exponential_kernel
    from numeric.generated.bayes import (
        beta_logpdf,
        beta_posterior,
        binomial_logpmf,
        dirichlet_logpdf,
        dirichlet_posterior,
        multinomial_logpmf,
    )
    from numeric.generated.chains import n_step_distribution
    from numeric.generated.information import (
        conditional_entropy,
        cross_entropy,
        entropy,
        forward_kl_fit,
        kl_divergence,
        normal_entropy,
        normal_kl,
    )
    from numeric.generated.multivariate import mvn_logpdf, mvn_mle
    from numeric.generated.normal import (
        bivariate_normal_pdf,
        normal_cdf,
        normal_logpdf,
        normal_mle,
        normal_pdf,
        normal_variance_bias,
    )
    from numeric.markov import stationary_distribution
    from numeric.runtime.calls.threads import get_num_threads, set_num_threads


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"{__name__}.{module}"), name))
    if name.endswith(("pdf", "pmf", "_cdf")):
        from numeric.laws import function, offered

        if name in offered():
            law: tuple[Any, str] = offered()[name]
            return globals().setdefault(name, function(*law))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    from numeric.laws import offered

    return sorted({*__all__, *offered()})
