// As much of CUDA C++ as the kernels use, for the host's compiler.
#pragma once
#include <math.h>

#include <bit>
#include <cstring>
#include <utility>

#include "threads.h"

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
// Only a kernel itself may declare it: GCC drops the section within a template.
#define __shared__ static __attribute__((section("shared_memory")))
#define __syncthreads() emulator::wait_for_block(__LINE__)

// The whole warp must take part.
template <class T> T __shfl_down_sync(unsigned, T value, unsigned by) {
    uint64_t word = 0;
    std::memcpy(&word, &value, sizeof value);
    word = emulator::shuffle_down(word, by);
    std::memcpy(&value, &word, sizeof value);
    return value;
}

template <class T> T atomicAdd(T *to, T value) { return std::exchange(*to, *to + value); }
template <class T> T atomicOr(T *to, T value) { return std::exchange(*to, *to | value); }

inline int __clz(int value) { return std::countl_zero(unsigned(value)); }
inline float __int_as_float(int word) { return std::bit_cast<float>(word); }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
    auto byte = [&](int k) { return unsigned((uint64_t(high) << 32 | low) >> 8 * (choice >> 4 * k & 7) & 0xff) << 8 * k; };
    return byte(0) | byte(1) | byte(2) | byte(3);
}

namespace emulator {

template <class... Parameters> void call(void (*kernel)(Parameters...), void **arguments) {
    [&]<size_t... K>(std::index_sequence<K...>) {
        kernel(*static_cast<Parameters *>(arguments[K])...);
    }(std::index_sequence_for<Parameters...>());
}

}  // namespace emulator

#define ENTRY(name) static emulator::Entry name##_entry(#name, [](void **arguments) { emulator::call(name, arguments); });
