// Exact correlation by the direct sum. It wraps in the result's own type, which holds the result.
#include "basics.cuh"

constexpr int ROWS_A_THREAD = 8;

// Adds the terms of some columns of the kernel. `window` is the image, larger than the result by the kernel's size
// minus one. A thread slides down it, and reuses each pixel for all its rows.
template <class Word>
DEVICE void correlate(const Word *__restrict__ window, const Word *__restrict__ weights, Word *sums, Shape shape,
                      Shape kernel, int first_column, int end_column) {
    int top = thread_number() / shape.columns * ROWS_A_THREAD, column = thread_number() % shape.columns;
    if (top >= shape.rows) return;
    int last_row = shape.rows + kernel.rows - 2;
    i64 stride = shape.columns + kernel.columns - 1;

    Word totals[ROWS_A_THREAD] = {}, pixels[ROWS_A_THREAD];
    for (int v = first_column; v < end_column; v++) {
        auto pixel = [&](int down) { return window[lesser(top + down, last_row) * stride + column + v]; };
        repeat<ROWS_A_THREAD - 1>([&](int k) { pixels[k + 1] = pixel(k); });
#pragma unroll ROWS_A_THREAD
        for (int u = 0; u < kernel.rows; u++) {
            Word weight = weights[kernel.at(u, v)];
            repeat<ROWS_A_THREAD>([&](int k) {
                pixels[k] = k + 1 < ROWS_A_THREAD ? pixels[k + 1] : pixel(u + k);
                totals[k] += weight * pixels[k];
            });
        }
    }
    repeat<ROWS_A_THREAD>([&](int k) {
        if (top + k < shape.rows) sums[shape.at(top + k, column)] += totals[k];
    });
}

KERNEL(THREADS) correlate_32(const u32 *window, const u32 *weights, u32 *sums, Shape shape, Shape kernel,
                             int first_column, int end_column) {
    correlate(window, weights, sums, shape, kernel, first_column, end_column);
}

KERNEL(THREADS) correlate_64(const u64 *window, const u64 *weights, u64 *sums, Shape shape, Shape kernel,
                             int first_column, int end_column) {
    correlate(window, weights, sums, shape, kernel, first_column, end_column);
}
