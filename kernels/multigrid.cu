// The W-cycles of `relax`, written once over the arithmetic. Each image has a word for each pixel.
#include "fixed.cuh"
#include "sweep.cuh"

// As `relax/cpu/multigrid.rs` of pellicle-unwrap.
struct Float {
    using Word = float;
    using Sum = float;
    static constexpr bool SATURATES = false;
    static constexpr float COARSE_SHARE = 9.0f / 16;

    DEVICE static float coarsened(float first, float second) { return COARSE_SHARE * (first + second); }
    DEVICE static float relaxed(float, float b, Around<float> w, Around<float> d) { return relax(b, w, d); }
    DEVICE static void add_residual(float &sum, float &own, float b, Around<float> w, Around<float> d) {
        sum = plus_residual(sum, own, b, w, d);
    }
    DEVICE static void restrict(float sum, float &d, float &b) { d = 0, b = sum; }
    DEVICE static float corrected(float own, float coarse, float anchor) { return own + (coarse - anchor); }
    DEVICE static void count_saturated(float, u64 *) {}
};

// As `relax/fixed.rs`. The word of d is a pixel's state.
struct Fixed {
    using Word = int;
    using Sum = i64;
    static constexpr bool SATURATES = true;
    static constexpr i64 RESIDUAL_SHARE = 65536 / (4.0 * Float::COARSE_SHARE);

    DEVICE static int coarsened(int first, int second) { return fixed::round_shift(first + second, 1); }
    DEVICE static int relaxed(int own, int b, Around<int> w, Around<int> d) {
        return fixed::relaxed(own, b, false, w, {}, d);
    }
    // It may set the saturation flag of `own`.
    DEVICE static void add_residual(i64 &sum, int &own, int b, Around<int> w, Around<int> d) {
        sum += fixed::residual(own, b, w, d);
    }
    DEVICE static void restrict(i64 sum, int &d, int &b) {
        d = 0;
        b = fixed::clamp<fixed::SOURCE_BITS>(fixed::round_shift(sum * RESIDUAL_SHARE, 16), d);
    }
    DEVICE static int corrected(int own, int coarse, int anchor) {
        using fixed::estimate;
        return fixed::with_estimate(own, estimate(own) + 2 * i64(estimate(coarse) - estimate(anchor)));
    }
    DEVICE static void count_saturated(int state, u64 *count) { fixed::count_saturated(state, count); }
};

// Calls `step(i, j)` for the 2 x 2 block from that pixel, in the order in which the CPU adds.
template <class Step> DEVICE void each_in_block(int top, int left, Step step) {
    step(top, left), step(top, left + 1), step(top + 1, left + 1), step(top + 1, left);
}

template <class T> DEVICE T at_anchor(const T *d, Shape shape) { return d[shape.at(shape.rows / 2, shape.columns / 2)]; }

// The weights of one 2 x 2 block: those of the two edges that enter it from above, or from the left.
template <class A, class Word>
DEVICE void coarsen(const Word *down, const Word *across, Shape shape, int i, int j, Word &coarse_down, Word &coarse_across) {
    coarse_down = A::coarsened(shape.get(down, 2 * i, 2 * j), shape.get(down, 2 * i, 2 * j + 1));
    coarse_across = A::coarsened(shape.get(across, 2 * i, 2 * j), shape.get(across, 2 * i + 1, 2 * j));
}

