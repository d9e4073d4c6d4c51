"""Fast, accurate functions of probability, compiled from derived formulas, and `lambdify` for your own."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numeric.codegen.compile import lambdify
    from numeric.codegen.names import CompileError
    from numeric.runtime.threads import get_num_threads, set_num_threads

__all__ = ["CompileError", "get_num_threads", "lambdify", "set_num_threads"]

# Each module is imported on first use, so that a call loads only what it needs.
_MODULES = {
    "codegen.compile": "lambdify",
    "codegen.names": "CompileError",
    "generated.normal": "normal_pdf normal_logpdf normal_mle normal_variance_bias bivariate_normal_pdf",
    "generated.bayes": "beta_logpdf binomial_logpmf dirichlet_logpdf multinomial_logpmf"
    " beta_posterior dirichlet_posterior",
    "generated.multivariate": "mvn_logpdf mvn_mle",
    "gaussian": "gaussian_condition squared_exponential_kernel gp_predict",
    "runtime.threads": "get_num_threads set_num_threads",
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            return globals().setdefault(name, getattr(import_module(f"{__name__}.{module}"), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
