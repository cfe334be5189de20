// The residual map of `relax`, the costs of cutting its edges, and the final choice of cycles. They follow
// `relax/cpu/residual.rs` of pellicle-unwrap operation for operation; `relax/mod.rs` explains the constants.
#include "grid.cuh"
#include "sheet.cuh"

using namespace turns;

constexpr int FILTER_WINDOW = 5, ROUGHNESS_WINDOW = 3, MEAN_WINDOW = 5, PEAK_WINDOW = 3;
constexpr float FILTERING_STARTS = 0.11, FILTERING_IS_FULL = 0.18;
constexpr float MIN_VARIANCE = 0.15 * SQUARE_RADIAN, UNIFORM_VARIANCE = 1.0 / 12, MAX_COST = 65535;
constexpr float MAX_SCATTER = 2.5 * SQUARE_RADIAN, MIN_PEAK = 0.3, MAP_STEPS = 32768;
// Residues are counted in blocks of 8 x 8.
constexpr int BLOCK_BITS = 3;

DEVICE float density_at(const float *densities, Shape shape, int k) {
    int i = row_of(k), j = column_of(k);
    return shape.has(i, j) ? densities[shape.halved(BLOCK_BITS).at(i >> BLOCK_BITS, j >> BLOCK_BITS)] : 0.0f;
}

DEVICE float height_at(const float *surface, Shape shape, int k) {
    return 0.5f * sum_of_nodes(surface, shape, row_of(k), column_of(k));
}

DEVICE float filtering(float density) {
    return lesser(greater((density - FILTERING_STARTS) * (1 / (FILTERING_IS_FULL - FILTERING_STARTS)), 0.0f), 1.0f);
}

DEVICE u32 cost(float weight, float misfit) {
    return whole(only_if(!is_nan(misfit), lesser(greater(MAX_COST * weight * (0.5f + misfit), 1.0f), MAX_COST)));
}

// An edge's two costs are the halves of a word.
KERNEL(THREADS) relax_residual_map(const float *phase, const float *coherence, const float *surface,
                                   const float *densities, i16 *maps, i8 *down_steps, i8 *across_steps,
                                   u32 *down_costs, u32 *across_costs, Shape shape, float looks) {
    __shared__ Sheet raw, q, map, re, im, spare;
    auto phasor = [&](int k, float part) { return only_if(!is_nan(raw[k]), q[k] * part); };
    each_on_sheet([&](int k) {
        raw[k] = wrap(pixel(phase, shape, k, masked()) - height_at(surface, shape, k));
        q[k] = square(clamped(pixel(coherence, shape, k)));
        re[k] = phasor(k, turns::cos(raw[k])), im[k] = phasor(k, turns::sin(raw[k]));
    });
    window_sum<FILTER_WINDOW>(re, spare);
    window_sum<FILTER_WINDOW>(im, spare);
    each_on_sheet([&](int k) {
        float share = filtering(density_at(densities, shape, k));
        auto blend = [&](float part, float sum) {
            return phasor(k, part) + share * (sum * (1.0f / (FILTER_WINDOW * FILTER_WINDOW)) - phasor(k, part));
        };
        bool is_filtered = share > 0 && !is_nan(raw[k]);
        map[k] = is_filtered ? angle(blend(turns::cos(raw[k]), re[k]), blend(turns::sin(raw[k]), im[k])) : raw[k];
    });

    Sheet &squares = re, &count = im, &variance = spare;
    auto around = [](int k, auto edge) { return edge(k, 0) + edge(after(k, 0), 0) + edge(k, 1) + edge(after(k, 1), 1); };
    each_on_sheet([&](int k) {
        squares[k] = around(k, [&](int r, int axis) {
            int s = before(r, axis);
            float mean = 0.5f * (square(wrap(map[r] - map[s])) + square(wrap(raw[r] - raw[s])));
            return only_if(!is_nan(mean), mean);
        });
        count[k] = around(k, [&](int r, int axis) { return only_if(!is_nan(raw[r] - raw[before(r, axis)]), 1); });
    });
    window_sum<ROUGHNESS_WINDOW>(squares, spare);
    window_sum<ROUGHNESS_WINDOW>(count, spare);
    float scale = float(SQUARE_RADIAN) / (2 * looks);
    each_on_sheet([&](int k) { variance[k] = squares[k] / count[k] + lesser(scale * (1 - q[k]) / q[k], UNIFORM_VARIANCE); });

    each_in_tile(shape, [&](int r, int at) {
        maps[at] = whole(only_if(!is_nan(map[r]), map[r] * MAP_STEPS));
        repeat<2>([&](int axis) {
            int s = before(r, axis);
            float rise = height_at(surface, shape, r) - height_at(surface, shape, s);
            float trend = only_if(density_at(densities, shape, r) == 0, rise);
            float step = -turns::round(map[r] - map[s] + trend), misfit = map[r] - map[s] + step;
            float weight = square(MIN_VARIANCE / (MIN_VARIANCE + 0.5f * (variance[r] + variance[s])));
            (axis == 0 ? down_steps : across_steps)[at] = whole(only_if(!is_nan(step), step));
            (axis == 0 ? down_costs : across_costs)[at] = cost(weight, misfit) | cost(weight, -misfit) << 16;
        });
    });
}

KERNEL(THREADS) relax_cycles(const float *phase, const float *coherence, const float *surface, const float *densities,
                             const i16 *maps, const int *map_cycles, int *cycles, Shape shape) {
    __shared__ Sheet unwrapped, weights, total, close, mean, spare;
    auto weighted = [&](int k, float value) { return only_if(weights[k] > 0, weights[k] * value); };
    each_on_sheet([&](int k) {
        unwrapped[k] = pixel(maps, shape, k) * (1 / MAP_STEPS) + float(pixel(map_cycles, shape, k));
        total[k] = weights[k] = only_if(!is_nan(pixel(phase, shape, k, masked())), clamped(pixel(coherence, shape, k)));
        close[k] = mean[k] = weighted(k, unwrapped[k]);
    });
    window_sum<PEAK_WINDOW>(total, spare);
    window_sum<PEAK_WINDOW>(close, spare);
    each_on_sheet([&](int k) { close[k] /= total[k], total[k] = weights[k]; });
    window_sum<MEAN_WINDOW>(total, spare);
    window_sum<MEAN_WINDOW>(mean, spare);
    Sheet &squares = weights;
    each_on_sheet([&](int k) { mean[k] /= total[k], squares[k] = weighted(k, square(unwrapped[k] - mean[k])); });
    window_sum<MEAN_WINDOW>(squares, spare);

    each_in_tile(shape, [&](int k, int at) {
        float density = density_at(densities, shape, k), share = filtering(density);
        bool stands_out = fabsf(unwrapped[k] - close[k]) > MIN_PEAK || share > 0;
        bool is_noise = (stands_out && squares[k] < MAX_SCATTER * total[k]) || share > 0.5f;
        float best = density > 0 && is_noise ? mean[k] : unwrapped[k];
        cycles[at] = whole(only_if(!is_nan(phase[at]), height_at(surface, shape, k) + best - phase[at]));
    });
}
