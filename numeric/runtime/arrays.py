"""Read what users pass as arrays."""

from __future__ import annotations

import warnings
from numbers import Number
from typing import Any, TypeAlias

import numpy as np

Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.float64]]"
Values: TypeAlias = "float | Floats"  # a float if no argument has a batch

READ_IN_PLACE = frozenset(map(np.dtype, "dfqlihbQLIHB?"))


class NotReal(TypeError):
    """An argument holds complex numbers, symbols or other objects that other code might compute with."""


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
        raise NotReal(f"{name} must be a real number or an array of them: {error}") from None
    raise (NotReal if array.dtype.kind in "cO" and value is not None else TypeError)(
        f"{name} must be a real number or an array of them, not {type(value).__name__} ({array.dtype})"
    )


def unpacked(group: Any) -> Any:
    """The members of a group of arguments or results, which an array holds along its first axis."""
    if type(group) is np.ndarray:
        return group.tolist() if group.ndim == 1 else list(group)
    return group


def batch_first(value: Any, name: str, rank: int, warn: bool = False) -> Any:
    """A view with the first `rank` axes last."""
    array = value if type(value) is np.ndarray else as_real_array(value, name)
    if array.ndim <= rank:
        return array
    if warn:
        warnings.warn(
            "the axes that run over points come first in this result, and last in SymPy's: "
            'pass batch="first" to lambdify to keep that, or batch="last" for SymPy\'s order',
            stacklevel=2,
        )
    return array.transpose(*range(rank, array.ndim), *range(rank))


def unbatched(value: Any, name: str, rank: int) -> Any:
    """An array with no spare axis. With one, the two layouts would read different entries."""
    array = as_real_array(value, name)
    if array.ndim > rank:
        raise ValueError(
            f'{name} has more axes than subscripts: pass batch="last" to lambdify if {name}[0] means '
            f'{name}[0, ...], as in SymPy, or batch="first" if it means {name}[..., 0]'
        )
    return array


def _is_number(value: object) -> bool:
    return isinstance(value, Number) or hasattr(value, "__float__")
