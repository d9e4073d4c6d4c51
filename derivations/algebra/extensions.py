"""The theories that extend the algebra to matrices, to quantiles, and to variables with no law.

They rest on the algebra, so it knows only what they provide. `derivations.theories` fills this in.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any


class Extensions:
    """Each takes the context last."""

    matrix_algebra: Callable[[Any], Any]  # the matrix equations of a context, as rewrite rules
    matrix_equal: Callable[[Any, Any, Any], bool]
    matrix_normal: Callable[[Any, Any], Any]
    is_definite: Callable[[Any, bool, Any], bool]  # strictly, or not
    scalar_form: Callable[[Any, Any], Any]  # of a trace, a determinant, an element or a norm
    scalar_signs: Callable[[Any, Any], frozenset[int]]
    scalar_facts: Callable[[Any, Any], list[Any] | None]  # what a fact about a matrix says of scalars
    law_form: Callable[[Any, Any], Any]  # of a quantile or a distribution function
    lawless_form: Callable[[Any, Any], Any]  # of a mean or a total of something arbitrary

    def __getattr__(self, name: str) -> Any:
        """Reached only if nothing has imported the theories yet."""
        import_module("derivations.theories")
        return object.__getattribute__(self, name)


extensions = Extensions()
