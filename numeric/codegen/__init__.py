"""The one generator: from SymPy expressions to readable modules that run on `numeric.runtime`.

`translate` names the variables and settles subscripts and sizes; `stable`, `centring` and
`matrix_centring` rewrite; `kernels` and `printer` write scalar formulas, and `matrices` and `products` the
linear algebra around them; `module` assembles.
"""

from numeric.codegen.names import CompileError, python_name

__all__ = ["CompileError", "python_name"]
