"""snaphu-py's functions. They work in memory, and write no scratch files."""

from typing import Any

import numpy as np

from ..._call import Array, filled
from ..._unwrapping import unwrap_with_components

# SNAPHU's default, which snaphu-py has no argument for.
_MAX_COMPONENTS = 32
_KINDS = {"c": "complex", "f": "floating-point", "iu": "integer", "biuf": "real"}


def get_snaphu_version() -> str:
    """The version of SNAPHU that Pellicle stands in for."""
    return "2.0.7"


def unwrap(
    igram: Any,
    corr: Any,
    nlooks: float,
    cost: str = "smooth",
    init: str = "mcf",
    *,
    mask: Any = None,
    min_conncomp_frac: float = 0.01,
    phase_grad_window: tuple[int, int] = (7, 7),
    ntiles: tuple[int, int] = (1, 1),
    tile_overlap: int | tuple[int, int] = 0,
    nproc: int = 1,
    tile_cost_thresh: int = 500,
    min_region_size: int = 100,
    single_tile_reoptimize: bool = True,
    regrow_conncomps: bool = True,
    scratchdir: object = None,
    delete_scratch: bool = True,
    unw: Any = None,
    conncomp: Any = None,
) -> tuple[Any, Any]:
    """As `snaphu.unwrap`: the phase, up to whole cycles, and its components.

    The arguments that tune SNAPHU's solver have no effect, and all cores are used. A pixel that is
    left out keeps its wrapped phase, and has the label 0.
    """
    if init not in ("mst", "mcf"):
        raise ValueError(f"init is 'mst' or 'mcf', not {init!r}")
    _check_settings(nlooks, cost, min_conncomp_frac)
    _check_datasets(
        igram=(igram, "c"),
        corr=(corr, "biuf"),
        mask=(mask, "biuf"),
        unw=(unw, "f"),
        conncomp=(conncomp, "iu"),
    )
    values = _read(igram)
    used = np.isfinite(values) & (values != 0)
    phase, labels = _solve(values, corr, [used, mask], nlooks, min_conncomp_frac)
    is_left_out = np.isnan(phase)
    phase[is_left_out] = np.angle(np.nan_to_num(values[is_left_out]))
    return _into(unw, phase.astype(np.float32, copy=False)), _into(conncomp, labels)


def grow_conncomps(
    unw: Any,
    corr: Any,
    nlooks: float,
    cost: str = "smooth",
    *,
    mag: Any = None,
    mask: Any = None,
    min_conncomp_frac: float = 0.01,
    scratchdir: object = None,
    delete_scratch: bool = True,
    conncomp: Any = None,
) -> Any:
    """As `snaphu.grow_conncomps`: the components of a phase that is already unwrapped.

    A pixel has the label 0 if its phase is NaN, or its magnitude or its mask is 0.
    """
    _check_settings(nlooks, cost, min_conncomp_frac)
    _check_datasets(
        unw=(unw, "f"),
        corr=(corr, "biuf"),
        mag=(mag, "biuf"),
        mask=(mask, "biuf"),
        conncomp=(conncomp, "iu"),
    )
    values = _read(unw)
    masks = [np.isfinite(values), mag, mask]
    _, labels = _solve(values, corr, masks, nlooks, min_conncomp_frac)
    return _into(conncomp, labels)


def _check_settings(nlooks: float, cost: str, min_conncomp_frac: float) -> None:
    if cost == "topo":
        raise NotImplementedError("snaphu-py has no cost 'topo': use 'smooth'")
    if cost not in ("smooth", "defo"):
        raise ValueError(f"cost is 'smooth' or 'defo', not {cost!r}")
    if not nlooks >= 1:
        raise ValueError(f"nlooks must be at least 1, not {nlooks}")
    if not 0 <= min_conncomp_frac <= 1:
        raise ValueError(f"min_conncomp_frac is from 0 to 1, not {min_conncomp_frac}")


def _check_datasets(**datasets: tuple[Any, str]) -> None:
    """Each comes with the kinds of NumPy type that it may have, and has the first's shape."""
    first, (image, _) = next(iter(datasets.items()))
    if len(image.shape) != 2:
        raise ValueError(f"{first} must have 2 axes, not {len(image.shape)}")
    for name, (dataset, kinds) in datasets.items():
        if dataset is None:
            continue
        if tuple(dataset.shape) != tuple(image.shape):
            raise ValueError(f"{name} is {dataset.shape}, and {first} {image.shape}")
        if np.dtype(dataset.dtype).kind not in kinds:
            raise TypeError(f"{name} must be {_KINDS[kinds]}, not {dataset.dtype}")


def _read(dataset: Any) -> Array:
    """Slices read an `io.Raster` and an HDF5 dataset as well as an array."""
    return filled(dataset[:, :], np.nan)


def _solve(
    values: Array, corr: Any, masks: list[Any], nlooks: float, min_share: float
) -> tuple[Array, Array]:
    """Unwraps complex values, and only labels real ones."""
    used = np.ones(values.shape, bool)
    for mask in masks:
        if mask is not None:
            used &= np.nan_to_num(_read(mask)) != 0
    if not used.any():
        return np.full(used.shape, np.nan), np.zeros(used.shape, np.uint32)
    coherence = np.nan_to_num(_read(corr)).clip(0, 1)
    phase, labels = unwrap_with_components(
        values, coherence, used, looks=nlooks, unwrapped=values.dtype.kind != "c"
    )
    # The labels are in order of size.
    sizes = np.bincount(labels.ravel())[1 : _MAX_COMPONENTS + 1]
    labels[labels > np.sum(sizes >= int(min_share * labels.size))] = 0
    return phase, labels


def _into(dataset: Any, values: Array) -> Any:
    if dataset is None:
        return values
    dataset[:, :] = values.astype(dataset.dtype, copy=False)
    return dataset
