// Exact correlation by the direct sum, which wraps in the result's own type; and the stages of an exact transform.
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

// The number-theoretic transform. All values are below the prime, modulo which 2^64 is 2^32 - 1 and 2^96 is -1.
constexpr u64 PRIME = 0xffffffff00000001ull;

DEVICE u64 minus(u64 a, u64 b) { return a < b ? a - b + PRIME : a - b; }
DEVICE u64 plus(u64 a, u64 b) { return minus(a, PRIME - b); }

DEVICE u64 times(u64 a, u64 b) {
    u64 a0 = u32(a), a1 = a >> 32, b0 = u32(b), b1 = b >> 32;
    u64 first = a1 * b0 + (a0 * b0 >> 32), second = a0 * b1 + u32(first);
    u64 low = a * b, high = a1 * b1 + (first >> 32) + (second >> 32);
    return plus(minus(low < PRIME ? low : low - PRIME, high >> 32), u64(u32(high)) * 0xffffffffull);
}

// The first powers of a root.
KERNEL(THREADS) ntt_roots(u64 *roots, i64 root, int count) {
    int at = thread_number();
    if (at >= count) return;
    u64 square = root, power = 1;
    for (int rest = at; rest > 0; rest >>= 1, square = times(square, square))
        if (rest & 1) power = times(power, square);
    roots[at] = power;
}

// Calls `step(first, second, root)` for this thread's butterfly, whose values are `span` apart.
template <class Step> DEVICE void with_own_butterfly(u64 *values, const u64 *roots, int span, int count, Step step) {
    int at = thread_number(), within = at & (span - 1), first = 2 * at - within;
    if (at < count) step(values[first], values[first + span], roots[within * (count / span)]);
}

// One stage, by decimation in frequency. The spectrum is in bit-reversed order.
KERNEL(THREADS) ntt_forward(u64 *values, const u64 *roots, int span, int count) {
    with_own_butterfly(values, roots, span, count, [](u64 &a, u64 &b, u64 root) {
        u64 difference = minus(a, b);
        a = plus(a, b), b = times(difference, root);
    });
}

// One stage, by decimation in time.
KERNEL(THREADS) ntt_inverse(u64 *values, const u64 *roots, int span, int count) {
    with_own_butterfly(values, roots, span, count, [](u64 &a, u64 &b, u64 root) {
        u64 turned = times(b, root);
        b = minus(a, turned), a = plus(a, turned);
    });
}

KERNEL(THREADS) ntt_multiply(u64 *values, const u64 *factors, int count) {
    int at = thread_number();
    if (at < count) values[at] = times(values[at], factors[at]);
}
