// The calls of CUDA's driver that Pellicle makes. Each has ended when it returns.
//
// Device 0 runs blocks and threads first to last, and guards the end of each allocation. Device 1
// runs them last to first, and guards the start.
//
// EMU_MEMORY=BYTES sets the size of their memory. EMU_FAIL=CALL:CODE makes that call fail. EMU_WRONG
// spoils every other word that is read back. EMU_UUID=N is the last byte of device 0's UUID.
#include <cstdio>
#include <cstring>
#include <map>
#include <string>

#include "call.h"
#include "memory.h"
#include "threads.h"

using namespace emulator;

namespace {

// The numbers are those of cuda.h.
enum Result { SUCCESS = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_DEVICE = 101, INVALID_CONTEXT = 201,
              INVALID_HANDLE = 400, NOT_FOUND = 500, LAUNCH_FAILED = 719 };
constexpr int MEMORY_POOLS_SUPPORTED = 115, EVENT_DISABLE_TIMING = 2;

struct Context {
    const char *name;
    bool is_reversed;
};
Context contexts[] = {{"emulated GPU", false}, {"emulated GPU, threads reversed", true}};
thread_local Context *current;

struct Event {
    bool has_clock;
};

std::map<std::string, Kernel> &kernels() {
    static std::map<std::string, Kernel> by_name;
    return by_name;
}

bool is_device(int number) { return number >= 0 && number < int(std::size(contexts)); }

template <class T> int give(T *to, T value) { return *to = value, SUCCESS; }

int copy(void *to, const void *from, size_t bytes, bool is_allowed) {
    if (is_allowed) std::memcpy(to, from, bytes);
    return is_allowed ? SUCCESS : INVALID_VALUE;
}

}  // namespace

emulator::Entry::Entry(const char *name, Kernel kernel) { kernels()[name] = kernel; }

// For a call that needs the thread to have a context.
#define IN_CONTEXT(name, parameters, ...) CALL(name, parameters, if (!current) return INVALID_CONTEXT; __VA_ARGS__)

CALL(cuInit, (unsigned), return SUCCESS)
CALL(cuDriverGetVersion, (int *version), return give(version, 12000))
CALL(cuGetErrorString, (int, const char **words), return give(words, "emulated"))

CALL(cuDeviceGetCount, (int *count), return give(count, int(std::size(contexts))))
CALL(cuDeviceGet, (int *device, int number), return is_device(number) ? give(device, number) : INVALID_DEVICE)
CALL(cuDeviceGetName, (char *name, int room, int device), std::snprintf(name, room, "%s", contexts[device].name); return SUCCESS)
CALL(cuDeviceTotalMem_v2, (size_t *bytes, int), return give(bytes, total_bytes()))
CALL(cuDeviceGetUuid_v2, (unsigned char *uuid, int device), {
    const char *first = std::getenv("EMU_UUID");
    std::memset(uuid, 0xee, 16);
    uuid[15] = (first ? std::atoi(first) : 0) + device;
    return SUCCESS;
})
// Memory is allocated in another way with pools than without, so each device takes one.
CALL(cuDeviceGetAttribute, (int *value, int which, int device), return give(value, int(which == MEMORY_POOLS_SUPPORTED && device == 0)))

CALL(cuDevicePrimaryCtxRetain, (Context **context, int device), return give(context, &contexts[device]))
CALL(cuCtxSetCurrent, (Context *context), return give(&current, context))
IN_CONTEXT(cuStreamSynchronize, (void *), return SUCCESS)

IN_CONTEXT(cuEventCreate, (Event **event, unsigned flags), return give(event, new Event{!(flags & EVENT_DISABLE_TIMING)}))
IN_CONTEXT(cuEventRecord, (Event *, void *), return SUCCESS)
IN_CONTEXT(cuEventElapsedTime, (float *time, Event *start, Event *end), return start->has_clock && end->has_clock ? give(time, 0.0f) : INVALID_HANDLE)
IN_CONTEXT(cuEventDestroy_v2, (Event *event), delete event; return SUCCESS)

IN_CONTEXT(cuMemGetInfo_v2, (size_t *free, size_t *total), *free = free_bytes(); return give(total, total_bytes()))
IN_CONTEXT(cuMemAlloc_v2, (char **start, size_t bytes), {
    if (bytes == 0) return INVALID_VALUE;
    return (*start = allocate(bytes, current->is_reversed)) ? SUCCESS : OUT_OF_MEMORY;
})
IN_CONTEXT(cuMemAllocAsync, (char **start, size_t bytes, void *), return cuMemAlloc_v2(start, bytes))
IN_CONTEXT(cuMemFree_v2, (char *start), return release(start) ? SUCCESS : INVALID_VALUE)
IN_CONTEXT(cuMemFreeAsync, (char *start, void *), return cuMemFree_v2(start))
IN_CONTEXT(cuMemsetD8Async, (char *to, unsigned char value, size_t bytes, void *), {
    return is_allocated(to, bytes) ? std::memset(to, value, bytes), SUCCESS : INVALID_VALUE;
})
IN_CONTEXT(cuMemcpyHtoDAsync_v2, (char *to, const void *from, size_t bytes, void *), return copy(to, from, bytes, is_allocated(to, bytes)))
IN_CONTEXT(cuMemcpyDtoHAsync_v2, (char *to, char *from, size_t bytes, void *), {
    int status = copy(to, from, bytes, is_allocated(from, bytes));
    if (status == SUCCESS && std::getenv("EMU_WRONG")) {
        for (size_t at = 4; at + 4 <= bytes; at += 8) std::memset(to + at, 0, 4);
    }
    return status;
})
IN_CONTEXT(cuMemcpyDtoDAsync_v2, (char *to, char *from, size_t bytes, void *), {
    return copy(to, from, bytes, is_allocated(to, bytes) && is_allocated(from, bytes));
})

// The PTX is not run. A kernel is found by its name, among those of the source.
IN_CONTEXT(cuModuleLoadData, (void **module, const void *), return give<void *>(module, current))
IN_CONTEXT(cuModuleGetFunction, (Kernel *kernel, void *, const char *name), {
    auto found = kernels().find(name);
    return found == kernels().end() ? NOT_FOUND : give(kernel, found->second);
})

IN_CONTEXT(cuLaunchKernel, (Kernel kernel, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned block_y,
                            unsigned block_z, unsigned shared_bytes, void *, void **arguments, void **), {
    bool is_allowed = x && y && z && x < 1u << 31 && y < 1u << 16 && z < 1u << 16 && threads && threads <= 1024;
    bool is_emulated = threads % 32 == 0 && block_y == 1 && block_z == 1 && shared_bytes == 0;
    if (!is_allowed || !is_emulated) return INVALID_VALUE;
    if (run(kernel, arguments, {x, y, z}, threads, current->is_reversed)) return SUCCESS;
    std::fputs("emulated GPU: the threads of a block wait at different places\n", stderr);
    return LAUNCH_FAILED;
})
