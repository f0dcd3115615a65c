"""Argument checks shared by the public functions. Kernels trust what has passed them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

type Seed = np.random.Generator | int | None


@dataclass(frozen=True)
class Domain:
    """The values an argument may take, and the words for them in an error message."""

    words: str
    low: float = -np.inf
    high: float = np.inf
    closed_low: bool = False
    closed_high: bool = False
    whole: bool = False

    def holds(self, values: np.ndarray) -> np.ndarray:
        """Say of each value whether it is allowed. NaN never is."""
        above: Callable = np.greater_equal if self.closed_low else np.greater
        below: Callable = np.less_equal if self.closed_high else np.less
        inside = above(values, self.low) & below(values, self.high)
        return inside & (values == np.floor(values)) if self.whole else inside


REAL = Domain("a finite number")
NUMBER = Domain("a number", closed_low=True, closed_high=True)
POSITIVE = Domain("a finite number above 0", 0)
NON_NEGATIVE = Domain("a finite number, 0 or above", 0, closed_low=True)
UNIT = Domain("between 0 and 1", 0, 1, closed_low=True, closed_high=True)
OPEN_UNIT = Domain("strictly between 0 and 1", 0, 1)
SHARE = Domain("a proportion, at least 0 and below 1", 0, 1, closed_low=True)
BINARY = Domain("0 or 1", 0, 1, closed_low=True, closed_high=True, whole=True)
COUNT = Domain("a whole number, 1 or above", 0, whole=True)
SEED = Domain("a whole number, 0 or above", 0, closed_low=True, whole=True)


def as_array(name: str, values: ArrayLike, domain: Domain = REAL) -> np.ndarray:
    """Return `values` as floats, or raise a ValueError that names the argument."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be {domain.words}, but {error}.") from None
    allowed = domain.holds(array)
    if not allowed.all():
        raise ValueError(f"{name} must be {domain.words}, but got {array[~allowed].flat[0]:g}.")
    return array


def as_number(name: str, value: ArrayLike, domain: Domain = REAL) -> float:
    """Return `value` as one float, or raise a ValueError that names the argument."""
    array = as_array(name, value, domain)
    if array.ndim:
        raise ValueError(f"{name} must be a single number, but got shape {array.shape}.")
    return float(array)


def as_count(name: str, value: int) -> int:
    """Return `value` as a positive integer, or raise a ValueError that names the argument."""
    return int(as_number(name, value, COUNT))


def broadcast(**arrays: np.ndarray) -> tuple[tuple[int, ...], list[np.ndarray]]:
    """Return the arrays' common shape, and each array stretched to it and flattened."""
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items() if array.ndim)
        raise ValueError(f"These shapes must match or broadcast: {shapes}.") from None
    return shape, [np.broadcast_to(array, shape).flatten() for array in arrays.values()]
