// The ray sums P(m, d) = sum_i x(i, d + m i), for the transform and for its inverse.
//
// As in the published FastRayDPRT, neighbouring threads take neighbouring rays, and so read
// neighbouring words of one row. Beyond it:
//  - A word holds up to four pixels, a quarter of a row apart, so every shift of a row is aligned.
//  - A row is followed by its own start, so a thread's twelve words share one address.
//  - A block has 32 directions, which find each row in the cache.
//  - Strips of rows are summed side by side.
#include "basics.cuh"

constexpr int WORDS_A_THREAD = 12, SPAN = WORDS_A_THREAD * WARP, DIRECTIONS = 32;

// The machine type of an array of integers.
struct Format {
    int bytes, is_signed;

    DEVICE i64 get(const void *array, i64 at) const {
        switch (bytes) {
            case 1: return is_signed ? i64(((const i8 *)array)[at]) : ((const u8 *)array)[at];
            case 2: return is_signed ? i64(((const i16 *)array)[at]) : ((const u16 *)array)[at];
            case 4: return is_signed ? i64(((const int *)array)[at]) : ((const u32 *)array)[at];
            default: return ((const i64 *)array)[at];
        }
    }
};

// Sums have 4 or 8 bytes, and wrap.
DEVICE void add_to(void *sums, int bytes, i64 at, u64 value) {
    if (bytes == 4) atomicAdd((u32 *)sums + at, u32(value));
    else atomicAdd((u64 *)sums + at, value);
}

// Doubles go a strip at a time, so that they are always added in one order.
DEVICE void add_to(void *sums, int, i64 at, double value) { ((double *)sums)[at] += value; }

// How far apart the pixels of a word are.
DEVICE int apart(int n, int lanes) { return (n + lanes - 1) / lanes; }

// Packs the rows of `image` minus `least`, zero-padded to N, into words with lanes of `lane_bytes`. `is_inverse` reads
// row -i for row i, which reverses each direction.
KERNEL(THREADS) dprt_pack(const void *image, void *words, Shape shape, Format format, int n, int lane_bytes, i64 least,
                          int is_inverse) {
    int word = thread_number(), row = blockIdx.y, lanes = greater(4 / lane_bytes, 1);
    if (word >= n + SPAN) return;
    int i = is_inverse && row > 0 ? n - row : row, j = word % n;
    u64 packed = 0, mask = ~0ull >> (64 - 8 * lane_bytes);
    for (int lane = 0; lane < lanes; lane++) {
        u64 pixel = shape.has(i, j) ? format.get(image, shape.at(i, j)) : 0;
        packed |= ((pixel - least) & mask) << (8 * lane_bytes * lane);
        j += apart(n, lanes);
        if (j >= n) j -= n;
    }
    int at = row * (n + SPAN) + word;
    if (lane_bytes == 8) ((u64 *)words)[at] = packed;
    else ((u32 *)words)[at] = packed;
}

// Accumulators for the lanes of a word. Those for bytes can sum 257 rows without overflow.
struct Bytes {
    using Word = u32;
    static constexpr int LANES = 4;
    // The sums of the even lanes are `all` minus the sums of the odd lanes.
    u32 all = 0, odd = 0;

    DEVICE void add(u32 word) { all += word, odd += __byte_perm(word, 0, 0x4341); }
    DEVICE u64 lane(int k, u64 more) const { return u16((k % 2 ? odd : all - (odd << 8)) >> (k / 2 * 16)) + more; }
};

struct Halves {
    using Word = u32;
    static constexpr int LANES = 2;
    u32 all = 0, odd = 0;

    DEVICE void add(u32 word) { all += word, odd += word >> 16; }
    DEVICE u64 lane(int k, u64 more) const { return (k ? odd : all - (odd << 16)) + more; }
};

template <class W, class Sum> struct Whole {
    using Word = W;
    static constexpr int LANES = 1;
    Sum all = 0;

    DEVICE void add(Word word) { all += word; }
    DEVICE Sum lane(int, u64 more) const { return all + more; }
};

// Adds a strip of rows to `sums`, with the `least` that was taken from each pixel.
template <class Lanes>
DEVICE void add_rays(const typename Lanes::Word *__restrict__ words, void *sums, int sum_bytes, int n, i64 least,
                     int first_row, int strip_rows) {
    int m = blockIdx.y * DIRECTIONS + threadIdx.x / WARP, rays = apart(n, Lanes::LANES);
    int first = blockIdx.x * SPAN, own = threadIdx.x % WARP;
    int top = first_row + blockIdx.z * strip_rows, bottom = lesser(top + strip_rows, n);
    if (m >= n || first + own >= rays) return;

    Lanes totals[WORDS_A_THREAD];
    int start = (first + m * top) % n;
#pragma unroll 2
    for (int i = top; i < bottom; i++) {
        const auto *window = words + (i * (n + SPAN) + start + own);
        repeat<WORDS_A_THREAD>([&](int k) { totals[k].add(window[k * WARP]); });
        start += m;
        if (start >= n) start -= n;
    }

    repeat<WORDS_A_THREAD>([&](int k) {
        repeat<Lanes::LANES>([&](int lane) {
            int ray = first + own + k * WARP, d = ray + lane * rays;
            if (ray < rays && d < n) add_to(sums, sum_bytes, m * n + d, totals[k].lane(lane, u64(least) * (bottom - top)));
        });
    });
}

#define RAYS(name, ...)                                                                                          \
    KERNEL(DIRECTIONS * WARP) dprt_rays_##name(const __VA_ARGS__::Word *words, void *sums, int sum_bytes, int n, \
                                               i64 least, int first_row, int strip_rows) {                       \
        add_rays<__VA_ARGS__>(words, sums, sum_bytes, n, least, first_row, strip_rows);                          \
    }

RAYS(8, Bytes)
RAYS(16, Halves)
RAYS(32, Whole<u32, u64>)
RAYS(64, Whole<u64, u64>)
RAYS(float, Whole<double, double>)

// Adds direction N, with a warp for each row.
KERNEL(THREADS) dprt_row_sums(const void *image, void *sums, Shape shape, Format format, int sum_bytes, int n) {
    int i = thread_number() / WARP, lane = thread_number() % WARP;
    if (i >= shape.rows) return;
    u64 sum = 0;
    for (int j = lane; j < shape.columns; j += WARP) sum += format.get(image, shape.at(i, j));
    sum = warp_sum(sum);
    if (lane == 0) add_to(sums, sum_bytes, n * n + i, sum);
}

// The inverse modulo 256, from its ray sums and R(N, i) - S.
KERNEL(THREADS) dprt_divide_bytes(const u32 *sums, const u8 *biases, u8 *image, Shape shape, int one_over_n) {
    with_own_pixel(shape, [&](int i, int, int at) { image[at] = (sums[at] + biases[i]) * one_over_n; });
}

KERNEL(THREADS) dprt_compare(const void *given, const int *found, u32 *differences, Shape shape, Format format) {
    with_own_pixel(shape, [&](int, int, int at) {
        if (format.get(given, at) != found[at]) atomicOr(differences, 1u);
    });
}
