// Minimum Lp norm: `lp/reference.rs` of pellicle-unwrap, around a real FFT and its inverse.
//
// The DCT of an image is a few operations away from the DFT of that image folded: the even rows and columns first,
// then the odd ones backwards (Makhoul, 1980). So r is stored folded too, and z is read so.
#include "turns.cuh"

// r . z at the round's first step, and at its last even and odd ones; and the steps that it has taken.
struct History {
    double first, last[2], steps;
};

struct Pair {
    float re, im;

    DEVICE Pair operator*(Pair by) const { return {re * by.re - im * by.im, re * by.im + im * by.re}; }
    DEVICE Pair conjugate() const { return {re, -im}; }
};

DEVICE int fold(int index, int length) { return index % 2 ? length - 1 - index / 2 : index / 2; }
DEVICE int folded_at(Shape shape, int i, int j) { return shape.at(fold(i, shape.rows), fold(j, shape.columns)); }

// A reduction has at most THREADS blocks. Each writes a partial sum, and the consumer adds them.
template <class Step> DEVICE void each_of_part(Shape shape, Step step) {
#pragma unroll 1
    for (int at = thread_number(); at < shape.pixels(); at += gridDim.x * THREADS) {
        step(at / shape.columns, at % shape.columns, at);
    }
}

using WarpSums = double[THREADS / WARP];

// Every thread gets the sum.
DEVICE double block_sum(double value, WarpSums &sums) {
    value = warp_sum(value);
    __syncthreads();
    if (threadIdx.x % WARP == 0) sums[threadIdx.x / WARP] = value;
    __syncthreads();
    double sum = 0;
    repeat<THREADS / WARP>([&](int warp) { sum += sums[warp]; });
    return sum;
}

DEVICE double sum_of_parts(const double *parts, WarpSums &sums) {
    return block_sum(threadIdx.x < gridDim.x ? parts[threadIdx.x] : 0.0, sums);
}

// For an exponent from 0 to 2, by a square root for each of its binary digits.
DEVICE float power(float base, float exponent) {
    float product = 1, root = base * base;
#pragma unroll 1
    for (float digit = 2; exponent > 0 && digit > 1e-6f; digit *= 0.5f, root = sqrtf(root)) {
        if (exponent >= digit) product *= root, exponent -= digit;
    }
    return product;
}

KERNEL(THREADS) lp_weigh(const float *g, const float *coherence, const float *f, float *earlier, float *down,
                         float *across, float *r, float *folded, Shape shape, float exponent, float epsilon) {
    with_own_pixel(shape, [&](int i, int j, int at) {
        auto quality = [&](int at) { return coherence ? square(clamped(coherence[at])) : 1.0f; };
        // The weight of the edge from `s` to `later`, and that times its misfit.
        auto edge = [&](bool exists, int later, int s) {
            float e = exists ? turns::wrap(g[later] - g[s]) - (f[later] - f[s]) : masked();
            if (is_nan(e)) return Pair{0, 0};
            float w = epsilon / (power(fabsf(e), exponent) + epsilon) * lesser(quality(later), quality(s));
            return Pair{w, w * e};
        };
        Pair above = edge(i > 0, at, at - shape.columns), below = edge(i + 1 < shape.rows, at + shape.columns, at);
        Pair left = edge(j > 0, at, at - 1), right = edge(j + 1 < shape.columns, at + 1, at);
        down[at] = above.re, across[at] = left.re, earlier[at] = f[at];
        r[at] = folded[folded_at(shape, i, j)] = left.im - right.im + above.im - below.im;
    });
}

// From the DFT of the folded r to that of the folded z. `twiddles` has exp(i pi k / 2N) for each axis.
//
// The lines (m, n) and (M - m, n) hold the four terms of the DCT at m or M - m and n or N - n, and nothing else.
KERNEL(THREADS) lp_divide(Pair *spectrum, const Pair *twiddles, Shape shape) {
    int half = shape.columns / 2 + 1;
    with_own_pixel({shape.rows / 2 + 1, half}, [&](int m, int n, int at) {
        int mirror = (m ? shape.rows - m : 0) * half + n;
        Pair u = twiddles[m], v = twiddles[shape.rows + n];
        Pair a = spectrum[at] * (u * v).conjugate(), b = spectrum[mirror] * (u * v.conjugate());
        // 2 - 2 cos(2x) is computed as 4 sin(x)^2 for precision. At the mirrored index it is 4 cos(x)^2.
        auto divided = [&](float term, float x, float y) {
            float eigenvalue = 4 * (x * x + y * y);
            return eigenvalue > 0 ? term / (2 * eigenvalue * shape.pixels()) : 0.0f;
        };
        float own = divided(a.re + b.re, u.im, v.im), both = divided(b.re - a.re, u.re, v.re);
        float of_rows = divided(b.im - a.im, u.re, v.im), of_columns = divided(-a.im - b.im, u.im, v.re);
        spectrum[mirror] = Pair{own + both, of_rows - of_columns} * (u.conjugate() * v);
        spectrum[at] = Pair{own - both, -of_rows - of_columns} * (u * v);
    });
}

