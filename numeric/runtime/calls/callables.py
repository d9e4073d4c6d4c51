"""Functions that CPython enters at machine code. Only a call that no recent plan fits reaches Python."""

from __future__ import annotations

import ctypes
import hashlib
import linecache
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, update_wrapper
from inspect import signature
from types import MethodType
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from numeric.runtime.arrays import as_real_array
from numeric.runtime.calls.plans import LARGEST_WHOLE, Answer, Plan

if TYPE_CHECKING:
    from numeric.runtime.calls.encoding import Encoded

F = TypeVar("F", bound=Callable[..., Any])

_SCALARS = (float, int, np.floating, np.integer)
_RECENT_PLANS, _MOST_PLANS = 12, 1024


class _Function:
    """Follows the first of `plans` that fits its arguments, and calls `fallback` if none does."""

    source: str  # of the module that defines it, if it comes from `lambdify`
    __name__: str
    backend = "numeric"

    def __init__(self, fallback: Callable[..., Any], plans: list[Encoded]) -> None:
        self.fallback, self._plans = fallback, plans
        self._fallback_address, self._plans_address = id(fallback), id(plans)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        """CPython comes here only until the entry is set, which waits for the first plan of any function."""
        if not _dispatcher.cache_info().currsize:
            return self.fallback(*args, **keywords)
        self._entry = _dispatcher()
        return self(*args, **keywords)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        """As a function does, which also makes `help` treat it as one."""
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> Any:
        """By name, or as its source, so that workers need no SymPy."""
        return (load, (self.source, self.__name__)) if hasattr(self, "source") else self.__name__

    def __repr__(self) -> str:
        parameters = ", ".join(signature(self.fallback).parameters)
        return f"<compiled function {self.fallback.__name__}({parameters})>"

    def shortcut(self, function: F) -> F:
        """Decorates a function that only passes its arguments on to this one."""
        return cast(F, update_wrapper(Function(function, self._plans), function))


def _with_entry(base: type) -> Any:
    """A subclass with three more words, the first of which CPython calls. No class statement can say so."""
    text, integer, size = ctypes.c_char_p, ctypes.c_int, ctypes.c_ssize_t

    def structure(*kinds: Any) -> Any:
        return type("C", (ctypes.Structure,), {"_fields_": [(f"f{n}", kind) for n, kind in enumerate(kinds)]})

    member, slot = structure(text, integer, size, integer, text), structure(integer, ctypes.c_void_p)
    py_ssize_t, read_only, tp_members, base_type_with_vectorcall = 19, 1, 72, 1 << 10 | 1 << 11
    start, names = base.__basicsize__, (b"_entry", b"_plans_address", b"_fallback_address")
    members = (member * 5)(
        (b"__vectorcalloffset__", py_ssize_t, start, read_only),
        *((name, py_ssize_t, start + 8 * n) for n, name in enumerate(names)),
    )
    slots = (slot * 2)((tp_members, ctypes.addressof(members)))
    specification = structure(text, integer, integer, ctypes.c_uint, ctypes.c_void_p)(
        b"numeric.runtime.calls.callables.Function",
        start + 24,
        0,
        base_type_with_vectorcall,
        ctypes.addressof(slots),
    )
    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object)
    made = make(("PyType_FromSpecWithBases", ctypes.pythonapi))(ctypes.addressof(specification), (base,))
    made._names = members, specification  # the type points into their strings
    return made


if TYPE_CHECKING:
    Function = _Function
else:
    Function = _with_entry(_Function)


@cache
def _dispatcher() -> int:
    from numeric.runtime.calls.dispatch import dispatch
    from numeric.runtime.calls.machine import address_of

    return address_of(dispatch)


def _encoded(plan: Plan, args: Sequence[Any]) -> Encoded:
    from numeric.runtime.calls.encoding import encoded  # which imports Numba

    _dispatcher()
    return encoded(plan, args)


def planned(
    names: Sequence[str],
    planner: Callable[[Sequence[Any]], Plan | Answer | list[Any]],
    refined: Callable[[Sequence[Any], Any], Any] = lambda _, results: results,
) -> Function:
    """A function of numbers and arrays. The planner plans for them, answers, or converts them.

    `refined` may better the results of a call in which an integer had to be rounded to a double.
    """
    known: dict[Any, Encoded] = {}
    recent: list[Encoded] = []

    def fallback(*args: Any) -> Any:
        key: list[Any] = []
        for arg in args:
            if type(arg) is np.ndarray:
                key.append((arg.dtype.num, arg.dtype.byteorder, arg.shape, arg.strides))
            elif isinstance(arg, _SCALARS):
                if not isinstance(arg, float) and abs(float(arg)) >= LARGEST_WHOLE:
                    return refined(args, fallback(*(float(x) if x is arg else x for x in args)))
                key.append(type(arg))
            else:
                return function(*map(_readable, args, names))
        if (entry := known.get(geometry := tuple(key))) is None:
            if isinstance(plan := planner(args), Answer):
                return plan.results
            if not isinstance(plan, Plan):
                return function(*plan)
            if len(known) >= _MOST_PLANS:
                known.clear()
            entry = known[geometry] = _encoded(plan, args)
        recent[:] = entry, *recent[: _RECENT_PLANS - 1]
        return function(*args)

    function: Function = Function(fallback, recent)
    return function


def _readable(arg: Any, name: str) -> Any:
    return arg if isinstance(arg, _SCALARS) else as_real_array(arg, name)


@lru_cache(maxsize=256)
def load(source: str, name: str) -> Function:
    """The function `name` of the module whose text is `source`."""
    filename = f"<numeric.lambdify {hashlib.sha256(source.encode()).hexdigest()[:12]}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace: dict[str, Any] = {"__name__": "numeric.lambdified"}
    exec(compile(source, filename, "exec"), namespace)
    function = namespace[name]
    if not isinstance(function, Function):
        function = update_wrapper(Function(function, []), function)
    function.source = source
    return cast(Function, function)
