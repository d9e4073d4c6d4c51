"""Assemble generated functions into the source of a module."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from derivations.terms import Binder, Column, Each, Family, contains, is_matrix
from numeric.codegen.kernels import Formula, Support
from numeric.codegen.matrices import FROM_MATRICES, Body, table_of
from numeric.codegen.matrix_centring import centred_matrices
from numeric.codegen.names import CompileError
from numeric.codegen.outlines import free_in, holds
from numeric.codegen.printer import KERNEL_NAMES
from numeric.codegen.terms import Requirement, Stacked, UnlessMissing, Variable, size_solved
from numeric.codegen.translate import Translator
from numeric.runtime import foreign, vocabulary

_NESTS = (dict, tuple, list, sp.Tuple)
_WIDE = 8  # scalars, from which on a kernel fills one array with them
_NAME = re.compile(r'''"""(?:\\.|[^"\\])*"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.\w+|\w+ ?=[^=]|(\w+)''')
_IMPORTS = {
    "Any": "from typing import Any",
    "np": "import numpy as np",
    "ArrayLike": "from numpy.typing import ArrayLike",
    "la": "from numeric.runtime import linalg as la",
}

GLOBAL_NAMES = frozenset([*_IMPORTS, "Floats", "Values", "kernel", *vars(foreign), *KERNEL_NAMES])


@dataclass(frozen=True)
class Function:
    """What to generate. `result` is an expression, or tuples, lists and dicts of them."""

    name: str
    args: Sequence[Any]
    result: Any
    doc: str
    requirements: Sequence[Requirement] = ()
    support: Support | None = None
    covariances: Mapping[Any, str] = field(default_factory=dict)  # matrices that must be positive definite
    floor: float = 0  # errors are measured against max(floor, |value|)
    defaults: Mapping[Any, float] = field(default_factory=dict)
    takes_columns: bool = False  # whether a vector may also be passed as a matrix with one column
    semidefinite: Mapping[Any, str] = field(default_factory=dict)  # as `covariances`, each with its name
    invertible: Mapping[Any, str] = field(default_factory=dict)
    origin: int | None = None  # of the subscripts of an `IndexedBase`
    batch: str | None = "first"  # as for `lambdify`


def module_source(doc: str, functions: Sequence[Function]) -> str:
    bodies = [_Definition(function) for function in functions]
    declarations = "\n".join(sorted(set().union(*(each.body.declarations for each in bodies))))
    kernels = [kernel for each in bodies for kernel in each.body.kernels]
    code = "\n\n\n".join(
        filter(None, [declarations, *(part for each in bodies for part in (*each.body.kernels, each.source))])
    )
    used = _names_read(code)
    runtime = {
        "arrays": used & {"Floats", "Values", "batch_first", "unbatched", "unpacked"},
        "foreign": used & {"mpmath_function", "scipy_function"},
        "kernel": used & {"kernel"},
        "vocabulary": _names_read("\n".join([declarations, *kernels])) & set(vars(vocabulary)),
    }
    imports = [line for name, line in _IMPORTS.items() if name in used]
    first_own = len(imports) - ("la" in used)
    imports += [
        f"from numeric.runtime.{m} import {', '.join(sorted(names))}" for m, names in runtime.items() if names
    ]
    imports.insert(first_own, "")
    return "\n".join(
        [_docstring(doc, ""), "", "from __future__ import annotations", "", *imports, "", "", code, ""]
    )


def _names_read(source: str) -> set[str]:
    """Without its strings and attributes. Parsing it as Python would take as long as writing it did."""
    return set(_NAME.findall(source))


def _docstring(text: str, indent: str) -> str:
    escaped = "".join(c if c == "\n" or (c.isprintable() and c != "\\") else ascii(c)[1:-1] for c in text)
    lines = escaped.replace('"', '\\"').split("\n")
    closing = [indent] if len(lines) > 1 else []
    return (
        f'{indent}"""'
        + "\n".join([lines[0], *(line and indent + line for line in lines[1:]), *closing])
        + '"""'
    )


def leaves(nest: Any) -> list[Any]:
    if isinstance(nest, _NESTS):
        return [leaf for part in (nest.values() if isinstance(nest, dict) else nest) for leaf in leaves(part)]
    return [nest]


def _nested(nest: Any, codes: Iterator[str]) -> str:
    """Code with the structure of `nest`, and the next of `codes` for each leaf."""
    if isinstance(nest, dict):
        return f"{{{', '.join(f'{_label(key)}: {_nested(part, codes)}' for key, part in nest.items())}}}"
    if not isinstance(nest, _NESTS):
        return next(codes)
    parts = ", ".join(_nested(part, codes) for part in nest)
    return f"[{parts}]" if isinstance(nest, list) else f"({parts}{',' * (len(nest) == 1)})"


def _label(key: Any) -> str:
    if not isinstance(key, str | int | sp.Integer):
        raise CompileError(f"cannot compile the key {key}: only text and whole numbers label results")
    return repr(str(key) if isinstance(key, str) else int(key))


def _stacked(result: sp.Basic) -> sp.Basic:
    if isinstance(result, sp.MatrixBase | sp.NDimArray) and result.shape and 0 not in result.shape:
        entries = result.flat() if is_matrix(result) else result.reshape(len(result))
        return Stacked(sp.Tuple(*result.shape), *entries)
    return result


def _is_array(term: Any) -> bool:
    return is_matrix(term) or isinstance(term, Stacked)


def _annotation(nest: Any) -> str:
    if isinstance(nest, dict | list):
        return "dict[str, Any]" if isinstance(nest, dict) else "list[Any]"
    if isinstance(nest, _NESTS):
        return f"tuple[{', '.join(map(_annotation, nest)) or '()'}]"
    if isinstance(nest, sp.NDimArray):
        return "Floats"
    return "Floats" if is_matrix(nest) and nest.shape != (1, 1) else "Any" if _is_truth(nest) else "Values"


def _is_truth(term: Any) -> bool:
    return isinstance(term, Boolean) and not isinstance(term, sp.Expr)


def _takes_linear_algebra(term: Any) -> bool:
    return holds(term, FROM_MATRICES, sp.MatMul, sp.MatAdd)


def _entrywise(fact: Any, index: sp.Symbol, length: sp.Expr) -> Any:
    """A check of each entry along an axis that the result runs over anyway needs no loop of its own."""
    if isinstance(fact, sp.Tuple | UnlessMissing):
        return fact.func(*(_entrywise(part, index, length) for part in fact.args))
    if isinstance(fact, Each) and (fact.variable, fact.lower, fact.upper + 1) == (index, 0, length):
        return fact if contains(fact.body, Binder) else fact.body
    return fact


def _stands_in_for_sympy(function: Function, translate: Translator) -> bool:
    """Whether `sympy.lambdify` takes the same call, so that the caller may expect its axes."""
    has_family = any(isinstance(arg, Family) for arg in leaves(function.args))
    return not (function.batch or function.origin == 1 or has_family or translate.open_ended())


class _Definition:
    """One function and the kernels that it calls."""

    def __init__(self, function: Function) -> None:
        self.function = function
        facts = [requirement.fact for requirement in function.requirements]
        expressions = [_stacked(sp.sympify(leaf, strict=True)) for leaf in leaves(function.result)]
        facts += [*(function.support or ()), *function.covariances]
        facts += [*function.semidefinite, *function.invertible]
        translate = Translator(leaves(function.args), [*expressions, *facts], function.origin)
        results = [centred_matrices(translate(expression)) for expression in expressions]
        self.formula = Formula(
            [],
            [Requirement(translate(fact), message) for fact, message in function.requirements],
            function.support and Support(*map(translate, function.support)),
            function.floor,
        )
        covariances = {translate(matrix): name for matrix, name in function.covariances.items()}
        self.matrix_checks = [
            (check, translate(matrix), name)
            for check in ("semidefinite", "invertible")
            for matrix, name in getattr(function, check).items()
        ]
        self.arguments = translate.variables()
        self.body = Body(function.name, self.arguments, covariances, translate.namer.taken)
        self.columns = [
            variable for variable in self.arguments if variable.flat_axes and function.takes_columns
        ]
        self.as_columns = self.body.namer("as_columns")
        self.batch_last = function.batch == "last"
        self.for_sympy = _stands_in_for_sympy(function, translate)

        ending = self._ending(results)
        for matrix in covariances:  # which checks those that the result has no need to factor
            self.body.factor(matrix)
        parameters, opening = self._parameters()
        for variable in self.arguments if self.batch_last or self.for_sympy else ():
            if variable.symbol in translate.indexed:
                name, read = variable.name, "batch_first" if self.batch_last else "unbatched"
                opening.append(f"{name} = {read}({name}, {name!r}, {len(variable.sizes)})")
        if self.body.lines or self.columns:
            checks = self._checks()
            used = _names_read("\n".join([*checks, *self.body.lines, *ending]))
            opening += [line for line in checks if ".shape[" not in line or line.split()[0] in used]
        kernel, names = f"_{function.name}", ", ".join(variable.name for variable in self.arguments)
        passes_on = [*opening, *self.body.lines, *ending] == [f"return {kernel}({names})"]
        self.source = "\n".join(
            [
                *[f"@{kernel}.shortcut"] * passes_on,
                f"def {function.name}({', '.join(parameters)}) -> {_annotation(function.result)}:",
                _docstring(function.doc, "    "),
                *(f"    {line}" for line in (*opening, *self.body.lines, *ending)),
            ]
        )

    def _parameters(self) -> tuple[list[str], list[str]]:
        """The parameters, and the lines that unpack those that are groups of arguments."""
        names = (variable.name for variable in self.arguments)
        parameters, unpacking = [], []
        for arg in self.function.args:
            name = _nested(arg, names)
            if isinstance(arg, _NESTS):
                targets, name = name, self.body.namer("group")
                unpacking.append(f"{targets} = unpacked({name})")
                parameters.append(f"{name}: Any")
            else:
                default = self.function.defaults.get(arg)
                parameters.append(f"{name}: ArrayLike{'' if default is None else f' = {default!r}'}")
        return parameters, unpacking

    def _check_first(self, results: list[Any]) -> None:
        """Scalars are checked before linear algebra can stumble on them. Arrays wait for the last kernel."""
        if any(map(_takes_linear_algebra, results)) or self.matrix_checks:
            late = [check for check in self.formula.requirements if contains(check.fact, Binder)]
            self._check([check for check in self.formula.requirements if check not in late])
            self.formula = self.formula._replace(requirements=late)
        for check, matrix, name in self.matrix_checks:
            self.body.lines.append(f"la.{check}({self.body.matrix(matrix)}, {name!r})")

    def _check(self, requirements: Sequence[Requirement]) -> None:
        if requirements:
            self.body.lines.append(self.body.kernel_call(Formula([sp.S.Zero], requirements)))

    def _table(self, table: Any) -> str:
        entry, axes = table_of(table)
        checks = [
            check._replace(fact=_entrywise(check.fact, *axes[-1])) for check in self.formula.requirements
        ]
        return self.body.kernel_call(self.formula._replace(results=[entry], requirements=checks, axes=axes))

    def _ending(self, results: list[Any]) -> list[str]:
        """The last lines. All the scalars come from one kernel, which also checks the requirements."""
        body, nest = self.body, self.function.result
        self._check_first(results)
        if isinstance(nest, Column | sp.FunctionMatrix) and self.formula.requirements:
            return [f"return {self._table(results[0])}"]

        scalars = [result for result in results if not _is_array(result)]
        # Even a constant takes the shape of the arguments.
        one_kernel = len(scalars) == len(results) and not any(map(_takes_linear_algebra, results))
        everything = [v.symbol for v in self.arguments if one_kernel or not v.sizes]
        stack = (len(scalars),) if len(scalars) >= _WIDE else ()
        call = (
            body.kernel_call(self.formula._replace(results=scalars, stack=stack), everything)
            if scalars
            else ""
        )
        call = f"unpacked({call})" if stack else call
        if not scalars:
            self._check(self.formula.requirements)
        plain = scalars and len(scalars) == len(results) and not any(map(_is_truth, results))
        flat = isinstance(nest, tuple | list) and not any(isinstance(part, _NESTS) for part in nest)
        if plain and not isinstance(nest, _NESTS):
            return [f"return {call}"]
        if plain and flat and len(nest) > 1:
            as_wanted = isinstance(nest, list) == bool(stack)
            return [f"return {call}" if as_wanted else f"return (*{call},)" if stack else f"return [*{call}]"]
        names = [body.namer("result") for _ in scalars]
        unused = iter(names)
        codes = [self._matrix(r, everything) if _is_array(r) else next(unused) for r in results]
        codes = [
            f"np.equal({code}, 1)" if _is_truth(r) else code for code, r in zip(codes, results, strict=True)
        ]
        return [f"{', '.join(names)} = {call}"] * bool(scalars) + [f"return {_nested(nest, iter(codes))}"]

    def _matrix(self, result: Any, everything: list[sp.Symbol]) -> str:
        if isinstance(result, Stacked):
            stack = tuple(map(int, result.lengths))
            array = self.body.kernel_call(Formula(result.entries, stack=stack), everything)
            if self.batch_last:
                return array
            # SymPy raises an error where a constant stands beside arrays.
            warns = self.for_sympy and all(map(free_in, result.entries))
            return f"batch_first({array}, 'the result', {len(stack)}{', warn=True' * warns})"
        if isinstance(result, sp.MatrixBase):
            return f"np.empty({result.shape})"
        value = self.body.matrix(result)
        if any(value == variable.name for variable in self.arguments) or isinstance(
            result, sp.Transpose | sp.MatrixSlice
        ):
            value += ".copy()"  # or it would be a view of the caller's array
        axes = tuple(axis for axis, length in enumerate(result.shape, -2) if length == 1)
        if axes and self.columns:
            return f"np.expand_dims({value}, {axes}) if {self.as_columns} else {value}"
        return f"np.expand_dims({value}, {axes})" if axes and (self.batch_last or self.for_sympy) else value

    def _checks(self) -> list[str]:
        """Lines that turn the arguments into arrays of the right shapes, and read the sizes from them."""
        lines = []
        if self.columns:
            names = ", ".join(variable.name for variable in self.columns)
            specs = ", ".join(f"({v.name}, {v.name!r}, {len(v.sizes)}, {v.flat_axes})" for v in self.columns)
            lines.append(f"{self.as_columns}, {names} = la.flattened({specs})")
        batch = ", batch=False" * self.body.uses_leading_axes
        sizes = [size for variable in self.arguments for size in variable.sizes if size is not None]
        unknown = sp.Tuple(*sizes).free_symbols - {variable.symbol for variable in self.arguments}
        rechecks = []

        def check(variable: Variable) -> str:
            lengths = [
                s if s is not None and s.is_polynomial() and not s.free_symbols & unknown else None
                for s in variable.sizes
            ]
            return (
                f"{variable.name} = la.argument({variable.name}, {variable.name!r}, {tuple(lengths)}{batch})"
            )

        for variable in sorted(self.arguments, key=lambda variable: len(variable.sizes)):
            lines.append(check(variable))
            unread = [
                (axis, s)
                for axis, s in enumerate(variable.sizes, -len(variable.sizes))
                if s and s.free_symbols & unknown
            ]
            for axis, size in unread:
                if found := size_solved(size, unknown):
                    unknown.remove(found[0])
                    lines.append(
                        f"{found[0]} = {variable.name}.shape[{axis}]{f' - {found[1]}' if found[1] else ''}"
                    )
                else:
                    rechecks.append(variable)
        return lines + [check(variable) for variable in dict.fromkeys(rechecks)]
