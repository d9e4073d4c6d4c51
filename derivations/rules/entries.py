"""Matrix identities that are seen an entry at a time."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.rule import need, rule
from derivations.theories.matrices.entries import Entries


@rule(
    "compare entry by entry",
    r"(A \odot B)_{ij} = A_{ij} B_{ij},\ (AB)_{ij} = \sum_k A_{ik} B_{kj}",
    unfolds=True,
)
def by_entries(term: sp.Expr, context: Context, other: sp.Expr) -> sp.Expr:
    need(not context.model.is_random(sp.Tuple(term, other)) and Entries(context).are_equal(term, other))
    return other
