// The threads of a launch, each a fiber.
#pragma once
#include <cstdint>

struct Index {
    unsigned x, y, z;
};
extern Index threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

using Kernel = void (*)(void **arguments);

// Enters a kernel under its name, when the library is loaded.
struct Entry {
    Entry(const char *name, Kernel kernel);
};

// False if the threads of a block came to wait at different places. One launch runs at a time.
bool run(Kernel kernel, void **arguments, Index grid, unsigned threads, bool is_reversed);

// For a kernel's threads. `line` tells one barrier from another.
void wait_for_block(int line);
// Gives the `value` of the thread `by` lanes on, or the caller's own if the warp ends before it.
uint64_t shuffle_down(uint64_t value, unsigned by);

}  // namespace emulator
