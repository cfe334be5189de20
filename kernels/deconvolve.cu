// Richardson-Lucy between its transforms: `richardson_lucy/reference.rs` of pellicle-deconv, in float.
#include "basics.cuh"

// Positions in the FFT grid, as in `axis.rs`. `lit_end` is the end of `extended` there.
struct Axis {
    int image_start, image_end, object_start, object_end, lit_end, grid, is_wrapped;

    DEVICE int length() const { return object_end - object_start; }
    DEVICE bool is_seen(int place) const { return image_start <= place && place < image_end; }

    // The index in the object from which a position takes its value: `source_of` in `axis.rs`.
    DEVICE int home(int place) const {
        if (is_wrapped) return ((place - object_start) % length() + length()) % length();
        return lesser(greater(place - object_start, 0), length() - 1);
    }

    // Calls `step` for each position that takes its value from this index.
    template <class Step> DEVICE void with_places(int index, Step step) const {
        int place = object_start + index;
        int first = is_wrapped ? place % length() : index == 0 ? 0 : place;
        int end = is_wrapped || index == length() - 1 ? lit_end : place + 1;
        for (int at = first; at < end; at += is_wrapped ? length() : 1) step(at);
    }
};

struct Axes {
    Axis z, y, x;

    DEVICE int in_object(int k, int i, int j) const { return (z.home(k) * y.length() + y.home(i)) * x.length() + x.home(j); }
};

struct alignas(8) Complex {
    float re, im;
};

// Calls `step(k, i, j, at)` for the voxel that has this thread's number, if there is one.
template <class Step> DEVICE void with_own_voxel(int planes, int rows, int columns, Step step) {
    with_own_pixel({planes * rows, columns}, [&](int line, int j, int at) { step(line / rows, line % rows, j, at); });
}

KERNEL(THREADS) rl_spread(const float *estimate, float *grid, const Axes *axes) {
    Axes a = *axes;
    with_own_voxel(a.z.grid, a.y.grid, a.x.grid, [&](int k, int i, int j, int at) {
        grid[at] = k < a.z.lit_end && i < a.y.lit_end && j < a.x.lit_end ? estimate[a.in_object(k, i, j)] : 0;
    });
}

KERNEL(THREADS) rl_multiply(Complex *spectrum, const Complex *of_psf, int is_transposed, int count) {
    int at = thread_number();
    if (at >= count) return;
    Complex a = spectrum[at], b = of_psf[at];
    if (is_transposed) b.im = -b.im;
    spectrum[at] = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

KERNEL(THREADS) rl_ratio(const float *image, float *grid, const Axes *axes, float floor) {
    Axes a = *axes;
    with_own_voxel(a.z.grid, a.y.grid, a.x.grid, [&](int k, int i, int j, int at) {
        float g = a.z.is_seen(k) && a.y.is_seen(i) && a.x.is_seen(j) ? image[a.in_object(k, i, j)] : 0;
        grid[at] = g != g ? 1 : g / greater(grid[at], floor);
    });
}

// `previous` is null without acceleration.
KERNEL(THREADS) rl_update(const float *grid, const float *weights, float *estimate, float *previous, const Axes *axes,
                          float momentum, float least_weight, float least_kept, float negligible) {
    Axes a = *axes;
    with_own_voxel(a.z.length(), a.y.length(), a.x.length(), [&](int z, int y, int x, int at) {
        float projected = 0, full = greater(weights[at], least_weight);
        a.z.with_places(z, [&](int k) {
            a.y.with_places(y, [&](int i) {
                a.x.with_places(x, [&](int j) { projected += grid[(k * a.y.grid + i) * a.x.grid + j]; });
            });
        });
        float next = estimate[at] * (projected + (full - weights[at])) / full;
        next = next > negligible ? next : 0;
        estimate[at] = previous ? greater(next + momentum * (next - previous[at]), least_kept * next) : next;
        if (previous) previous[at] = next;
    });
}
