// Several red-black sweeps for each pass over global memory.
//
// A thread keeps a patch of pixels in registers, with the ring of their neighbours and every edge that touches them.
// After a half-sweep, the threads of a block exchange the pixels that changed. Blocks do not exchange, so each
// half-sweep invalidates one more outer ring of the block, and only the tile inside the halo is stored.
#pragma once
#include "basics.cuh"

constexpr int RED = 0, BLACK = 1;
constexpr int PATCH_ROWS = 4, PATCH_COLUMNS = 2;
constexpr int PATCHES_DOWN = 12, PATCHES_ACROSS = WARP, PATCH_THREADS = PATCHES_DOWN * PATCHES_ACROSS;
// Enough for two sweeps, and then a residual or new weights.
constexpr int PATCH_HALO = 4;

// A value for each neighbour of a pixel, or for each of its edges.
template <class T> struct Around {
    T above, below, left, right;
};

// Calls `step(i, j)` for each pixel of a patch.
template <class Step> DEVICE void each_in_patch(Step step) {
    repeat<PATCH_ROWS>([&](int i) { repeat<PATCH_COLUMNS>([&](int j) { step(i, j); }); });
}

// Calls `step(i, j)` for each pixel that touches a side of a patch.
template <class Step> DEVICE void each_in_ring(Step step) {
    repeat<PATCH_COLUMNS>([&](int j) { step(-1, j), step(PATCH_ROWS, j); });
    repeat<PATCH_ROWS>([&](int i) { step(i, -1), step(i, PATCH_COLUMNS); });
}

// Where this thread's patch lies. Its first pixel is in an even row and an even column.
struct Place {
    Shape shape;
    // In the block, and in the image.
    int row, column, top, left;

    DEVICE explicit Place(Shape shape) : shape(shape) {
        row = threadIdx.x / PATCHES_ACROSS * PATCH_ROWS;
        column = threadIdx.x % PATCHES_ACROSS * PATCH_COLUMNS;
        top = int(blockIdx.y) * tile().rows - PATCH_HALO + row;
        left = int(blockIdx.x) * tile().columns - PATCH_HALO + column;
    }

    DEVICE static Shape block() { return {PATCHES_DOWN * PATCH_ROWS, PATCHES_ACROSS * PATCH_COLUMNS}; }
    DEVICE static Shape tile() { return {block().rows - 2 * PATCH_HALO, block().columns - 2 * PATCH_HALO}; }

    template <class T> DEVICE T get(const T *image, int i, int j) const {
        return shape.get(image, top + i, left + j);
    }

    // Calls `step(i, j, at)` for each pixel that this thread is to store.
    template <class Step> DEVICE void each_kept(Step step) const {
        if (!tile().has(row - PATCH_HALO, column - PATCH_HALO)) return;
        each_in_patch([&](int i, int j) {
            if (shape.has(top + i, left + j)) step(i, j, shape.at(top + i, left + j));
        });
    }
};

// Shared memory for the exchange. A patch's columns are stored apart to avoid bank conflicts.
template <class T> struct Board {
    T values[PATCHES_DOWN * PATCH_ROWS][PATCH_COLUMNS][PATCHES_ACROSS];

    DEVICE T &operator()(u32 row, u32 column) {
        return values[row][column % PATCH_COLUMNS][column / PATCH_COLUMNS];
    }
};

// A value for each pixel of a patch and of its ring.
template <class T> struct Patch {
    T values[PATCH_ROWS + 2][PATCH_COLUMNS + 2];

    DEVICE T &operator()(int i, int j) { return values[i + 1][j + 1]; }
    DEVICE Around<T> around(int i, int j) {
        return {(*this)(i - 1, j), (*this)(i + 1, j), (*this)(i, j - 1), (*this)(i, j + 1)};
    }

    template <class Step> DEVICE void each(Step step) { each_in_patch(step), each_in_ring(step); }
    DEVICE void load(const T *image, Place place) {
        each([&](int i, int j) { (*this)(i, j) = place.get(image, i, j); });
    }

    // Sets the pixels of one colour to `value(i, j)`. The colours must alternate, since the barrier of one makes it
    // safe to write the other again.
    template <int COLOUR, class Value> DEVICE void half_sweep(Board<T> &board, Place place, Value value) {
        each_in_patch([&](int i, int j) {
            if (((i + j) & 1) == COLOUR) board(place.row + i, place.column + j) = (*this)(i, j) = value(i, j);
        });
        __syncthreads();
        each_in_ring([&](int i, int j) {
            int row = place.row + i, column = place.column + j;
            if (((i + j) & 1) == COLOUR && Place::block().has(row, column)) (*this)(i, j) = board(row, column);
        });
    }

    template <class Value> DEVICE void sweep(Board<T> &board, Place place, Value value) {
        half_sweep<RED>(board, place, value);
        half_sweep<BLACK>(board, place, value);
    }
};

// A value for each edge that touches a patch. A pixel stores the edges from above and from the left.
template <class T> struct Edges {
    T values[2][PATCH_ROWS + 1][PATCH_COLUMNS + 1];

    DEVICE T &operator()(int axis, int i, int j) { return values[axis][i][j]; }
    DEVICE Around<T> around(int i, int j) {
        return {values[0][i][j], values[0][i + 1][j], values[1][i][j], values[1][i][j + 1]};
    }

    // Sets each to `value(axis, i, j, i_before, j_before)`.
    template <class Value> DEVICE void fill(Value value) {
        repeat<PATCH_ROWS + 1>([&](int i) {
            repeat<PATCH_COLUMNS + 1>([&](int j) {
                if (j < PATCH_COLUMNS) values[0][i][j] = value(0, i, j, i - 1, j);
                if (i < PATCH_ROWS) values[1][i][j] = value(1, i, j, i, j - 1);
            });
        });
    }

    DEVICE void load(const T *down, const T *across, Place place) {
        fill([&](int axis, int i, int j, int, int) { return place.get(axis == 0 ? down : across, i, j); });
    }
};
