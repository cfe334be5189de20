"""Pellicle under the names of snaphu-py, and ISCE2's class `Snaphu`.

To make a program that says `import snaphu` use it, run this first:

    sys.modules["snaphu"] = pellicle.compat.snaphu
"""

from ..._native import __version__
from . import io
from ._arrays import get_snaphu_version, grow_conncomps, unwrap
from ._isce import Snaphu

__all__ = [
    "Snaphu",
    "__version__",
    "get_snaphu_version",
    "grow_conncomps",
    "io",
    "unwrap",
]
