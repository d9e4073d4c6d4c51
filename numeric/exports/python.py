"""The targets in Python. Their libraries agree on most names, for which `xp` stands here."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.pycode import PythonCodePrinter

from derivations.terms import OverIndex
from numeric.codegen.terms import Member
from numeric.exports.writer import Writer, used_helpers

_ALIKE = "exp expm1 log log1p sqrt abs floor sign sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh"
_SPELLINGS = {
    **{name: f"xp.{name}({{}})" for name in _ALIKE.split()},
    **{name: f"xp.{name}({{}}, {{}})" for name in ("atan2", "maximum", "minimum", "logaddexp")},
    **{
        name: f"special.{name}({{}})" for name in ("erf", "erfc", "erfinv", "expit", "log_ndtr", "i0e", "i1e")
    },
    **{name: f"special.{name}({{}}, {{}})" for name in ("xlogy", "xlog1py", "gammainc", "gammaincc")},
    **{name: f"xp.{name}({{}}, axis=-1)" for name in ("sum", "prod", "any", "all")},
    **{f"{name} of": f"xp.{name}(_stack({{}}, {{}}), axis=-1)" for name in ("any", "all")},
    **{name: f"xp.a{name}({{}}, axis=-1)" for name in ("max", "min")},
    **{f"{name} of": f"xp.a{name}(_stack({{}}, {{}}), axis=-1)" for name in ("max", "min")},
    **dict.fromkeys(("sum of", "matrix_sum of"), "sum(map({}, {}.tolist()), _real(0))"),
    "prod of": "math.prod(map({}, {}.tolist()), start=_real(1))",
    "list": "{}",
    "list of": "_stack({}, {})",
    "matrix_sum": "xp.sum({}, axis=-3)",
    "loggamma": "special.gammaln({})",
    "gammasgn": "_gammasgn({})",
    "polygamma": "special.polygamma({}, {})",
    "logsumexp": "special.logsumexp({}, -1)",
    "zetac": "(special.zeta({}, 1) - 1)",
    "ranked": "xp.sort({})[..., {}]",
    "where": "xp.where({}, {}, {})",
    "not": "~{}",
    "power": "{}**{}",
    **{name: f"math.{name}" for name in ("pi", "inf", "nan")},
    "assign": "{} = {}",
    "refuse": "_refuse({}, {})",
    "fit": "_fit({}, {}, {})",
    "argument": "_real({})",
    "array": "_array({}, {}, {}, {})",
    "real": "_real({})",
    "constant": "{}",
    "integer": "_integer({})",
    "length": "{0}.shape[{1}]",
    "range": "xp.arange({}, {})",
    "clipped": "xp.clip(_integer({}), 0, {} - 1)",
    "checked": "_checked({}, {})",
    "scale": "_real({})[..., None, None]",
    "flat": "xp.squeeze({}, {})",
    "unflat": "xp.expand_dims({0}, {1})",
    "table": "{0}",
    "matrix": "_matrix([{}], {}, {})",
    "beside": "xp.concatenate([{}], -1)",
    "above": "xp.concatenate([{}], -2)",
    "matmul": "({} @ {})",
    "solve": "xp.linalg.solve({}, {})",
    "norm": "xp.linalg.vector_norm({}, ord={}, axis=(-2, -1))",
    "logdet": "xp.linalg.slogdet({})[1]",
    "Determinant": "xp.linalg.det({})",
    "Trace": "xp.linalg.diagonal({}).sum(-1)",
    "Transpose": "{}.mT",
    "Inverse": "xp.linalg.inv({})",
    "MatPow": "xp.linalg.matrix_power({}, int({}))",
    "Identity": "_real(xp.eye({0}))",
    "ZeroMatrix": "_real(xp.zeros(({}, {})))",
    "OneMatrix": "_real(xp.ones(({}, {})))",
    "not_definite": "_least_eigenvalue({}) <= 0",
    "not_semidefinite": "_least_eigenvalue({}) < -1e-6",
    "singular": "_singular({})",
}
_BETA = {"betainc": "special.betainc({}, {}, {})", "betaincc": "special.betainc({1}, {0}, 1 - ({2}))"}

_HELPERS = {
    "_real": """
def _real(x):
    return xp.asarray(x, dtype=float)
""",
    "_integer": """
def _integer(x):
    return xp.asarray(xp.nan_to_num(x), dtype=int)
""",
    "_array": '''
def _array(x, name, rank, flat):
    """The last `rank` axes are the value's own. A row or a column may come as a matrix."""
    x = _real(x)
    if x.ndim < rank:
        raise ValueError(f"{name} needs {rank} axes, and has {x.ndim}")
    is_column = flat and x.ndim >= rank + len(flat) and all(x.shape[axis] == 1 for axis in flat)
    return xp.squeeze(x, flat) if is_column else x
