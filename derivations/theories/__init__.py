"""Trusted knowledge of one subject each. A proof that does not touch a subject does not rest on it."""

from derivations.algebra.extensions import extensions
from derivations.theories import lawless, matrices, quantiles

extensions.matrix_algebra = matrices.Algebra
extensions.matrix_equal = matrices.equal
extensions.matrix_normal = matrices.normal
extensions.is_definite = matrices.is_definite
extensions.scalar_form = matrices.scalar_form
extensions.scalar_signs = matrices.scalar_signs
extensions.scalar_facts = matrices.scalar_facts
extensions.law_form = quantiles.form_of
extensions.lawless_form = lawless.generic_form
