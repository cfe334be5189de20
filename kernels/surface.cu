// Support for the W-cycles of `relax`: conversion to and from fixed point, and the convergence test.
#include "fixed.cuh"

// In place: the words go in as floats.
KERNEL(THREADS) surface_to_fixed(int *down, int *across, int *b, Shape shape, double weight_scale, double b_scale) {
    auto scaled = [](int word, double scale) { return fixed::round_shift(i64(__int_as_float(word) * scale * 256), 8); };
    with_own_pixel(shape, [&](int, int, int at) {
        down[at] = lesser<i64>(scaled(down[at], weight_scale), fixed::FULL_WEIGHT);
        across[at] = lesser<i64>(scaled(across[at], weight_scale), fixed::FULL_WEIGHT);
        b[at] = scaled(b[at], b_scale);
    });
}

KERNEL(THREADS) surface_from_fixed(const int *states, float *heights, u64 *saturated, Shape shape) {
    with_own_pixel(shape, [&](int, int, int at) {
        heights[at] = fixed::estimate(states[at]) / fixed::TURN;
        fixed::count_saturated(states[at], saturated);
    });
}

// Each warp sums this many pixels, and the host adds the sums in order, so the result is deterministic.
constexpr int PIXELS_A_SUM = 4096;

// Calls `add(sums, weight, r, s)` for the edges of this warp's pixels, and stores the `sums`.
template <int N, class Sum, class Weight, class Add>
DEVICE void sum_over_edges(const Weight *down, const Weight *across, Sum *all_sums, Shape shape, Add add) {
    int warp = thread_number() / WARP, lane = thread_number() % WARP, first = warp * PIXELS_A_SUM;
    if (first >= shape.pixels()) return;
    Sum sums[N] = {};
#pragma unroll 4
    for (int r = first + lane; r < lesser(first + PIXELS_A_SUM, shape.pixels()); r += WARP) {
        // The weight of an edge from beyond the image is 0.
        add(sums, down[r], r, greater(r - shape.columns, 0));
        add(sums, across[r], r, greater(r - 1, 0));
    }
    repeat<N>([&](int k) {
        Sum sum = warp_sum(sums[k]);
        if (lane == 0) all_sums[N * warp + k] = sum;
    });
}

// The weighted squares of the change in the slopes, and the weights.
KERNEL(THREADS) surface_change_float(const float *down, const float *across, const float *d, const float *earlier,
                                     float *all_sums, Shape shape) {
    sum_over_edges<2>(down, across, all_sums, shape, [&](float *sums, float w, int r, int s) {
        float change = (d[r] - earlier[r]) - (d[s] - earlier[s]);
        sums[0] += w * (change * change), sums[1] += w;
    });
}

// The same exactly, with the low and the high 32 bits of each square apart.
KERNEL(THREADS) surface_change_fixed(const int *down, const int *across, const int *d, const int *earlier,
                                     u64 *all_sums, Shape shape) {
    auto moved = [&](int at) { return i64(fixed::estimate(d[at]) - fixed::estimate(earlier[at])); };
    sum_over_edges<3>(down, across, all_sums, shape, [&](u64 *sums, u64 w, int r, int s) {
        u64 square = (moved(r) - moved(s)) * (moved(r) - moved(s));
        sums[0] += w * u32(square), sums[1] += w * (square >> 32), sums[2] += w;
    });
}
