// Accumulation of residual maps; `arm/mod.rs` of pellicle-unwrap has the formulas.
#include "fixed.cuh"
#include "sweep.cuh"
#include "turns.cuh"

using namespace series;

// Between the levels. NaN marks a masked pixel of a phase.

KERNEL(THREADS) arm_residual(const float *g, const double *f, double *residual, Shape shape) {
    with_own_pixel(shape, [&](int, int, int at) { residual[at] = wrap(g[at] - f[at]); });
}

KERNEL(THREADS) arm_halve(const double *g, double *half, Shape shape) {
    with_own_pixel(shape.halved(), [&](int i, int j, int at) {
        // Adding to -0 changes nothing, not even the sign of a zero.
        double re = -0.0, im = -0.0;
        bool is_valid = false;
        for (int k = 0; k < 4; k++) {
            double phase = shape.get<double>(g, 2 * i + k / 2, 2 * j + k % 2, masked());
            if (!is_nan(phase)) re += series::cos(phase), im += series::sin(phase), is_valid = true;
        }
        half[at] = is_valid ? angle(re, im) : masked();
    });
}

KERNEL(THREADS) arm_enlarge(const double *half_f, const double *half_phase, double *f, Shape shape) {
    with_own_pixel(shape, [&](int i, int j, int at) {
        auto tap = [](int index, bool is_far) { return index / 2 + (is_far ? 2 * (index % 2) - 1 : 0); };
        double sum = 0, total = 0;
        repeat<4>([&](int k) {
            int row = tap(i, k / 2), column = tap(j, k % 2);
            if (is_nan(shape.halved().get<double>(half_phase, row, column, masked()))) return;
            double share = (k / 2 ? 0.25 : 0.75) * (k % 2 ? 0.25 : 0.75);
            sum += share * half_f[shape.halved().at(row, column)];
            total += share;
        });
        f[at] = total > 0 ? sum / total : 0.0;
    });
}

KERNEL(THREADS) arm_accumulate(const double *more, double *f, Shape shape) {
    with_own_pixel(shape, [&](int, int, int at) { f[at] += more[at]; });
}

// One level in floating point.

// A target of +0 marks a missing edge, as outside the image. A true zero is stored as -0.
constexpr float NO_EDGE = 0.0f;

// The targets are rho / (1 + lambda), which is what (9) needs.
KERNEL(THREADS) arm_start_float(const double *g, const double *f, float *down, float *across, float *delta,
                                Shape shape, double lambda) {
    with_own_pixel(shape, [&](int i, int j, int r) {
        auto target = [&](int s) {
            float target = wrap(g[r] - g[s] - f[r] + f[s]) / (1 + lambda);
            return is_nan(target) ? NO_EDGE : target == 0 ? -0.0f : target;
        };
        down[r] = i > 0 ? target(r - shape.columns) : NO_EDGE;
        across[r] = j > 0 ? target(r - 1) : NO_EDGE;
        delta[r] = 0;
    });
}

// `count` sweeps, at most two. The weights follow from delta, so they are never stored.
KERNEL(PATCH_THREADS, 2) arm_sweeps(const float *down, const float *across, const float *deltas, float *new_deltas,
                                    Shape shape, float lambda, float one_over_mu, int is_first, int count) {
    __shared__ Board<float> board;
    Place place(shape);
    Patch<float> delta;
    Edges<float> targets, squared_weights;
    delta.load(deltas, place);
    targets.load(down, across, place);

#pragma unroll 1
    for (int done = 0; done < count; done++) {
        // The first sweep has w = 1.
        float gain = is_first && done == 0 ? 0.0f : one_over_mu;
        // (10)
        squared_weights.fill([&](int axis, int i, int j, int i_s, int j_s) {
            float target = targets(axis, i, j), step = delta(i, j) - delta(i_s, j_s);
            float misfit = square(target * (1 + lambda) - step) + lambda * step * step;
            return only_if(__float_as_uint(target) != __float_as_uint(NO_EDGE), 1 / square(1 + misfit * gain));
        });
        // (9)
        delta.sweep(board, place, [&](int i, int j) {
            Around<float> w = squared_weights.around(i, j);
            return relax(right_hand_side(w, targets.around(i, j)), w, delta.around(i, j));
        });
    }
    place.each_kept([&](int i, int j, int at) { new_deltas[at] = delta(i, j); });
}

KERNEL(THREADS) arm_finish_float(const float *delta, double *f, Shape shape) {
    with_own_pixel(shape, [&](int, int, int at) { f[at] += delta[at]; });
}

// One level in fixed point. Its sweeps are in steps.cu.

KERNEL(THREADS) arm_start_fixed(const double *g, const double *f, int *states, int *sources, u32 *weights, Shape shape) {
    with_own_pixel(shape, [&](int, int, int at) {
        double residual = wrap(g[at] - f[at]);
        states[at] = is_nan(residual) ? 0 : fixed::VALID;
        sources[at] = is_nan(residual) ? 0 : u16(int(rint(residual * fixed::TURN)));
        weights[at] = u32(fixed::FULL_WEIGHT) << 16 | fixed::FULL_WEIGHT;
    });
}

KERNEL(THREADS) arm_finish_fixed(const int *states, double *f, u64 *saturated, Shape shape, double lambda) {
    with_own_pixel(shape, [&](int, int, int at) {
        f[at] += fixed::estimate(states[at]) / (fixed::TURN * (1 + lambda));
        fixed::count_saturated(states[at], saturated);
    });
}
