// The local slopes of `relax`, and the equations of its smooth surface. It follows `relax/cpu/cells.rs` and
// `slopes.rs` of pellicle-unwrap operation for operation; `relax/mod.rs` explains the constants.
#include "grid.cuh"
#include "sheet.cuh"

using namespace turns;

constexpr float TAPER = 0.75, SLOPE_SHARE = 1.0 / (2 * 9 * 9), LEVELLING = 0.05, MIN_WEIGHT = 1e-3;

DEVICE void taper_along(const Sheet &from, Sheet &to, int axis) {
    each_on_sheet([&](int k) {
        auto at = [&](int by) { return from[shifted(k, axis, by)]; };
        to[k] = TAPER * (at(-2) + at(2)) + (at(-1) + at(0) + at(1));
    });
}

DEVICE void tapered_sum(Sheet &sheet, Sheet &spare) { taper_along(sheet, spare, 0), taper_along(spare, sheet, 1); }

// The sheets and the outputs are on the grid's nodes. Either the `coherence` is given, or the `agreement` is wanted.
KERNEL(THREADS) relax_slopes(const float *phase, const float *coherence, float *down, float *across, float *b,
                             float *agreement, Shape image) {
    __shared__ Sheet re, im, spare;
    Shape shape = nodes_of(image);
    auto inside = [&](int k) { return only_if(shape.has(row_of(k), column_of(k)), 1); };
    auto g = [&](int i, int j) { return image.get(phase, i, j, masked()); };
    auto q = [&](int i, int j) { return coherence ? square(clamped(image.get(coherence, i, j))) : 1.0f; };
    auto valid = [](float value) { return only_if(!is_nan(value), 1); };
    // The sum of `term(i, j)` over the two columns of a cell, where i is its lower row.
    auto in_cell = [&](int k, auto term) {
        return term(2 * row_of(k), 2 * column_of(k) - 1) + term(2 * row_of(k), 2 * column_of(k));
    };

    for (int axis = 0; axis < 2; axis++) {
        auto phasors = [&](int k, auto part) {
            auto edge = [&](int i, int j) {
                float step = g(i, j) - g(i - 1 + axis, j - axis);
                return only_if(!is_nan(step), lesser(q(i, j), q(i - 1 + axis, j - axis)) * part(step));
            };
            return in_cell(k, [&](int i, int j) { return edge(i - 1, j) + edge(i, j); });
        };
        each_on_sheet([&](int k) {
            re[k] = phasors(k, [](float step) { return turns::cos(step) + LEVELLING; });
            im[k] = phasors(k, [](float step) { return turns::sin(step); });
        });
        tapered_sum(re, spare);
        tapered_sum(im, spare);
        Sheet &w = re, &pull = im, &lengths = spare;
        each_on_sheet([&](int k) {
            auto path = [&](int i, int j) {
                return valid(g(i, j) + g(i - 1 + axis, j - axis) + g(i - 2 + 2 * axis, j - 2 * axis));
            };
            int i = 2 * row_of(k), j = 2 * column_of(k);
            float paths = path(i, j) + path(i - axis, j - 1 + axis), slope = angle(re[k], im[k]);
            lengths[k] = length(re[k], im[k]);
            w[k] = lengths[k] * paths * SLOPE_SHARE + inside(k) * inside(before(k, axis)) * MIN_WEIGHT;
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
    auto edges = [&](int i, int j) { return valid(g(i, j) - g(i - 1, j)) + valid(g(i, j) - g(i, j - 1)); };
    each_on_sheet([&](int k) { count[k] = in_cell(k, [&](int i, int j) { return edges(i - 1, j) + edges(i, j); }); });
    tapered_sum(count, spare);
    each_in_tile(shape, [&](int k, int at) { agreement[at] = only_if(count[k] > 0, sqrtf(agreement[at] / count[k])); });
}

KERNEL(THREADS) relax_enlarge(const float *nodes, float *pixels, Shape image) {
    with_own_pixel(image, [&](int i, int j, int at) { pixels[at] = 0.25f * sum_of_nodes(nodes, image, i, j); });
}
