"""PyGMTSAR's own call of `snaphu`, with its own configuration, on a stack that has no scenes."""

import os
from types import SimpleNamespace

import numpy as np
import xarray
from pygmtsar import Stack

stack = object.__new__(Stack)
stack.basedir = os.getcwd()
stack.PRM_merged = lambda: SimpleNamespace(filename="scene.PRM")
phase, coherence = (
    xarray.DataArray(image, [("y", range(len(image))), ("x", range(image.shape[1]))])
    for image in np.load("inputs.npy")
)
result = stack.snaphu(phase, coherence, conncomp=True)
np.save("results.npy", [result.phase, result.conncomp])
print(result.attrs["snaphu"])
