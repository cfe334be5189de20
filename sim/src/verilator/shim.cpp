// A C interface to one Verilated model. "ports.h" lists its ports as PORT(name).
#include <cstddef>
#include <cstdint>
#include <string>

#include "Vcore.h"
#include "verilated.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

#if VM_TRACE
#include "verilated_vcd_c.h"

// Verilator's own file would end the process on a full disk, so the caller does the writing.
struct Text : VerilatedVcdFile {
    std::string pending, given;
    bool open(const std::string&) override { return true; }
    void close() override {}
    ssize_t write(const char* bytes, ssize_t count) override { return pending.append(bytes, count), count; }
};
#endif

struct Model {
    VerilatedContext context;
    Vcore* core;
#if VM_TRACE
    Text text;
    VerilatedVcdC vcd{&text};
#endif
};

EXPORT Model* model_new(int seed) {
    Model* model = new Model;
    model->context.threads(1);
    model->context.randReset(2);  // random, so that a missing reset shows
    model->context.randSeed(seed);
    model->context.traceEverOn(VM_TRACE);
    model->core = new Vcore(&model->context);
#if VM_TRACE
    model->core->trace(&model->vcd, 99);
    model->vcd.set_time_unit("1ps");
    model->vcd.set_time_resolution("1ps");
    model->vcd.open("core.vcd");
#endif
    return model;
}

EXPORT void model_ports(Model* model, void** addresses, std::size_t* sizes) {
#define PORT(name) *addresses++ = &model->core->name, *sizes++ = sizeof model->core->name;
#include "ports.h"
}

EXPORT void model_settle(Model* model) {
    Verilated::threadContextp(&model->context);
    model->core->eval();
}

// The VCD that is new at `time`, good until the next call; none unless built with --trace.
EXPORT const char* model_dump(Model* model, std::uint64_t time, std::size_t* size) {
#if VM_TRACE
    Verilated::threadContextp(&model->context);
    model->vcd.dump(time);
    model->vcd.flush();
    model->text.given.swap(model->text.pending);
    model->text.pending.clear();
    return *size = model->text.given.size(), model->text.given.data();
#else
    return *size = 0, "";
#endif
}

EXPORT void model_free(Model* model) {
    Verilated::threadContextp(&model->context);
    model->core->final();
#if VM_TRACE
    model->vcd.close();
#endif
    delete model->core;
    delete model;
}
