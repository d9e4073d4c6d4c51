"""One rule, `simplify`, under the names that a book gives to what it does. The names are only wording."""

from derivations.kernel.algebraic import simplify

expand = simplify.saying("expand")
collect = simplify.saying("collect terms")
over_one_line = simplify.saying("collect terms, and factorise")
factorise = simplify.saying("factorise")
logarithms = simplify.saying("the logarithm of a product is a sum")
write_out = simplify.saying("write out the sum", minor=True)
as_magnitude = simplify.saying("the sign of the slope is known")

multiply_out = simplify.saying("multiply out")
matrix_product = simplify.saying("a product of matrices")
cofactor_expansion = simplify.saying("expand along the first row")
adjugate = simplify.saying("the adjugate over the determinant")
by_eigenvalues = simplify.saying("split by eigenvalues")
woodbury = simplify.saying("the Woodbury identity")
complete_the_square = simplify.saying("complete the square")

conditional_probability = simplify.saying("conditional probability")
inclusion_exclusion = simplify.saying("inclusion and exclusion")
complement = simplify.saying("the complement")
chain_rule = simplify.saying("the chain rule")
by_independence = simplify.saying("independence")
