"""Other libraries' arrays as NumPy's. They are known by what they can do, so none of those libraries is imported."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from deteval.data.arrays import Array

CONVERSION_ERRORS = (TypeError, ValueError, OverflowError, RuntimeError)


def to_numpy(values: Any, dtype: type | None = None) -> Array:
    """May share memory with `values`. Raises one of `CONVERSION_ERRORS`."""
    values = _on_host(values)
    try:
        return np.asarray(values, dtype)
    except CONVERSION_ERRORS:
        # A list of tensors, or a table's column with a list in each cell.
        entries = values if isinstance(values, list | tuple) else np.asarray(values).tolist()
        if not isinstance(entries, list | tuple):
            raise
        return np.asarray([to_numpy(entry, dtype) for entry in entries], dtype)


def _on_host(values: Any) -> Any:
    if hasattr(values, "detach") and hasattr(values, "cpu"):
        tensor = values.detach().cpu()
        # NumPy has no bfloat16 or float8, and float32 holds every value of theirs.
        return (tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor).numpy()
    if hasattr(values, "__cuda_array_interface__") and hasattr(values, "get"):
        return values.get()
    if hasattr(values, "filled") and np.ma.is_masked(values):
        raise ValueError("some of its values are masked")
    return list(values) if isinstance(values, Iterator) else values
