// The arithmetic of pellicle-fixed, at the core's widths. A pixel's state is its first word.
#pragma once
#include "patch.cuh"

namespace fixed {

constexpr int PHASE_BITS = 14, WEIGHT_BITS = 16, TABLE_BITS = 8, CARRY_BITS = 8;
constexpr int ESTIMATE_BITS = 30, MISFIT_BITS = 18, SOURCE_BITS = 32, SOURCE_SHIFT = 3;
constexpr int GAIN_FRACTION = 8, TERM_BITS = 16, TERM_FRACTION = 11;
constexpr int DIVISOR_FRACTION = 8, RECIPROCAL_BITS = 12;
constexpr int VALID = 1, SATURATED = 2, ESTIMATE_AT = 2, CARRY_AT = 16;

constexpr double TURN = 1 << PHASE_BITS;
constexpr int FULL_WEIGHT = (1 << WEIGHT_BITS) - 1, CARRY_MASK = (1 << CARRY_BITS) - 1;

// Saturates `value` to `BITS` signed bits, and flags `state` if that changes it.
template <int BITS, class T> DEVICE int clamp(T value, int &state) {
    T held = lesser(greater(value, -(T(1) << (BITS - 1))), (T(1) << (BITS - 1)) - 1);
    if (held != value) state |= SATURATED;
    return held;
}

template <int BITS> DEVICE int clamp(int value) {
    int ignored = 0;
    return clamp<BITS>(value, ignored);
}

DEVICE i64 round_shift(i64 value, int shift) { return ((value >> (shift - 1)) + 1) >> 1; }

DEVICE int estimate(int state) { return state >> ESTIMATE_AT; }

DEVICE int with_estimate(int state, i64 value) {
    int held = clamp<ESTIMATE_BITS>(value, state);
    return held << ESTIMATE_AT | (state & (VALID | SATURATED));
}

struct Table {
    u16 entries[1 << TABLE_BITS] = {};

    constexpr Table() {
        for (int index = 0; index < 1 << TABLE_BITS; index++) {
            int middle = (2 << TABLE_BITS) + 2 * index + 1;
            entries[index] = ((2 << (RECIPROCAL_BITS + TABLE_BITS)) + middle / 2) / middle;
        }
    }
};
static __device__ constexpr Table TABLE;

struct Reciprocal {
    u32 mantissa;
    int exponent;
};

DEVICE Reciprocal reciprocal(u32 divisor) {
    if (divisor == 0) return {0, 0};
    int exponent = 31 - __clz(divisor);
    return {TABLE.entries[(divisor << TABLE_BITS >> exponent) - (1 << TABLE_BITS)], exponent};
}

DEVICE int target(u32 later, u32 earlier) {
    return int((later - earlier) << (32 - PHASE_BITS)) >> (32 - PHASE_BITS);
}

// The misfit of an edge from the states of its two pixels, before saturation.
DEVICE int misfit(int target, int later, int earlier) {
    return target - (estimate(later) - estimate(earlier));
}

// `b + sum w e` for a pixel whose neighbours have the states `d`. A missing edge has no weight.
DEVICE i64 sum(int &state, int b, Around<int> w, Around<int> target, Around<int> d) {
    auto term = [&](int weight, int misfit) {
        return i64(weight) * clamp<MISFIT_BITS>(weight > 0 ? misfit : 0, state);
    };
    i64 sum = i64(b) << SOURCE_SHIFT;
    sum += term(w.above, misfit(target.above, state, d.above));
    sum += term(w.left, misfit(target.left, state, d.left));
    sum -= term(w.below, misfit(target.below, d.below, state));
    sum -= term(w.right, misfit(target.right, d.right, state));
    return sum;
}

DEVICE int residual(int &state, int b, Around<int> w, Around<int> d) {
    return clamp<SOURCE_BITS>(round_shift(sum(state, b, w, {}, d), SOURCE_SHIFT), state);
}

// The state after ARM's update (9). A phase source stores the carry; otherwise the carry is a half.
DEVICE int relaxed(int state, int &source, bool has_phase, Around<int> w, Around<int> target, Around<int> d) {
    i64 total = sum(state, has_phase ? 0 : source, w, target, d);
    auto [mantissa, exponent] = reciprocal(w.above + w.below + w.left + w.right);
    int carry = has_phase ? source >> CARRY_AT & CARRY_MASK : 1 << (CARRY_BITS - 1);
    i64 carried = i64(estimate(state)) << CARRY_BITS | carry;
    i64 moved = carried + round_shift(total * mantissa, RECIPROCAL_BITS - CARRY_BITS + exponent);
    if (has_phase) source ^= (carry ^ int(moved & CARRY_MASK)) << CARRY_AT;
    return with_estimate(state, moved >> CARRY_BITS);
}

struct Gains {
    int misfit, target;
};

// ARM's weight update (10).
DEVICE int reweighed(int misfit, int target, Gains gains) {
    auto square = [](int value, int gain) {
        int term = clamp<TERM_BITS>(value * gain >> (PHASE_BITS + GAIN_FRACTION - TERM_FRACTION));
        return u32(term * term);
    };
    u32 squares = square(clamp<MISFIT_BITS>(misfit), gains.misfit) + square(target, gains.target);
    auto [mantissa, exponent] =
        reciprocal((1 << DIVISOR_FRACTION) + (squares >> (2 * TERM_FRACTION - DIVISOR_FRACTION)));
    int shift = 2 * RECIPROCAL_BITS - WEIGHT_BITS + 2 * (exponent - DIVISOR_FRACTION);
    return greater(((mantissa * mantissa >> (shift - 1)) + 1) >> 1, 1u);
}

// Adds the states that have saturated to `count`. They are few, so no sum is worth gathering first.
DEVICE void count_saturated(int state, u64 *count) {
    if (state & SATURATED) atomicAdd(count, 1ull);
}

}  // namespace fixed
