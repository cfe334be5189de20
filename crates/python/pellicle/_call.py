"""What all jobs share: passing arrays and options in, and results and warnings out."""

import datetime
import inspect
import json
import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Array = NDArray[Any]
Path = str | os.PathLike[str]
_Function = TypeVar("_Function", bound=Callable[..., Any])

_LOG = logging.getLogger("pellicle")
_REPORT: ContextVar[dict[str, Any]] = ContextVar("report")


class PellicleWarning(UserWarning):
    """The result may not be what you expect."""


def last_report() -> dict[str, Any]:
    """The report of the last job that this thread finished.

    It has the keys that the command prints for that job with --json, such as `residues` and
    `converged` for `unwrap`. It is empty before the first job, and after one that failed.
    """
    return dict(_REPORT.get({}))


def with_help(options: type) -> Callable[[_Function], _Function]:
    """Appends the list of these options to a function's docstring."""

    def append(function: _Function) -> _Function:
        parts = [inspect.getdoc(function), inspect.getdoc(options)]
        function.__doc__ = "\n\n".join(filter(None, parts))
        return function

    return append


def gathered(values: ArrayLike) -> Array:
    """Converts `values` to an array, which is masked if `values` is or contains a masked array."""
    if isinstance(values, list | tuple) and has_mask(values):
        return np.ma.stack([gathered(one) for one in values])
    return values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)


def filled(values: ArrayLike, fill: float) -> Array:
    """Replaces masked samples with `fill`. A `fill` of NaN converts integers to floats."""
    array = gathered(values)
    if not np.ma.is_masked(array):
        return np.asarray(array)
    dtype = np.result_type(array, np.float32) if np.isnan(fill) else array.dtype
    return np.asarray(np.ma.filled(array.astype(dtype, copy=False), fill))


def has_mask(values: object) -> bool:
    """Whether it is a masked array, or a list with one."""
    if isinstance(values, list | tuple):
        return any(map(has_mask, values))
    return isinstance(values, np.ma.MaskedArray)


def masked_like(result: Array, *inputs: object) -> Array:
    """Masks the NaN samples of a result, if any input is a masked array."""
    if any(map(has_mask, inputs)):
        return np.ma.MaskedArray(result, np.isnan(result))
    return result


def _readable(name: str, array: Array) -> Array:
    """Copies an array only if Rust cannot view its type, byte order or alignment."""
    if not 2 <= array.ndim <= 32:
        raise ValueError(
            f"{name}, of shape {array.shape}, is not an image: give 2 to 32 axes"
        )
    wider = {"?": np.uint8, "e": np.float32, "g": np.float64, "G": np.complex128}
    dtype = wider.get(array.dtype.char, array.dtype.newbyteorder("="))
    is_skewed = any(stride % (array.itemsize or 1) for stride in array.strides)
    return np.require(array, dtype, ["A", "C"] if is_skewed else ["A"])


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"{value!r} is no value for an option")


def _as_json(options: Mapping[str, Any]) -> str:
    fields = []
    for name, value in options.items():
        try:
            text = json.dumps(value, default=_plain, allow_nan=False)
        except ValueError:
            # Samples that are not finite are no data in any case.
            if name == "nodata":
                continue
            raise ValueError(f"{name} is {value}: give finite numbers") from None
        fields.append(f"{json.dumps(name.removesuffix('_'))}: {text}")
    return "{" + ", ".join(fields) + "}"


def _warn(text: str) -> None:
    """Issues a warning that points at the caller's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("pellicle."):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, PellicleWarning, stacklevel=level)


def call(
    job: str, arrays: Iterable[tuple[str, Array | None]], options: Mapping[str, Any]
) -> tuple[dict[str, Array], dict[str, Any]]:
    """Runs a job, and returns the results by name and the report."""
    _REPORT.set({})
    given = [(name, _readable(name, one)) for name, one in arrays if one is not None]
    if isinstance(options.get("path"), str | os.PathLike):
        os.stat(options["path"])  # For FileNotFoundError and its kin.
    results, said = _native.call(job, given, _as_json(options))
    report = json.loads(said)
    _REPORT.set(report)
    for note in report["notes"]:
        _LOG.info("%s", note)
    for warning in report["warnings"]:
        _warn(warning)
    return dict(results), report


def one(job: str, arrays: Iterable[tuple[str, Array | None]], **options: Any) -> Array:
    return call(job, arrays, options)[0]["result"]
