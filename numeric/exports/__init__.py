"""A function as a short module for NumPy, JAX, PyTorch or R, which needs nothing of ours."""

from __future__ import annotations

from numeric.codegen.module import Function
from numeric.exports.python import JaxWriter, NumpyWriter, TorchWriter
from numeric.exports.r import RWriter

WRITERS = {"numpy": NumpyWriter, "jax": JaxWriter, "torch": TorchWriter, "r": RWriter}


def export(function: Function, target: str) -> str:
    """The module's text. Raises `CompileError`, which names the part, for what the target lacks."""
    if target not in WRITERS:
        raise ValueError(f"the target is one of {', '.join(WRITERS)}, not {target!r}")
    return WRITERS[target](function).module()
