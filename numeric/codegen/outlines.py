"""What a term is made of, worked out once for each distinct subterm.

The entries of a Hessian share most of their parts, so SymPy's own walks, which visit a part each time it
occurs, take far longer than the formula is large.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp

from derivations.terms import children, is_matrix

REMEMBERED = 2**15  # subterms
_BIND_NOTHING = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Tuple)


class Outline(NamedTuple):
    free: frozenset[sp.Basic]  # its free symbols
    kinds: frozenset[type]  # of its subterms
    has_matrix: bool


@lru_cache(maxsize=REMEMBERED)
def outline(term: sp.Basic) -> Outline:
    parts = [outline(part) for part in children(term)]
    binds = not (isinstance(term, _BIND_NOTHING) or getattr(term, "binds_nothing", False))
    return Outline(
        frozenset(term.free_symbols) if binds else frozenset().union(*(part.free for part in parts)),
        frozenset([type(term)]).union(*(part.kinds for part in parts)),
        is_matrix(term) or any(part.has_matrix for part in parts),
    )


def free_in(*terms: sp.Basic) -> set[sp.Basic]:
    return set().union(*(outline(term).free for term in terms))


def holds(term: sp.Basic, *kinds: Any) -> bool:
    """Whether a subterm is of one of these classes."""
    return any(issubclass(kind, kinds) for kind in outline(term).kinds)