KERNEL(THREADS) lp_product(const float *r, const float *folded, double *products, Shape shape) {
    __shared__ WarpSums sums;
    double sum = 0;
    each_of_part(shape, [&](int i, int j, int at) { sum += r[at] * folded[folded_at(shape, i, j)]; });
    sum = block_sum(sum, sums);
    if (threadIdx.x == 0) products[blockIdx.x] = sum;
}

// p = z + beta p, and q = A p. The neighbours' p is recomputed, which saves a launch.
KERNEL(THREADS, 1) lp_turn(const float *folded, const float *p, float *next_p, const float *down, const float *across,
                        float *q, const double *products, History *history, double *curvatures, Shape shape,
                        int step) {
    __shared__ WarpSums sums;
    double product = sum_of_parts(products, sums), sum = 0;
    if (step > 0 && history->steps < step) return;
    float beta = step > 0 ? product / history->last[(step - 1) % 2] : 0;
    auto direction = [&](int i, int j) {
        return folded[folded_at(shape, i, j)] + (step > 0 ? beta * p[shape.at(i, j)] : 0.0f);
    };
    each_of_part(shape, [&](int i, int j, int at) {
        float own = next_p[at] = direction(i, j);
        auto term = [&](const float *w, int edge, int i_s, int j_s) {
            return shape.has(i_s, j_s) ? w[edge] * (own - direction(i_s, j_s)) : 0.0f;
        };
        float applied = q[at] = (term(down, at, i - 1, j) + term(down, at + shape.columns, i + 1, j)) +
                                (term(across, at, i, j - 1) + term(across, at + 1, i, j + 1));
        sum += own * applied;
    });
    sum = block_sum(sum, sums);
    if (threadIdx.x == 0) curvatures[blockIdx.x] = sum;
    if (thread_number() == 0) {
        history->last[step % 2] = product;
        if (step == 0) history->first = product;
    }
}

// f += alpha p and r -= alpha q. Once the round has converged r stays as it is, and so every later step finds that too.
KERNEL(THREADS) lp_advance(float *f, float *r, float *folded, const float *p, const float *q, const double *products,
                           const double *curvatures, History *history, Shape shape, int step, double tolerance) {
    __shared__ WarpSums sums;
    double product = sum_of_parts(products, sums), curvature = sum_of_parts(curvatures, sums);
    bool has_converged = product <= tolerance * history->first || curvature <= 0;
    float alpha = has_converged ? 0 : product / curvature;
    each_of_part(shape, [&](int i, int j, int at) {
        if (!has_converged) f[at] += alpha * p[at], r[at] -= alpha * q[at];
        folded[folded_at(shape, i, j)] = r[at];
    });
    if (thread_number() == 0 && (step == 0 || !has_converged)) history->steps = step + !has_converged;
}

// For each part: the residues of g - f; and over the valid pixels the sums of 1, the update and its square.
KERNEL(THREADS) lp_outcome(const float *g, const float *f, const float *earlier, double *outcomes, Shape shape) {
    __shared__ WarpSums sums;
    double own[4] = {};
    each_of_part(shape, [&](int i, int j, int at) {
        if (is_nan(g[at])) return;
        float update = f[at] - earlier[at];
        own[1] += 1, own[2] += update, own[3] += update * update;
        if (i == 0 || j == 0) return;
        auto residual = [&](int back) { return g[at - back] - f[at - back]; };
        float a = residual(shape.columns + 1), b = residual(shape.columns), c = residual(1), d = residual(0);
        own[0] += fabsf(turns::round(b - a) + turns::round(d - b) - turns::round(d - c) - turns::round(c - a)) > 0;
    });
    repeat<4>([&](int which) {
        double sum = block_sum(own[which], sums);
        if (threadIdx.x == 0) outcomes[4 * blockIdx.x + which] = sum;
    });
}
