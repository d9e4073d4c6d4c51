"""The one generator: from SymPy expressions to readable modules that run on `numeric.runtime`.

`translate` names the variables and settles subscripts and sizes; `stable` and `centring` rewrite;
`kernels` prints scalar formulas and `matrices` the linear algebra around them; `module` assembles.
"""

from numeric.codegen.names import CompileError, python_name

__all__ = ["CompileError", "python_name"]
