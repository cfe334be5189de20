// The steps of the relaxation core, on a frame stored as one image for each word of a pixel.
#include "fixed.cuh"

using namespace fixed;

enum Action : int { BYPASS, SWEEP_PHASE, SWEEP_LINEAR, RESIDUAL };

// Does one step `count` times, at most twice.
KERNEL(PATCH_THREADS) fixed_steps(const int *states, const int *sources, const u32 *weights, int *new_states,
                                  int *new_sources, u32 *new_weights, Shape shape, Action action, int reversed,
                                  int reweighs, Gains gains, int count) {
    __shared__ Board<int> board;
    Place place(shape);
    Patch<int> state, source;
    Edges<int> w, rho;
    bool has_phase = action == SWEEP_PHASE;
    state.load(states, place);
    source.load(sources, place);
    rho.fill([&](int, int i, int j, int i_s, int j_s) { return has_phase ? target(source(i, j), source(i_s, j_s)) : 0; });
    w.fill([&](int axis, int i, int j, int i_s, int j_s) {
        return state(i, j) & state(i_s, j_s) & VALID ? place.get(weights, i, j) >> (16 * axis) & 0xffff : 0;
    });

    auto update = [&](int i, int j) {
        return relaxed(state(i, j), source(i, j), has_phase, w.around(i, j), rho.around(i, j), state.around(i, j));
    };
#pragma unroll 1
    for (int done = 0; done < count && action != BYPASS; done++) {
        if (action == RESIDUAL) {
            each_in_patch([&](int i, int j) {
                source(i, j) = residual(state(i, j), source(i, j), w.around(i, j), state.around(i, j));
            });
            continue;
        }
#pragma unroll 1
        for (int half = 0; half < 2; half++) {
            if (half == reversed) state.half_sweep<RED>(board, place, update);
            else state.half_sweep<BLACK>(board, place, update);
        }
        if (!reweighs) continue;
        w.fill([&](int axis, int i, int j, int i_s, int j_s) {
            int r = state(i, j), s = state(i_s, j_s), target = rho(axis, i, j);
            int weight = reweighed(misfit(target, r, s), target, gains);
            return r & s & VALID ? weight : 0;
        });
    }

    place.each_kept([&](int i, int j, int at) {
        new_states[at] = state(i, j);
        new_sources[at] = source(i, j);
        new_weights[at] = reweighs ? w(0, i, j) | w(1, i, j) << 16 : weights[at];
    });
}