// All of a fine level's work between two visits to the next: it adds the `correction` if there is one, sweeps once or
// twice, and restricts its residual if there is a `coarse_b`.
template <class A, class Word>
DEVICE void visit(Board<Word> &board, const Word *down, const Word *across, const Word *bs, const Word *ds, Word *new_d,
                  const Word *correction, Word *coarse_d, Word *coarse_b, u64 *saturated, Shape shape, int sweeps) {
    Place place(shape);
    Shape half = shape.halved();
    Patch<Word> d, b;
    Edges<Word> w;
    d.load(ds, place);
    w.load(down, across, place);
    each_in_patch([&](int i, int j) { b(i, j) = place.get(bs, i, j); });
    auto block_at = [&](int i, int j) { return half.at((place.top + i) / 2, (place.left + j) / 2); };

    if (correction) {
        Word anchor = at_anchor(correction, half);
        d.each([&](int i, int j) {
            if (shape.has(place.top + i, place.left + j)) d(i, j) = A::corrected(d(i, j), correction[block_at(i, j)], anchor);
        });
        place.each_kept([&](int i, int j, int) {
            if (i % 2 == 0 && j % 2 == 0) A::count_saturated(correction[block_at(i, j)], saturated);
        });
    }
#pragma unroll 1
    for (int done = 0; done < sweeps; done++) {
        d.sweep(board, place, [&](int i, int j) { return A::relaxed(d(i, j), b(i, j), w.around(i, j), d.around(i, j)); });
    }
    if (coarse_b) {
        place.each_kept([&](int top, int left, int) {
            if (top % 2 != 0 || left % 2 != 0) return;
            typename A::Sum sum = 0;
            each_in_block(top, left, [&](int i, int j) { A::add_residual(sum, d(i, j), b(i, j), w.around(i, j), d.around(i, j)); });
            A::restrict(sum, coarse_d[block_at(top, left)], coarse_b[block_at(top, left)]);
        });
    }
    place.each_kept([&](int i, int j, int at) { new_d[at] = d(i, j); });
}

// A W-cycle visits its coarsest levels thousands of times, too often for a launch each. So one
// block takes a level of at most this many pixels, and all below it, in shared memory.
constexpr int TAIL_PIXELS = 1400, TAIL_THREADS = 128;

template <class Word> struct Tail {
    // A strip of one row only halves, and rounds up.
    static constexpr int ROOM = 2 * TAIL_PIXELS + 16;
    Word down[ROOM], across[ROOM], b[ROOM], d[ROOM];
};

// Calls `step(i, j, at)` for each pixel, among the threads of the block.
template <class Step> DEVICE void together(Shape shape, Step step) {
    for (int at = threadIdx.x; at < shape.pixels(); at += TAIL_THREADS) step(at / shape.columns, at % shape.columns, at);
    __syncthreads();
}

template <class A, class Word = typename A::Word> struct Level {
    Word *down, *across, *b, *d;
    Shape finest;
    int depth;

    DEVICE Shape shape() const { return finest.halved(depth); }
    DEVICE bool is_coarsest() const { return shape().rows <= 2 && shape().columns <= 2; }
    DEVICE Level moved(int words, int levels) const {
        return {down + words, across + words, b + words, d + words, finest, depth + levels};
    }
    DEVICE Level coarser() const { return moved(shape().pixels(), 1); }
    DEVICE Level finer() const { return moved(-finest.halved(depth - 1).pixels(), -1); }

    DEVICE Around<Word> weights(int i, int j) const {
        Shape all = shape();
        return {down[all.at(i, j)], all.get(down, i + 1, j), across[all.at(i, j)], all.get(across, i, j + 1)};
    }
    DEVICE Around<Word> neighbours(int i, int j) const {
        Shape all = shape();
        return {all.get(d, i - 1, j), all.get(d, i + 1, j), all.get(d, i, j - 1), all.get(d, i, j + 1)};
    }

    DEVICE void sweep() const {
        Shape all = shape();
        for (int colour = RED; colour <= BLACK; colour++) {
            together({all.rows, all.halved().columns}, [&](int i, int pair, int) {
                int j = 2 * pair + (i + colour) % 2, at = all.at(i, j);
                if (j < all.columns) d[at] = A::relaxed(d[at], b[at], weights(i, j), neighbours(i, j));
            });
        }
    }

    DEVICE void restrict() const {
        Level coarse = coarser();
        // Neighbours are still reading a pixel when it saturates, so its flag is deferred here.
        u32 marks = 0;
        auto bit = [](int block, int i, int j) { return 1u << (block / TAIL_THREADS * 4 + i % 2 * 2 + j % 2); };
        static_assert((TAIL_PIXELS + 1) / 2 <= 8 * TAIL_THREADS);
        together(coarse.shape(), [&](int row, int column, int block) {
            typename A::Sum sum = 0;
            each_in_block(2 * row, 2 * column, [&](int i, int j) {
                if (!shape().has(i, j)) return;
                int at = shape().at(i, j);
                Word own = d[at];
                A::add_residual(sum, own, b[at], weights(i, j), neighbours(i, j));
                if (own != d[at]) marks |= bit(block, i, j);
            });
            A::restrict(sum, coarse.d[block], coarse.b[block]);
        });
        if constexpr (A::SATURATES) {
            together(coarse.shape(), [&](int row, int column, int block) {
                each_in_block(2 * row, 2 * column, [&](int i, int j) {
                    if (marks & bit(block, i, j)) d[shape().at(i, j)] |= fixed::SATURATED;
                });
            });
        }
    }

    DEVICE void correct(u64 *saturated) const {
        Level coarse = coarser();
        together(shape(), [&](int i, int j, int at) {
            Word correction = coarse.d[coarse.shape().at(i / 2, j / 2)];
            d[at] = A::corrected(d[at], correction, at_anchor(coarse.d, coarse.shape()));
            if (i % 2 == 0 && j % 2 == 0) A::count_saturated(correction, saturated);
        });
    }

    // One W-cycle, without recursion.
    DEVICE void cycle(u64 *saturated) const {
        // A level's bit is set between its two cycles.
        u32 halfway = 0;
        Level level = *this;
        do {
            for (level.sweep(); !level.is_coarsest(); level.sweep()) level.restrict(), level = level.coarser();
            for (level.sweep(); level.depth > 0; level.sweep()) {
                halfway ^= 1 << level.depth;
                if (halfway >> level.depth & 1) break;
                level = level.finer();
                level.correct(saturated);
            }
        } while (halfway);
    }
};

