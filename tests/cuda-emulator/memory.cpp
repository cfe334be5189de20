#include "memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

namespace emulator {
namespace {

struct Allocation {
    size_t bytes;
    char *pages;
    size_t mapped;
};

std::mutex lock;
std::map<const char *, Allocation> allocations;
size_t taken;

}  // namespace

size_t total_bytes() {
    const char *bytes = std::getenv("EMU_MEMORY");
    return bytes ? std::strtoull(bytes, nullptr, 10) : size_t(8) << 30;
}

size_t free_bytes() {
    std::lock_guard hold(lock);
    return total_bytes() - taken;
}

char *allocate(size_t bytes, bool guards_start) {
    std::lock_guard hold(lock);
    if (bytes > total_bytes() - taken) return nullptr;
    size_t page = sysconf(_SC_PAGESIZE), open = (bytes + page - 1) / page * page, mapped = open + 2 * page;
    char *pages = static_cast<char *>(mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (pages == MAP_FAILED || mprotect(pages + page, open, PROT_READ | PROT_WRITE) != 0) return nullptr;
    std::memset(pages + page, 0xff, open);
    char *start = pages + page + (guards_start ? 0 : open - bytes);
    allocations[start] = {bytes, pages, mapped};
    taken += bytes;
    return start;
}

bool release(char *start) {
    std::lock_guard hold(lock);
    auto found = allocations.extract(start);
    if (!found) return false;
    taken -= found.mapped().bytes;
    return munmap(found.mapped().pages, found.mapped().mapped) == 0;
}

bool is_allocated(const char *start, size_t bytes) {
    std::lock_guard hold(lock);
    auto after = allocations.upper_bound(start);
    if (after == allocations.begin()) return false;
    auto &[first, allocation] = *--after;
    return start + bytes <= first + allocation.bytes;
}

}  // namespace emulator
