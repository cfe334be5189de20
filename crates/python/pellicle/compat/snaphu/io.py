"""As `snaphu.io`: what can stand for an array. `Raster` needs rasterio."""

import importlib
import os
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..._call import Array, Path

__all__ = ["InputDataset", "OutputDataset", "Raster"]

_Key = slice | tuple[slice, ...]


class _Shaped(Protocol):
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...


@runtime_checkable
class InputDataset(_Shaped, Protocol):
    """Anything that is read by slices, such as an array or an HDF5 dataset."""

    def __getitem__(self, key: _Key, /) -> ArrayLike: ...


@runtime_checkable
class OutputDataset(_Shaped, Protocol):
    """Anything that is written by slices."""

    def __setitem__(self, key: _Key, value: Array, /) -> None: ...


def _open(path: Path, mode: str, **options: Any) -> Any:
    return importlib.import_module("rasterio").open(os.fspath(path), mode, **options)


class Raster:
    """One band of a file that GDAL opens, which is read and written by slices.

    `dataset` is rasterio's. Its `width`, `height`, `mode`, `driver`, `crs`, `transform` and `closed`
    are this object's too.
    """

    ndim = 2
    dataset: Any
    band: int

    def __init__(
        self, fp: Path, mode: str = "r", band: int = 1, driver: str | None = None
    ) -> None:
        if mode not in ("r", "r+"):
            raise ValueError(f"mode is 'r' or 'r+', not {mode!r}; `create` makes files")
        self.dataset, self.band = _open(fp, mode, driver=driver), band
        if band not in self.dataset.indexes:
            self.close()
            raise IndexError(f"{fp} has bands 1 to {self.dataset.count}, not {band}")

    @classmethod
    def create(
        cls,
        fp: Path,
        width: int | None = None,
        height: int | None = None,
        dtype: DTypeLike | None = None,
        driver: str | None = None,
        crs: Any = None,
        transform: Any = None,
        nodata: float | None = None,
        *,
        like: Any = None,
        **kwargs: Any,
    ) -> Self:
        """Makes a file of one band. What is not given is taken from the raster `like`."""
        named: dict[str, Any] = {"width": width, "height": height, "driver": driver}
        named |= {"crs": crs, "transform": transform, "nodata": nodata}
        named["dtype"] = None if dtype is None else np.dtype(dtype)
        given = {name: value for name, value in named.items() if value is not None}
        inherited = {} if like is None else like.dataset.profile
        raster = object.__new__(cls)
        raster.dataset = _open(fp, "w+", **{**inherited, **kwargs, **given, "count": 1})
        raster.band = 1
        return raster

    def __getattr__(self, name: str) -> Any:
        shared = ("width", "height", "mode", "driver", "crs", "transform", "closed")
        if name not in shared:
            raise AttributeError(f"a Raster has no attribute {name!r}")
        return getattr(self.dataset, name)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.dataset.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        name = self.dataset.dtypes[self.band - 1]
        # rasterio reads complex integers as floats.
        return np.dtype("complex64" if name == "complex_int16" else str(name))

    @property
    def nodata(self) -> Any:
        return self.dataset.nodatavals[self.band - 1]

    def close(self) -> None:
        """Writes what is pending. It may be called again."""
        self.dataset.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _window(self, key: _Key) -> tuple[tuple[int, int], ...]:
        slices = (key, slice(None)) if isinstance(key, slice) else key
        spans = [range(n)[part] for part, n in zip(slices, self.shape, strict=True)]
        if any(span.step != 1 for span in spans):
            raise ValueError("a Raster takes slices with no step")
        return tuple((span.start, span.start + len(span)) for span in spans)

    def __getitem__(self, key: _Key, /) -> Array:
        return np.asarray(self.dataset.read(self.band, window=self._window(key)))

    def __setitem__(self, key: _Key, value: Array, /) -> None:
        self.dataset.write(value, self.band, window=self._window(key))

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> Array:
        if copy is False:
            raise ValueError("a Raster is in a file, so its array is always a copy")
        return np.asarray(self[:], dtype)

    def __repr__(self) -> str:
        return f"Raster(dataset={self.dataset!r}, band={self.band})"
