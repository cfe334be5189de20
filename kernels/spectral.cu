// Multispectral products: `optimised/` of pellicle-spectral, operation for operation.
#include "turns.cuh"

constexpr float LARGEST = 3.40282347e38f, LN_2 = 0.693147181f, LOG2_E = 1.44269504f, PI = 3.14159265f;
constexpr float LOWEST_ZENITH = 85;
constexpr int NODES = 87, RAMP = 4096;

namespace elementary {

template <int N> DEVICE float polynomial(float x, const float (&coefficients)[N]) {
    float sum = coefficients[0];
    repeat<N - 1>([&](int k) { sum = sum * x + coefficients[k + 1]; });
    return sum;
}

DEVICE float exp(float x) {
    x = lesser(greater(x, -80.0f), 80.0f);
    float rest = x - turns::round(x * LOG2_E) * LN_2;
    return polynomial(rest, {1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1.0f, 1.0f}) *
           __int_as_float((turns::whole(x * LOG2_E) + 127) << 23);
}

DEVICE float ln(float x) {
    u32 exponent = (__float_as_uint(x) - 0x3f3504f3u) >> 23;
    float mantissa = __int_as_float(__float_as_uint(x) - (exponent << 23)), z = (mantissa - 1) / (mantissa + 1);
    return int(exponent) * LN_2 + z * polynomial(z * z, {2.0f / 9, 2.0f / 7, 2.0f / 5, 2.0f / 3, 2.0f});
}

DEVICE float cosine(float zenith) {
    float x = (90 - zenith) * (PI / 180);
    return x * polynomial(x * x, {-1.0f / 39916800.0f, 1.0f / 362880, -1.0f / 5040, 1.0f / 120, -1.0f / 6, 1.0f});
}

}  // namespace elementary

DEVICE float only_finite(float value) { return fabsf(value) <= LARGEST ? value : masked(); }
DEVICE float below(float value) { return turns::round(value) - only_if(turns::round(value) > value, 1); }
DEVICE float between(float a, float b, float share) { return a + share * (b - a); }
DEVICE float mu(float zenith) { return zenith < 90 ? elementary::cosine(zenith) : masked(); }

struct Tap {
    int node;
    float share;

    DEVICE Tap(float place, float last) {
        float inside = lesser(greater(place, 0.0f), last);
        node = turns::whole(below(inside)), share = inside - below(inside);
    }
};

struct AngleGrid {
    int start, rows, columns;
    float places[2][2];

    DEVICE float at(const float *nodes, int i, int j) const {
        Tap down(places[0][0] + places[0][1] * i, rows - 1), across(places[1][0] + places[1][1] * j, columns - 1);
        auto node = [&](int y, int x) { return nodes[start + lesser(y, rows - 1) * columns + lesser(x, columns - 1)]; };
        auto column = [&](int x) { return between(node(down.node, x), node(down.node + 1, x), down.share); };
        return between(column(across.node), column(across.node + 1), across.share);
    }
};

// The angles at one pixel.
struct Sky {
    float mu_s = 1, mu_v = 1, cos_phi = 0, down = 0, across = 0;
    int node = 0;

    DEVICE Sky(const AngleGrid *grids, const float *nodes, bool has_tables, int i, int j) {
        if (!grids) return;
        auto angle = [&](int k) { return grids[k].at(nodes, i, j); };
        float sun = angle(0);
        mu_s = mu(sun);
        if (!has_tables) return;
        float view = angle(1), a = angle(2), b = angle(3), c = angle(4), d = angle(5);
        float length = sqrtf((a * a + b * b) * (c * c + d * d));
        mu_v = mu(view), cos_phi = length > 0 ? (a * c + b * d) / length : 0.0f;
        Tap row(sun, LOWEST_ZENITH), column(view, LOWEST_ZENITH);
        node = row.node * NODES + column.node, across = column.share;
        down = greater(sun, view) > LOWEST_ZENITH ? masked() : row.share;
    }

    DEVICE float look_up(const float *table) const {
        auto term = [&](int k) {
            auto row = [&](int first) { return between(table[3 * first + k], table[3 * first + 3 + k], across); };
            return between(row(node), row(node + NODES), down);
        };
        return term(0) + term(1) * cos_phi + term(2) * (2 * cos_phi * cos_phi - 1);
    }
};

struct Band {
    float zero, gain, fills[2], k1, k2, path, albedo, tau, tau_gas;
    int is_sunlit, has_table, table;

    DEVICE float transmitted(float mu, float inverse) const {
        return ((2.0f / 3 + mu) + (2.0f / 3 - mu) * elementary::exp(-tau * inverse)) / (4.0f / 3 + tau);
    }

    DEVICE float ground(float y) const { return only_finite(y / (1 + albedo * y)); }

    DEVICE float value(float count, const Sky &sky, const float *tables) const {
        float signal = count == fills[0] || count == fills[1] ? masked() : (count - zero) * gain;
        if (k1 > 0) return signal > 0 ? only_finite(k2 / elementary::ln(k1 / signal + 1)) : masked();
        if (!has_table) return is_sunlit ? only_finite(signal / sky.mu_s) : ground(signal - path);
        float down = 1 / sky.mu_s, up = 1 / sky.mu_v, rho = is_sunlit ? signal * down : signal;
        float y = rho * elementary::exp(tau_gas * (down + up)) - sky.look_up(tables + 3 * table) * (down * up);
        return ground(y / (transmitted(sky.mu_s, down) * transmitted(sky.mu_v, up)));
    }
};

struct Stretch {
    float low, scale;

    DEVICE int shade(float value, bool is_cyclic) const {
        float level = (value - low) * scale;
        level = lesser(greater(is_cyclic ? level - below(level) : level, 0.0f), 1.0f);
        return is_nan(value) ? RAMP : turns::whole(sqrtf(level) * (RAMP - 1));
    }
};

// What is not needed is null. Pixel (i, j) is the scene's `first + step (i, j)`.
KERNEL(THREADS) spectral_pass(const float *counts, const Band *bands, int channels, const float *tables,
                              const AngleGrid *grids, const float *nodes, int is_difference, int is_signed,
                              const Stretch *stretches, const u32 *ramp, int is_cyclic, Shape first, Shape step,
                              u32 *words, Shape shape) {
    with_own_pixel(shape, [&](int i, int j, int at) {
        Sky sky(grids, nodes, tables, first.rows + step.rows * i, first.columns + step.columns * j);
        int values = is_difference ? 1 : channels, all_shades = 0;
        u32 colour = 0;
        for (int k = 0; k < values; k++) {
            auto channel = [&](int n) { return bands[n].value(counts[n * shape.pixels() + at], sky, tables); };
            float value = channel(k);
            if (is_difference) {
                float other = channel(1);
                if (!is_signed) {
                    // A negative reflectance counts as 0, and the factor of 2 cancels.
                    value += fabsf(value);
                    other += fabsf(other);
                }
                value = only_finite((value - other) / (value + other));
            }
            if (!ramp) {
                words[k * shape.pixels() + at] = __float_as_uint(value);
                continue;
            }
            int shade = stretches[k].shade(value, is_cyclic);
            all_shades |= shade, colour |= ramp[shade % RAMP] & (values == 1 ? ~0u : 0xff000000u | 0xffu << 8 * k);
        }
        if (ramp) words[at] = all_shades < RAMP ? colour : 0;
    });
}
