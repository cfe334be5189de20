"""Pellicle under the signatures of scikit-image, snaphu-py and ISCE2.

    from pellicle.compat import unwrap_phase  # was skimage.restoration
    from pellicle.compat import snaphu        # was import snaphu
    from pellicle.compat import Snaphu        # was contrib.Snaphu.Snaphu

What the originals can do and these cannot raises NotImplementedError.
"""

from . import snaphu
from ._skimage import frt2, ifrt2, richardson_lucy, unwrap_phase
from .snaphu import Snaphu
from .snaphu import unwrap as snaphu_unwrap

__all__ = [
    "Snaphu",
    "frt2",
    "ifrt2",
    "richardson_lucy",
    "snaphu",
    "snaphu_unwrap",
    "unwrap_phase",
]
