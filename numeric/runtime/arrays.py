"""Read what users pass as arrays."""

from __future__ import annotations

from numbers import Number
from typing import Any, TypeAlias

import numpy as np

Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.float64]]"
Values: TypeAlias = "float | Floats"  # a float if no argument has a batch

READ_IN_PLACE = frozenset(map(np.dtype, "dfqlihbQLIHB?"))


def as_real_array(value: Any, name: str) -> np.ndarray[Any, Any]:
    """An array of a type that compiled code reads. Masked and missing entries become NaN."""
    if type(value) is np.ndarray and value.dtype in READ_IN_PLACE:
        return value
    if isinstance(value, np.ma.MaskedArray):
        value = np.ma.filled(value.astype(float), np.nan)
    try:
        # NumPy would first look for other interfaces, which takes pandas 10 µs to deny.
        array = np.asarray(value.__array__() if hasattr(type(value), "__array__") else value)
        if array.dtype in READ_IN_PLACE:
            return array
        if array.dtype.kind == "O" and hasattr(value, "isna"):  # pandas has a missing value of its own
            array = np.where(value.isna(), np.nan, array)
        if array.dtype.kind in "fiu" or (array.dtype.kind == "O" and all(map(_is_number, array.flat))):
            return array.astype(float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be a real number or an array of them: {error}") from None
    raise TypeError(
        f"{name} must be a real number or an array of them, not {type(value).__name__} ({array.dtype})"
    )


def _is_number(value: object) -> bool:
    return isinstance(value, Number) or hasattr(value, "__float__")
