"""Hand what the compiler does not cover to `sympy.lambdify`, with the user's names kept out of its code."""

from __future__ import annotations

import builtins
import dis
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from types import CodeType
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.tensor.array.expressions import ArraySymbol

from derivations import terms as ours
from numeric.codegen.module import leaves
from numeric.codegen.names import CompileError, Namer, python_name

_COMPILED_MODULES = ("numpy", "scipy", "math")  # whose functions mean what ours do
_EXACT_MODULES = ("mpmath", "sympy")  # which can take infinite sums
_BUILTINS = {"abs", "all", "any", "complex", "float", "int", "len", "max", "min", "pow", "round", "sum"}


def _listed(modules: Any) -> list[Any]:
    single = isinstance(modules, dict | str) or not hasattr(modules, "__iter__")
    return [] if modules is None else [modules] if single else list(modules)


def _names(modules: Any) -> list[Any]:
    return [getattr(module, "__name__", module) for module in _listed(modules)]


def asks_for_sympy(options: Mapping[str, Any]) -> str:
    """Why these options of `sympy.lambdify` leave the meaning of the expression to it, or nothing."""
    if options["printer"] is not None:
        return "a printer is given"
    others = [name for name in _names(options["modules"]) if name and name not in _COMPILED_MODULES]
    return "modules names other functions than NumPy's and SciPy's" if others else ""


class Delegated:
    """A function made by `sympy.lambdify`, so with its speed and accuracy. `reason` says why."""

    backend = "sympy"

    def __init__(self, args: Sequence[Any], expr: Any, options: dict[str, Any], reason: str) -> None:
        self.reason, self._recipe = reason, (args, expr, options, reason)
        self._labels = _labels(expr)
        renamed = _Renamer(leaves(args), options["modules"])
        safe_args, safe_expr = _mapped(args, renamed), _mapped(expr, renamed)
        self._constants = renamed.constants(leaves(safe_expr))
        modules = options["modules"]
        if renamed.functions:
            modules = [renamed.functions, *(_listed(modules) or ["numpy", "scipy"])]
        self._function = sp.lambdify(
            [*safe_args, *self._constants], safe_expr, **options | {"modules": modules, "docstring_limit": 0}
        )
        known = {*self._function.__globals__, *_BUILTINS}
        if unknown := sorted(set(_globals_read(self._function.__code__)) - known):
            raise CompileError(f"cannot compile {', '.join(unknown)}: it has no numeric form")
        namer, kind = Namer(), inspect.Parameter.POSITIONAL_OR_KEYWORD
        names = [namer("group" if isinstance(arg, list) else python_name(arg)) for arg in args]
        self.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in names])

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if keywords or len(args) != len(self.__signature__.parameters):
            args = self.__signature__.bind(*args, **keywords).args
        result = self._function(*args, *self._constants.values())
        return _labelled(result, self._labels) if self._labels else result

    @property
    def source(self) -> str:
        raise AttributeError(f"this function has no source, since SymPy made it: {self.reason}")

    def __reduce__(self) -> Any:
        return Delegated, self._recipe

    def __repr__(self) -> str:
        return f"<function of {', '.join(self.__signature__.parameters)}, by SymPy: {self.reason}>"