template <class A, class Word>
DEVICE void tail(Tail<Word> &memory, const Word *down, const Word *across, const Word *b, Word *d, u64 *saturated,
                 Shape shape, int cycles) {
    Level<A> first = {memory.down, memory.across, memory.b, memory.d, shape, 0};
    together(shape, [&](int, int, int at) {
        first.down[at] = down[at], first.across[at] = across[at], first.b[at] = b[at], first.d[at] = d[at];
    });
    for (Level<A> fine = first; !fine.is_coarsest(); fine = fine.coarser()) {
        Level<A> coarse = fine.coarser();
        together(coarse.shape(), [&](int i, int j, int at) {
            coarsen<A>(fine.down, fine.across, fine.shape(), i, j, coarse.down[at], coarse.across[at]);
        });
    }
    for (int done = 0; done < cycles; done++) first.cycle(saturated);
    together(shape, [&](int, int, int at) { d[at] = first.d[at]; });
}

#define KERNELS(name, A)                                                                                              \
    KERNEL(THREADS) multigrid_coarsen_##name(const A::Word *down, const A::Word *across, A::Word *coarse_down,        \
                                             A::Word *coarse_across, Shape shape) {                                   \
        with_own_pixel(shape.halved(), [&](int i, int j, int at) {                                                    \
            coarsen<A>(down, across, shape, i, j, coarse_down[at], coarse_across[at]);                                \
        });                                                                                                           \
    }                                                                                                                 \
    KERNEL(PATCH_THREADS, 2) multigrid_visit_##name(const A::Word *down, const A::Word *across, const A::Word *b,     \
                                                    const A::Word *d, A::Word *new_d, const A::Word *correction,      \
                                                    A::Word *coarse_d, A::Word *coarse_b, u64 *saturated,             \
                                                    Shape shape, int sweeps) {                                        \
        __shared__ Board<A::Word> board;                                                                              \
        visit<A>(board, down, across, b, d, new_d, correction, coarse_d, coarse_b, saturated, shape, sweeps);         \
    }                                                                                                                 \
    KERNEL(TAIL_THREADS) multigrid_tail_##name(const A::Word *down, const A::Word *across, const A::Word *b,          \
                                               A::Word *d, u64 *saturated, Shape shape, int cycles) {                 \
        __shared__ Tail<A::Word> memory;                                                                              \
        tail<A>(memory, down, across, b, d, saturated, shape, cycles);                                                \
    }

KERNELS(float, Float)
KERNELS(fixed, Fixed)
