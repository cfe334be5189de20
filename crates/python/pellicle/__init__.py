"""Imaging algorithms from the formula to the chip, on NumPy arrays.

The last two axes of an array are rows and columns, and any planes come before them. Every job takes
`backend=` ("auto", "reference", "cpu", "cuda" or "rtl"), `threads=` and `device=`. It releases the
GIL and can be interrupted with Ctrl-C. Bad input raises ValueError, a file error raises OSError,
and a missing backend raises RuntimeError. Warnings are issued as PellicleWarning, and notes go to
the logger "pellicle". After a job, `last_report()` returns its report.
"""

from ._call import PellicleWarning, last_report
from ._cores import Core, generate_core
from ._deconvolution import deconvolve, psf
from ._microscopy import Cameras, Microscopy, oqm
from ._native import __version__
from ._network import TimeSeries, network
from ._radar import Interferometry, insar
from ._spectral import composite, index, reflectance, temperature
from ._transform import convolve, dprt, idprt
from ._unwrapping import unwrap, unwrap_with_components, unwrap_with_field_map

__all__ = [
    "Cameras",
    "Core",
    "Interferometry",
    "Microscopy",
    "PellicleWarning",
    "TimeSeries",
    "__version__",
    "composite",
    "convolve",
    "deconvolve",
    "dprt",
    "generate_core",
    "idprt",
    "index",
    "insar",
    "last_report",
    "network",
    "oqm",
    "psf",
    "reflectance",
    "temperature",
    "unwrap",
    "unwrap_with_components",
    "unwrap_with_field_map",
]