class _Renamer:
    """Gives every variable a name of ours. SymPy writes names into its code as they are."""

    def __init__(self, args: Sequence[Any], modules: Any) -> None:
        self._given: dict[str, Any] = {}
        for module in reversed(_listed(modules)):
            self._given |= module if isinstance(module, dict) else {}
        self._is_exact = any(name in _EXACT_MODULES for name in _names(modules))
        self._fresh = (f"_v{n}" for n in count())
        self._names: dict[Any, str] = {}
        self._originals: dict[sp.Basic, sp.Basic] = {}
        self.functions: dict[str, Any] = {}
        self._done: dict[sp.Basic, sp.Basic] = {}
        for arg in args:
            if not (arg.is_symbol or isinstance(arg, ArraySymbol)) or isinstance(arg, sp.Indexed):
                self._done[arg] = sp.Symbol(next(self._fresh))  # such as f(t), which is passed as a number
        self._arguments = {name for arg in args for name in map(str, self(arg).free_symbols)}

    def _name(self, variable: Any) -> str:
        """Variables match by name, as they do in SymPy's code."""
        array, bracket, place = variable.name.partition("[")
        if bracket and array in self._names and place[:-1].isdecimal() and place.endswith("]"):
            return f"{self._names[array]}[{int(place[:-1])}]"  # an entry of a DeferredVector
        key = variable if variable.is_Dummy else variable.name
        return self._names.get(key) or self._names.setdefault(key, next(self._fresh))

    def __call__(self, term: Any) -> Any:
        if term not in self._done:
            self._done[term] = self._renamed(term)
        return self._done[term]

    def _renamed(self, term: Any) -> Any:
        if isinstance(term, sp.Symbol):
            kind = sp.DeferredVector if isinstance(term, sp.DeferredVector) else sp.Symbol
            self._originals[safe := kind(self._name(term), **term.assumptions0)] = term
            return safe
        if isinstance(term, sp.MatrixSymbol):
            self._originals[safe := sp.MatrixSymbol(self._name(term), *map(self, term.shape))] = term
            return safe
        if isinstance(term, sp.core.symbol.Str) or (not term.args and term.free_symbols):
            raise CompileError(f"cannot compile {term}: it is not a number")
        if isinstance(term, sp.Sum) and not self._is_exact and sp.Tuple(*term.limits).has(sp.oo, -sp.oo):
            raise CompileError(f"cannot compile {term}: it has infinitely many terms")
        parts = list(map(self, ours.children(term)))
        if isinstance(term, AppliedUndef):
            return self._function(term)(*parts)
        if all(new is old for new, old in zip(parts, ours.children(term), strict=True)):
            return term
        if isinstance(term, sp.MatrixBase):
            return type(term)(*term.shape, parts)
        return ours.with_children(term, parts, evaluate=not isinstance(term, sp.Add | sp.Mul | sp.Pow))

    def _function(self, call: Any) -> Any:
        """A name that is left as it is can only be looked up among the modules' functions."""
        name = call.name
        if name == python_name(name) and not hasattr(builtins, name):
            return call.func
        implementation = getattr(call, "_imp_", None) or self._given.get(name)
        if implementation is None:
            raise CompileError(f"cannot compile {call}: it has no numeric form")
        self.functions[safe := next(self._fresh)] = implementation
        return sp.Function(safe)

    def constants(self, expressions: Sequence[Any]) -> dict[sp.Basic, Any]:
        """The symbols that are no arguments, with the values that `modules` gives them."""
        free = {symbol for part in expressions for symbol in part.free_symbols if symbol in self._originals}
        others = {x: self._originals[x] for x in free if x.name.partition("[")[0] not in self._arguments}
        missing = sorted(x.name for x in others.values() if x.name not in self._given)
        if missing and not self._is_exact:
            raise CompileError(f"{', '.join(missing)} must be among the arguments")
        return {safe: self._given.get(symbol.name, symbol) for safe, symbol in others.items()}


def _has_labels(nest: Any) -> bool:
    return isinstance(nest, dict) and not any(isinstance(key, sp.Basic) for key in nest)


def _mapped(nest: Any, change: Callable[[Any], Any]) -> Any:
    """Keys that are text would become code, so such a dict becomes a list until `_labelled` restores it."""
    if isinstance(nest, dict) and not _has_labels(nest):
        return {_mapped(sp.sympify(k, strict=True), change): _mapped(v, change) for k, v in nest.items()}
    if isinstance(nest, dict | list | tuple):
        parts = [_mapped(part, change) for part in (nest.values() if isinstance(nest, dict) else nest)]
        return tuple(parts) if isinstance(nest, tuple) else parts
    return change(nest)


def _labels(nest: Any) -> Any:
    """The dicts of labels in a nest, and the way to them, or None if it has none."""
    if _has_labels(nest):
        return {key: _labels(part) for key, part in nest.items()}
    inner = list(map(_labels, nest)) if isinstance(nest, list | tuple) else []
    return inner if any(inner) else None


def _labelled(result: Any, labels: Any) -> Any:
    if isinstance(labels, dict):
        return dict(zip(labels, map(_labelled, result, labels.values()), strict=True))
    return type(result)(map(_labelled, result, labels)) if labels else result


def _globals_read(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        yield from _globals_read(inner) if isinstance(inner, CodeType) else ()
