// The functions that the library exports.
#pragma once
#include <cstdlib>
#include <cstring>

inline int planted_failure(const char *call) {
    const char *plan = std::getenv("EMU_FAIL");
    size_t length = std::strlen(call);
    return plan && !std::strncmp(plan, call, length) && plan[length] == ':' ? std::atoi(plan + length + 1) : 0;
}

// `CALL(name, (parameters), statements)`
#define CALL(name, parameters, ...)                                         \
    extern "C" __attribute__((visibility("default"))) int name parameters { \
        if (int failure = planted_failure(#name)) return failure;           \
        __VA_ARGS__;                                                        \
    }
