// The sweep in floating point: `sweep/cpu.rs` of pellicle-unwrap, operation for operation.
#pragma once
#include "patch.cuh"

DEVICE float right_hand_side(Around<float> w, Around<float> target) {
    return (w.above * target.above - w.below * target.below) + (w.left * target.left - w.right * target.right);
}

DEVICE float relax(float b, Around<float> w, Around<float> d) {
    float total = (w.above + w.below) + (w.left + w.right);
    float sum = b + (w.above * d.above + w.below * d.below) + (w.left * d.left + w.right * d.right);
    return total > 0 ? sum / total : 0.0f;
}

DEVICE float plus_residual(float sum, float r, float b, Around<float> w, Around<float> d) {
    return sum + b + (w.above * (d.above - r) + w.below * (d.below - r)) +
           (w.left * (d.left - r) + w.right * (d.right - r));
}