''',
    "_fit": """
def _fit(length, wanted, message):
    if length != wanted:
        raise ValueError(message)
""",
    "_refuse": """
def _refuse(fault, message):
    if xp.any(xp.asarray(fault)):
        raise ValueError(message)
""",
    "_checked": '''
def _checked(place, length):
    """A negative subscript is out of range, and does not count from the end."""
    place = _integer(place)
    return xp.where(place < 0, length, place)
''',
    "_stack": """
def _stack(term, indices):
    return xp.stack(xp.broadcast_arrays(*map(xp.asarray, map(term, indices.tolist()))), -1)
""",
    "_matrix": """
def _matrix(entries, rows, columns):
    flat = xp.stack(xp.broadcast_arrays(*map(_real, entries)), -1)
    return flat.reshape(*flat.shape[:-1], rows, columns)
""",
    "_gammasgn": """
def _gammasgn(x):
    return xp.where((x < 0) & (xp.floor(x) % 2 == 1), -1, 1)
""",
    "_least_eigenvalue": '''
def _least_eigenvalue(a):
    """With the diagonal scaled to 1, and less what rounding could add. It is -1 if `a` is not symmetric."""
    sizes = xp.sqrt(xp.abs(xp.linalg.diagonal(a))) + xp.finfo(a.dtype).tiny ** 0.5
    a = a / sizes[..., None] / sizes[..., None, :]
    least = xp.linalg.eigvalsh(a)[..., 0] - a.shape[-1] * xp.finfo(a.dtype).eps
    return xp.where(xp.amax(xp.abs(a - a.mT), axis=(-2, -1)) > 1e-6, -1, least)
''',
    "_singular": '''
def _singular(a):
    """Whether rounding could make it singular, whatever the units of its rows and columns."""
    for axis in (-1, -2):
        a = a / (xp.amax(xp.abs(a), axis=axis, keepdims=True) + xp.finfo(a.dtype).tiny)
    return ~(xp.linalg.cond(a, 1) < 0.1 / xp.finfo(a.dtype).eps)
