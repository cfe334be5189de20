// The field of a quadrature microscope: `oqm/cpu.rs` of pellicle-interfero, operation for operation.
#include "turns.cuh"

constexpr float SLACK = 1e-3f, LARGEST = 3.40282347e38f;

// From the common frame to one of a camera's coordinates.
struct Map {
    float a_column, a_row, start;
};

// Along one axis: the pixel at or below a position, and the fraction past it, which is NaN outside the image.
struct Taps {
    int below, last;
    float t;

    DEVICE Taps(Map map, int i, int j, int length) : last(length - 1) {
        float place = map.a_column * j + (map.a_row * i + map.start), inside = lesser(greater(place, 0.0f), float(last));
        float whole = turns::round(inside) - only_if(turns::round(inside) > inside, 1);
        below = turns::whole(whole), t = fabsf(place - inside) <= SLACK ? inside - whole : masked();
    }

    // Cubic interpolation. At t = 0, NaN neighbours are ignored.
    template <class Value> DEVICE float cubic(Value value) const {
        auto tap = [&](int by) { return value(lesser(greater(below + by, 0), last)); };
        float a = tap(-1), b = tap(0), c = tap(1), d = tap(2);
        float outer = ((1 - 0.5f * t) * t - 0.5f) * t * a + (0.5f * t - 0.5f) * t * t * d;
        float inner = ((1.5f * t - 2.5f) * t * t + 1) * b + ((2 - 1.5f * t) * t + 0.5f) * t * c;
        return t == 0 ? b : outer + inner;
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
            return down.cubic([&](int y) { return across.cubic([&](int x) { return terms[shape.at(y, x)]; }); });
        };
        float re = gather(a, 0) - gather(c, 2), im = gather(b, 1) - gather(d, 3);
        float length = 0.25f * turns::length(re, im);
        amplitude[at] = is_nan(length) ? masked() : length;
        angles[at] = length > 0 ? turns::angle(re, im) : masked();
    });
}
