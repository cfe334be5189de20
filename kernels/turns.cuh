// Angles in turns: `turns.rs` of pellicle-runtime, operation for operation.
#pragma once
#include "basics.cuh"

constexpr double TAU = 6.283185307179586;
constexpr double SQUARE_RADIAN = 1 / (TAU * TAU);

template <class T> DEVICE bool is_nan(T value) { return value != value; }
DEVICE float masked() { return __int_as_float(0x7fc00000); }
DEVICE float only_if(bool condition, float value) { return condition ? value : 0.0f; }
DEVICE float square(float value) { return value * value; }

// Coherence is clamped to this range, so that no pixel has zero or unbounded weight.
DEVICE float clamped(float coherence) { return lesser(greater(coherence, 0.05f), 0.95f); }

namespace turns {

constexpr float ROUNDER = 3 << 22;

DEVICE float round(float value) { return (value + ROUNDER) - ROUNDER; }
DEVICE int whole(float value) { return __float_as_uint(value + ROUNDER) - __float_as_uint(ROUNDER); }
DEVICE float wrap(float turns) { return turns - round(turns); }
DEVICE float length(float re, float im) { return sqrtf(re * re + im * im); }

template <int N> DEVICE float odd_polynomial(float x, const float (&coefficients)[N]) {
    float sum = coefficients[N - 1];
    repeat<N - 1>([&](int k) { sum = sum * (x * x) + coefficients[N - 2 - k]; });
    return sum * x;
}

DEVICE float sin(float turns) {
    turns = wrap(turns);
    float folded = copysignf(lesser(fabsf(turns), 0.5f - fabsf(turns)), turns);
    return odd_polynomial(folded, {6.283164f, -41.33713f, 81.340385f, -70.98994f});
}

DEVICE float cos(float turns) { return sin(turns + 0.25f); }

DEVICE float angle(float re, float im) {
    float x = fabsf(re), y = fabsf(im);
    float ratio = greater(x, y) > 0 ? lesser(x, y) / greater(x, y) : 0.0f;
    float in_octant = odd_polynomial(ratio, {0.15915482f, -0.053045608f, 0.0317404f, -0.02210987f,
                                             0.015281511f, -0.008814271f, 0.003423304f, -0.0006302945f});
    float in_quadrant = y > x ? 0.25f - in_octant : in_octant;
    return copysignf(re < 0 ? 0.5f - in_quadrant : in_quadrant, im);
}

}  // namespace turns

namespace series {

constexpr int TERMS = 11;

DEVICE double wrap(double turns) { return turns - rint(turns); }

DEVICE double sin(double turns) {
    turns = wrap(turns);
    double x = TAU * copysign(lesser(fabs(turns), 0.5 - fabs(turns)), turns), sum = 1;
#pragma unroll
    for (int k = TERMS - 1; k > 0; k--) sum = 1 - sum * (x * x) * (1.0 / (2 * k * (2 * k + 1)));
    return sum * x;
}

DEVICE double cos(double turns) { return sin(0.25 - fabs(wrap(turns))); }

DEVICE double angle(double re, double im) {
    double x = fabs(re), y = fabs(im), sum = 0;
    double tangent = greater(x, y) > 0 ? lesser(x, y) / greater(x, y) : 0.0;
    repeat<2>([&](int) { tangent /= 1 + sqrt(1 + tangent * tangent); });
#pragma unroll
    for (int k = TERMS - 1; k >= 0; k--) sum = 1.0 / (2 * k + 1) - sum * (tangent * tangent);
    double in_octant = sum * tangent * (4 / TAU);
    double in_quadrant = y > x ? 0.25 - in_octant : in_octant;
    return copysign(re < 0 ? 0.5 - in_quadrant : in_quadrant, im);
}

}  // namespace series
