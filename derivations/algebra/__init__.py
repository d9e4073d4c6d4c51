"""The trusted algebra: a normal form that decides equalities, and a context that decides signs."""

from derivations.algebra.context import Context, Unmet
from derivations.algebra.forms import Form, NoForm
from derivations.algebra.scope import ancestry

__all__ = ["Context", "Form", "NoForm", "Unmet", "ancestry"]
