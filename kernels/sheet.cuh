// The stencil operations of `relax`, tile by tile in shared memory, like `tiles.rs` of pellicle-unwrap.
//
// A sheet is one quantity over a tile and its halo, as a flat row-major array. Each shift invalidates one more ring, so
// a result is valid on the tile as long as its shifts add up to at most the halo.
#pragma once
#include "turns.cuh"

constexpr int TILE_SIDE = 32, SHEET_HALO = 6;
constexpr int SHEET_SIDE = TILE_SIDE + 2 * SHEET_HALO, SHEET_AREA = SHEET_SIDE * SHEET_SIDE;

// The row and the column, in the image, of a position on this block's sheets.
DEVICE int row_of(int k) { return int(blockIdx.y) * TILE_SIDE - SHEET_HALO + k / SHEET_SIDE; }
DEVICE int column_of(int k) { return int(blockIdx.x) * TILE_SIDE - SHEET_HALO + k % SHEET_SIDE; }

// Calls `step(k)` for each position. It may write any sheet there, but not one that it reads elsewhere.
template <class Step> DEVICE void each_on_sheet(Step step) {
#pragma unroll 1
    for (int k = threadIdx.x; k < SHEET_AREA; k += THREADS) step(k);
    __syncthreads();
}

// Calls `step(k, at)` for each pixel of the tile, always on the same thread.
template <class Step> DEVICE void each_in_tile(Shape shape, Step step) {
#pragma unroll 1
    for (int pixel = threadIdx.x; pixel < TILE_SIDE * TILE_SIDE; pixel += THREADS) {
        int k = (pixel / TILE_SIDE + SHEET_HALO) * SHEET_SIDE + pixel % TILE_SIDE + SHEET_HALO;
        if (shape.has(row_of(k), column_of(k))) step(k, shape.at(row_of(k), column_of(k)));
    }
    __syncthreads();
}

// The position `by` pixels on along `axis`.
DEVICE int shifted(int k, int axis, int by) {
    int to = k + by * (axis == 0 ? SHEET_SIDE : 1);
    return by < 0 ? greater(to, 0) : lesser(to, SHEET_AREA - 1);
}
DEVICE int before(int k, int axis) { return shifted(k, axis, -1); }
DEVICE int after(int k, int axis) { return shifted(k, axis, 1); }

template <class T> DEVICE T pixel(const T *image, Shape shape, int k, T outside = T()) {
    return shape.get(image, row_of(k), column_of(k), outside);
}

using Sheet = float[SHEET_AREA];

template <int COUNT> DEVICE void sum_along(const Sheet &from, Sheet &to, int axis, int apart) {
    each_on_sheet([&](int k) {
        float sum = from[shifted(k, axis, -(COUNT / 2) * apart)];
        repeat<COUNT - 1>([&](int term) { sum += from[shifted(k, axis, (term + 1 - COUNT / 2) * apart)]; });
        to[k] = sum;
    });
}

// The sum over the SIDE x SIDE pixels around each, in place.
template <int SIDE> DEVICE void window_sum(Sheet &sheet, Sheet &spare) {
    if constexpr (SIDE == 9) {
        repeat<2>([&](int axis) { sum_along<3>(sheet, spare, axis, 1), sum_along<3>(spare, sheet, axis, 3); });
    } else {
        sum_along<SIDE>(sheet, spare, 0, 1), sum_along<SIDE>(spare, sheet, 1, 1);
    }
}
