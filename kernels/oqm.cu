// The field of a quadrature microscope: `oqm/cpu.rs` of pellicle-interfero, operation for operation.
#include "turns.cuh"

constexpr float SLACK = 1e-3f, LARGEST = 3.40282347e38f;

// From the common frame to one of a camera's coordinates.
struct Map {
    float a_column, a_row, start;
};

// Along one axis: four pixels, and their weights, which are NaN outside the image.
struct Taps {
    int indices[4];
    float weights[4];

    DEVICE Taps(Map map, int i, int j, int length) {
        float place = map.a_column * j + (map.a_row * i + map.start);
        float inside = lesser(greater(place, 0.0f), float(length - 1));
        float below = turns::round(inside) - only_if(turns::round(inside) > inside, 1);
        float t = fabsf(place - inside) <= SLACK ? inside - below : masked();
        repeat<4>([&](int k) { indices[k] = lesser(greater(turns::whole(below) + k - 1, 0), length - 1); });
        weights[0] = ((1 - 0.5f * t) * t - 0.5f) * t;
        weights[1] = (1.5f * t - 2.5f) * t * t + 1;
        weights[2] = ((2 - 1.5f * t) * t + 0.5f) * t;
        weights[3] = (0.5f * t - 0.5f) * t * t;
    }

    // A masked value of no weight does no harm.
    template <class Value> DEVICE float sum(Value value) const {
        float total = 0;
        repeat<4>([&](int k) { total += only_if(weights[k] != 0, weights[k] * value(indices[k])); });
        return total;
    }
};

KERNEL(THREADS) oqm_terms(const float *m, const float *s, const float *r, const float *d, const float *b, float *terms,
                          Shape shape) {
    with_own_pixel(shape, [&](int, int, int at) {
        float term = b[at] * ((m[at] - s[at]) - (r[at] - d[at])) / sqrtf(r[at] - d[at]);
        terms[at] = fabsf(term) <= LARGEST ? term : masked();
    });
}

// `maps` has x and then y for each camera.
KERNEL(THREADS) oqm_field(const float *a, const float *b, const float *c, const float *d, const Map *maps, float *angles,
                          float *amplitude, Shape shape) {
    with_own_pixel(shape, [&](int i, int j, int at) {
        auto gather = [&](const float *terms, int camera) {
            Taps across(maps[2 * camera], i, j, shape.columns), down(maps[2 * camera + 1], i, j, shape.rows);
            return down.sum([&](int y) { return across.sum([&](int x) { return terms[shape.at(y, x)]; }); });
        };
        float re = gather(a, 0) - gather(c, 2), im = gather(b, 1) - gather(d, 3);
        float length = 0.25f * turns::length(re, im);
        amplitude[at] = is_nan(length) ? masked() : length;
        angles[at] = length > 0 ? turns::angle(re, im) : masked();
    });
}
