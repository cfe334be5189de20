// The memory of the devices.
#pragma once
#include <cstddef>

namespace emulator {

size_t total_bytes();
size_t free_bytes();

// Null if there is no room. It is poisoned, and touches a forbidden page at its start or its end.
char *allocate(size_t bytes, bool guards_start);
bool release(char *start);
// Whether these bytes lie within one allocation.
bool is_allocated(const char *start, size_t bytes);

}  // namespace emulator
