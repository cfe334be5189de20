// The grid of `relax`'s smooth surface, like `relax/grid.rs` of pellicle-unwrap.
#pragma once
#include "basics.cuh"

DEVICE Shape nodes_of(Shape image) { return {image.rows / 2 + 1, image.columns / 2 + 1}; }

// The sum of the four nodes around a pixel, which may be the same ones; 0 outside the image.
DEVICE float sum_of_nodes(const float *nodes, Shape image, int i, int j) {
    if (!image.has(i, j)) return 0;
    Shape grid = nodes_of(image);
    auto column = [&](int j) { return nodes[grid.at(i / 2, j)] + nodes[grid.at((i + 1) / 2, j)]; };
    return column(j / 2) + column((j + 1) / 2);
}