''',
}


class _PythonWriter(Writer, PythonCodePrinter):
    XP: ClassVar[str]
    IMPORTS: ClassVar[Mapping[str, str]]  # by the name that each brings in
    RENAMED: ClassVar[Mapping[str, str]] = {}  # where the library's name is not NumPy's
    RESERVED = ("f", "np", "jnp", "jax", "torch", "special", "math", "xp", "sum", "map", "int", "failed")

    def spread(self, code: str, axes: int, is_matrix: bool = False) -> str:
        return f"{code}[...{', None' * axes}{', :, :' * is_matrix}]" if axes else code

    def along(self, index: str, position: int, axes: int) -> str:
        places = ", ".join(":" if axis == position else "None" for axis in range(axes))
        return f"{index}[{places}]" if axes > 1 else index

    def element(self, array: str, places: Sequence[str], own: int = 0) -> str:
        return f"{array}[..., {', '.join([*places, *[':'] * own])}]"

    def local_function(self, name: str, index: str, lines: Sequence[str], value: str) -> list[str]:
        return [f"def {name}({index}):", *(f"    {line}" for line in (*lines, f"return {value}"))]

    def can_run_along(self, index: sp.Symbol, parts: Sequence[Any]) -> bool:
        limits = (limit for part in parts if isinstance(part, OverIndex) for limit in part.outer)
        parents = (part.parent for part in parts if isinstance(part, MatrixElement))
        computed = (parent for parent in parents if not isinstance(parent, Member))
        powers = (part.exp for part in parts if isinstance(part, sp.MatPow))
        return not any(index in each.free_symbols for each in (*limits, *computed, *powers))

    def ending(self, results: list[str]) -> list[str]:
        is_single = isinstance(self.function.result, tuple) and len(results) == 1
        return [f"return {', '.join(results)}{',' * is_single}"]

    def definition(self, lines: list[str]) -> list[str]:
        """The function around its statements."""
        doc = self.function.doc.replace("\\", "\\\\").replace('"', '\\"').splitlines() or [""]
        quoted = [f'"""{doc[0]}', *doc[1:], '"""'] if len(doc) > 1 else [f'"""{doc[0]}"""']
        parameters = ", ".join(map(self.name, self.variables))
        return [f"def f({parameters}):", *(line and f"    {line}" for line in (*quoted, *lines))]

    def module(self) -> str:
        ending = self.ending(self.body())
        statements = [self._in_library(line) for line in (*self.lines, *ending)]
        helpers = [self._in_library(each) for each in used_helpers(self.HELPERS, statements)]
        parts = ["\n".join(self.definition(statements)), *(each.strip() for each in helpers)]
        imports = [line for name, line in self.IMPORTS.items() if f"{name}." in "".join(parts)]
        return (
            f'"""Generated by lemmata, for {self.TITLE}."""\n\n'
            + "\n\n\n".join(["\n".join(imports), *parts])
            + "\n"
        )

    def _in_library(self, code: str) -> str:
        return re.sub(r"\bxp\.(\w+)", lambda found: self.RENAMED.get(found[1], f"{self.XP}.{found[1]}"), code)


class NumpyWriter(_PythonWriter):
    TITLE, XP = "NumPy and SciPy", "np"
    IMPORTS = {"math": "import math", "np": "import numpy as np", "special": "from scipy import special"}
    HELPERS = _HELPERS
    SPELLINGS = {
        **_SPELLINGS,
        **{name: f"special.{name}({{}})" for name in ("erfcinv", "erfi", "expi", "k0e", "k1e", "zetac")},
        **{name: f"special.{name}({{}}, {{}})" for name in ("ive", "kve", "jv", "yv", "expn")},
        **{name: f"special.{name}({{}}, {{}}, {{}})" for name in ("betainc", "betaincc", "hyp1f1")},
        "lambertw": "special.lambertw({}).real",
    }

    def ending(self, results: list[str]) -> list[str]:
        return super().ending([f"_real({result})[()]" for result in results])

    def definition(self, lines: list[str]) -> list[str]:
        # A branch that is not taken is still computed.
        return ['@np.errstate(divide="ignore", invalid="ignore", over="ignore")', *super().definition(lines)]


class JaxWriter(_PythonWriter):
    TITLE, XP = "JAX", "jnp"
    IMPORTS = {
        "math": "import math",
        "jax": "import jax",
        "jnp": "import jax.numpy as jnp",
        "np": "import numpy as np",
        "special": "from jax.scipy import special",
    }
    RENAMED = {"arange": "np.arange"}  # an index must be known while `jit` traces
    SPELLINGS = {
        **_SPELLINGS,
        **_BETA,
        "zetac": "(special.zeta({}, 1.0) - 1)",
        "refuse": "failed = failed | _refuse({}, {})",
        "live": "_live({}, {})",
    }
    HELPERS = {
        **_HELPERS,
        "_refuse": '''
def _refuse(fault, message):
    """Under `jit` and `vmap` no value is known, so nothing can be raised, and the result is NaN."""
    fault = xp.any(fault)
    if not isinstance(fault, jax.core.Tracer) and fault:
        raise ValueError(message)
    return fault
''',
        "_live": '''
def _live(taken, x):
    """x, with no derivative where its branch is not taken and may be NaN."""
    return xp.where(taken, x, jax.lax.stop_gradient(x))
''',
    }

    def element(self, array: str, places: Sequence[str], own: int = 0) -> str:
        if any("_checked(" in place for place in places):  # JAX would take the last entry, and not say so
            return super().element(f"{array}.at", places, own) + '.get(mode="fill")'
        return super().element(array, places, own)

    def ending(self, results: list[str]) -> list[str]:
        if not any(line.startswith("failed") for line in self.lines):
            return super().ending(results)
        self.lines.insert(0, "failed = False")
        return super().ending([f"xp.where(failed, math.nan, 1) * ({result})" for result in results])


class TorchWriter(_PythonWriter):
    TITLE, XP = "PyTorch", "torch"
    IMPORTS = {"math": "import math", "torch": "import torch", "special": "from torch import special"}
    RENAMED = {"broadcast_arrays": "torch.broadcast_tensors", "asarray": "torch.as_tensor"}
    SPELLINGS = {
        **_SPELLINGS,
        "constant": "_real({})",
        "ranked": "xp.sort({}).values[..., {}]",
        "unflat": "_unflat({0}, {1})",
        "live": "_live({}, {})",
    }
    HELPERS = {
        **_HELPERS,
        "_integer": """
def _integer(x):
    return torch.as_tensor(x).nan_to_num().long()
""",
        "_unflat": """
def _unflat(x, axes):
    return x[..., None, None] if len(axes) == 2 else x.unsqueeze(*axes)
""",
        "_live": '''
def _live(taken, x):
    """x, with no derivative where its branch is not taken and may be NaN."""
    return torch.where(taken, x, x.detach())
''',
    }
