// Blocks run one after the other, and each warp of a block runs as far ahead as it may. A missing
// barrier then shows in one of the two orders, as poison or as a value from the wrong step.
#include "threads.h"

#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <span>

Index threadIdx, blockIdx, blockDim, gridDim;
// The linker's bounds of all `__shared__` variables.
extern char __start_shared_memory[], __stop_shared_memory[];

namespace emulator {
namespace {

constexpr unsigned WARP = 32, MAX_THREADS = 1024;
// Off the page size, or the tops of all stacks would fight for one set of the cache.
constexpr size_t STACK_BYTES = 65536 + 320;
// Where a thread waits, if it is not at a barrier's line.
constexpr int DONE = -1, AT_SHUFFLE = -2;

struct Fiber {
    jmp_buf place;
    int waits_at;
    uint64_t offered;
};

Fiber fibers[MAX_THREADS];
char stacks[MAX_THREADS][STACK_BYTES];
jmp_buf scheduler;
Kernel running;
void **running_arguments;

// A context only starts a fiber: swapping contexts costs a system call, and these jumps do not.
void wait(int at) {
    Fiber &own = fibers[threadIdx.x];
    own.waits_at = at;
    if (!_setjmp(own.place)) _longjmp(scheduler, 1);
}

void serve() {
    for (;;) wait(DONE), running(running_arguments);
}

void start(unsigned thread) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {.ss_sp = stacks[thread], .ss_flags = 0, .ss_size = STACK_BYTES};
    makecontext(&context, serve, 0);
    threadIdx.x = thread;
    if (!_setjmp(scheduler)) setcontext(&context);
}

void resume(unsigned thread) {
    threadIdx.x = thread;
    if (!_setjmp(scheduler)) _longjmp(fibers[thread].place, 1);
}

unsigned in_order(unsigned k, unsigned count, bool is_reversed) { return is_reversed ? count - 1 - k : k; }

bool wait_together(unsigned first, unsigned count) {
    auto is_with_first = [&](const Fiber &fiber) { return fiber.waits_at == fibers[first].waits_at; };
    return std::ranges::all_of(std::span(fibers + first, count), is_with_first);
}

bool run_block(bool is_reversed) {
    std::memset(__start_shared_memory, 0xff, __stop_shared_memory - __start_shared_memory);
    do {
        for (unsigned warp = 0; warp < blockDim.x / WARP; warp++) {
            unsigned first = WARP * in_order(warp, blockDim.x / WARP, is_reversed);
            do {
                for (unsigned lane = 0; lane < WARP; lane++) resume(first + in_order(lane, WARP, is_reversed));
                if (!wait_together(first, WARP)) return false;
            } while (fibers[first].waits_at == AT_SHUFFLE);
        }
        if (!wait_together(0, blockDim.x)) return false;
    } while (fibers[0].waits_at != DONE);
    return true;
}

}  // namespace

bool run(Kernel kernel, void **arguments, Index grid, unsigned threads, bool is_reversed) {
    static std::mutex one_launch;
    static unsigned started = 0;
    std::lock_guard hold(one_launch);
    for (; started < threads; started++) start(started);
    running = kernel, running_arguments = arguments, gridDim = grid, blockDim = {threads, 1, 1};

    uint64_t blocks = uint64_t(grid.x) * grid.y * grid.z;
    for (uint64_t done = 0; done < blocks; done++) {
        uint64_t block = is_reversed ? blocks - 1 - done : done;
        blockIdx = {unsigned(block % grid.x), unsigned(block / grid.x % grid.y), unsigned(block / grid.x / grid.y)};
        if (run_block(is_reversed)) continue;
        // Some fibers are stuck within the kernel.
        started = 0;
        return false;
    }
    return true;
}

void wait_for_block(int line) { wait(line); }

uint64_t shuffle_down(uint64_t value, unsigned by) {
    fibers[threadIdx.x].offered = value;
    wait(AT_SHUFFLE);
    if (threadIdx.x % WARP + by < WARP) value = fibers[threadIdx.x + by].offered;
    wait(AT_SHUFFLE);
    return value;
}

}  // namespace emulator
