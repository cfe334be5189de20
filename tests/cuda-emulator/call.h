// The functions that the library exports.
#pragma once
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// By EMU_FAIL=CALL:CODE, or CALL:CODE:N if the first N calls are to succeed.
inline int planted_failure(const char *call) {
    static std::atomic<int> calls;
    const char *plan = std::getenv("EMU_FAIL");
    size_t length = std::strlen(call);
    if (!plan || std::strncmp(plan, call, length) || plan[length] != ':') return 0;
    int code = 0, spared = 0;
    std::sscanf(plan + length, ":%d:%d", &code, &spared);
    return calls++ < spared ? 0 : code;
}

// `CALL(name, (parameters), statements)`
#define CALL(name, parameters, ...)                                         \
    extern "C" __attribute__((visibility("default"))) int name parameters { \
        if (int failure = planted_failure(#name)) return failure;           \
        __VA_ARGS__;                                                        \
    }
