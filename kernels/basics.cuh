// What every kernel uses. Blocks have one dimension, and their size is the kernel's launch bound.
#pragma once

#define KERNEL(...) extern "C" __global__ __launch_bounds__(__VA_ARGS__) void
#define DEVICE __device__ __forceinline__

// NVRTC has no <stdint.h>.
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i64 = long long;

constexpr int WARP = 32;
// Of a kernel that has a thread for each pixel.
constexpr int THREADS = 256;

struct Shape {
    int rows, columns;

    DEVICE int pixels() const { return rows * columns; }
    DEVICE int at(int i, int j) const { return i * columns + j; }
    DEVICE bool has(int i, int j) const { return u32(i) < u32(rows) && u32(j) < u32(columns); }
    DEVICE Shape halved(int times = 1) const {
        return {((rows - 1) >> times) + 1, ((columns - 1) >> times) + 1};
    }

    template <class T> DEVICE T get(const T *image, int i, int j, T outside = T()) const {
        return has(i, j) ? image[at(i, j)] : outside;
    }
};

DEVICE int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Calls `step(i, j, at)` for the pixel that has this thread's number, if there is one.
template <class Step> DEVICE void with_own_pixel(Shape shape, Step step) {
    int at = thread_number();
    if (at < shape.pixels()) step(at / shape.columns, at % shape.columns, at);
}

// Unrolled, so that an array which it indexes stays in registers.
template <int COUNT, class Step> DEVICE void repeat(Step step) {
#pragma unroll
    for (int k = 0; k < COUNT; k++) step(k);
}

// The warp's first thread gets the sum.
template <class T> DEVICE T warp_sum(T value) {
    for (int by = WARP / 2; by > 0; by /= 2) value += __shfl_down_sync(~0u, value, by);
    return value;
}

// These give `b` if either is NaN.
template <class T> DEVICE T lesser(T a, T b) { return a < b ? a : b; }
template <class T> DEVICE T greater(T a, T b) { return a > b ? a : b; }
