"""dolphin's unwrapping step, and its regrowing of components. The manual's recipe may come before it."""

import sys

from dolphin.unwrap import grow_conncomp_snaphu, run
from dolphin.workflows import UnwrapOptions

options = UnwrapOptions(unwrap_method="snaphu", zero_where_masked=False)
options.snaphu_options.cost = "defo"
options.snaphu_options.ntiles = (2, 2)
options.snaphu_options.tile_overlap = (60, 60)
(phase,), (labels,) = run(
    ["pair.int.tif"],
    ["pair.cor.tif"],
    ".",
    unwrap_options=options,
    nlooks=5,
    mask_filename="mask.tif",
)
labels.rename("first.tif")
grow_conncomp_snaphu(phase, "pair.cor.tif", 5, mask_filename="mask.tif")
print(sys.modules["snaphu"].__name__)
