"""a·b + c with one rounding, as a ufunc. The error bounds rest on it, and NumPy has none."""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding

from numeric.runtime.calls.plans import c_api
from numeric.runtime.processor import FEATURES

_OPERAND = """
  %where{0} = getelementptr ptr, ptr %data, i64 {0}
  %start{0} = load ptr, ptr %where{0}
  %stride{0} = getelementptr i64, ptr %steps, i64 {0}
  %step{0} = load i64, ptr %stride{0}
  %offset{0} = mul i64 %n, %step{0}
  %at{0} = getelementptr i8, ptr %start{0}, i64 %offset{0}
"""
_LOOP = f"""
declare double @llvm.fma.f64(double, double, double)
define void @loop(ptr noalias %data, ptr noalias %lengths, ptr noalias %steps, ptr %unused) {{
entry:
  %count = load i64, ptr %lengths
  br label %test
test:
  %n = phi i64 [0, %entry], [%next, %body]
  %more = icmp slt i64 %n, %count
  br i1 %more, label %body, label %done
body:
  {"".join(map(_OPERAND.format, range(4)))}
  %a = load double, ptr %at0
  %b = load double, ptr %at1
  %c = load double, ptr %at2
  %result = call double @llvm.fma.f64(double %a, double %b, double %c)
  store double %result, ptr %at3
  %next = add i64 %n, 1
  br label %test
done:
  ret void
}}
"""
_alive: list[Any] = []  # the ufunc only points to its code, its types and its name


@cache
def fused_multiply_add() -> Any:
    """Numba would take as long to make this as to compile the formula itself."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine(
        features=",".join(FEATURES), opt=1, jit=True
    )
    engine = binding.create_mcjit_compiler(binding.parse_assembly(_LOOP), machine)
    engine.finalize_object()
    loops = (ctypes.c_void_p * 1)(engine.get_function_address("loop"))
    types, name, no_identity = bytes([np.dtype(float).num] * 4), b"fma", -1
    _alive.append((engine, loops, types, name))
    pointer, integer = ctypes.c_void_p, ctypes.c_int
    make = ctypes.PYFUNCTYPE(ctypes.py_object, *[pointer] * 3, *[integer] * 4, pointer, pointer, integer)
    from_loops = make(c_api("_UFUNC_API")[1])  # PyUFunc_FromFuncAndData
    return from_loops(loops, None, types, 1, 3, 1, no_identity, name, None, 0)
