// A C interface to one Verilated model. "ports.h" lists its ports as PORT(name).
#include <cstddef>

#include "Vcore.h"
#include "verilated.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

struct Model {
    VerilatedContext context;
    Vcore* core;
};

EXPORT Model* model_new(int seed) {
    Model* model = new Model;
    model->context.threads(1);
    model->context.randReset(2);  // random, so that a missing reset shows
    model->context.randSeed(seed);
    model->core = new Vcore(&model->context);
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

EXPORT void model_free(Model* model) {
    Verilated::threadContextp(&model->context);
    model->core->final();
    delete model->core;
    delete model;
}
