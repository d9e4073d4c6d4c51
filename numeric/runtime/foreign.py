"""Functions of other libraries, called once for each lane. Generated modules declare those they use."""

from __future__ import annotations

import ctypes
import math
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite.binding import add_symbol

from numeric.runtime.graph import Node
from numeric.runtime.vocabulary import number


def scipy_function(name: str, arity: int) -> Callable[..., Any]:
    """The function of doubles that `scipy.special.cython_special` has under this name."""
    from scipy.special import cython_special

    # Cython appends a flag to the arguments, and numbers the variants of an overloaded function.
    signature = f"double ({'double, ' * arity}int __pyx_skip_dispatch)".encode()
    has_signature = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_IsValid", ctypes.pythonapi)
    )
    address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    variant = next(
        capsule
        for exported, capsule in cython_special.__pyx_capi__.items()
        if exported.removeprefix("__pyx_fuse_").lstrip("0123456789_") == name
        and has_signature(capsule, signature)
    )
    add_symbol(f"scipy_special_{name}", address_in(variant, signature))
    return _foreign("foreign", (f"scipy_special_{name}", 1))


@cache
def mpmath_function(name: str, arity: int) -> Callable[..., Any]:
    """For what no compiled library offers. It is slow, and NaN where the value is not real."""
    import mpmath

    context, lock = mpmath.mp.clone(), threading.Lock()  # a context changes its own precision as it works
    context.dps = 20

    def callback(*args: float) -> float:
        try:
            with lock:
                value = math.nan if any(map(math.isnan, args)) else getattr(context, name)(*args)
        except Exception:  # mpmath has many ways to give up, and a helper thread has no one to tell
            return math.nan
        return float(value.real) if value.imag == 0 else math.nan

    add_symbol(f"mpmath_{name}_{arity}", id(callback))
    function: Any = _foreign("python", f"mpmath_{name}_{arity}")
    function.callback = callback  # compiled code holds only its address
    function.mpmath_name = name
    return function


def _foreign(operation: str, tag: Any) -> Callable[..., Any]:
    def call(*doubles: Node) -> Node:
        return Node(operation, *doubles, tag=tag)

    return lambda *args: number(0).through(call, list(map(number, args)))
