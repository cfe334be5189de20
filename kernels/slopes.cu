// The local slopes of `relax`, and the equations of its smooth surface. It follows `relax/cpu/slopes.rs` of
// pellicle-unwrap operation for operation; `relax/mod.rs` explains the constants.
#include "sheet.cuh"

using namespace turns;

constexpr int SLOPE_WINDOW = 9;
constexpr float LEVELLING = 0.05, MIN_WEIGHT = 1e-3;

// Either the `coherence` is given, or the `agreement` is wanted in its position.
KERNEL(THREADS) relax_slopes(const float *phase, const float *coherence, float *down, float *across, float *b,
                             float *agreement, Shape shape) {
    __shared__ Sheet g, trust, re, im, spare;
    auto inside = [&](int k) { return only_if(shape.has(row_of(k), column_of(k)), 1); };
    auto step_at = [&](int k, int axis) { return g[k] - g[before(k, axis)]; };
    each_on_sheet([&](int k) {
        g[k] = pixel(phase, shape, k, masked());
        trust[k] = coherence ? clamped(pixel(coherence, shape, k)) : inside(k);
    });

    for (int axis = 0; axis < 2; axis++) {
        each_on_sheet([&](int k) {
            float step = step_at(k, axis), q = square(lesser(trust[k], trust[before(k, axis)]));
            re[k] = only_if(!is_nan(step), q * (turns::cos(step) + LEVELLING));
            im[k] = only_if(!is_nan(step), q * turns::sin(step));
        });
        window_sum<SLOPE_WINDOW>(re, spare);
        window_sum<SLOPE_WINDOW>(im, spare);
        Sheet &w = re, &pull = im, &lengths = spare;
        each_on_sheet([&](int k) {
            float slope = angle(re[k], im[k]);
            lengths[k] = length(re[k], im[k]);
            float mean = lengths[k] * (1.0f / (SLOPE_WINDOW * SLOPE_WINDOW));
            w[k] = only_if(!is_nan(step_at(k, axis)), mean) + inside(k) * inside(before(k, axis)) * MIN_WEIGHT;
            pull[k] = w[k] * slope;
        });
        each_in_tile(shape, [&](int k, int at) {
            auto add = [&](float &sum, float term) { sum = axis == 0 ? term : sum + term; };
            (axis == 0 ? down : across)[at] = w[k];
            add(b[at], pull[k] - pull[after(k, axis)]);
            if (agreement) add(agreement[at], lengths[k]);
        });
    }

    if (!agreement) return;
    Sheet &count = re;
    each_on_sheet([&](int k) { count[k] = only_if(!is_nan(step_at(k, 0)), 1) + only_if(!is_nan(step_at(k, 1)), 1); });
    window_sum<SLOPE_WINDOW>(count, spare);
    each_in_tile(shape, [&](int k, int at) { agreement[at] = sqrtf(agreement[at] / count[k]); });
}
