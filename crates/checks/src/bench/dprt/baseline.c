/* The DPRT as a good C programmer would write it: rotate each row and add it.
 *
 * Usage: baseline N REPEATS IMAGE SUMS
 * Reads N x N bytes from IMAGE, writes (N + 1) x N native 32-bit sums to SUMS, and prints the
 * seconds of the fastest repeat. */
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void add_bytes(uint32_t *restrict sum, const uint8_t *restrict bytes, size_t count) {
    for (size_t k = 0; k < count; k++) sum[k] += bytes[k];
}

static void transform(const uint8_t *f, uint32_t *r, size_t n) {
    for (size_t m = 0; m < n; m++) {
        uint32_t *sum = r + m * n;
        memset(sum, 0, n * sizeof *sum);
        for (size_t i = 0, shift = 0; i < n; i++) {
            add_bytes(sum, f + i * n + shift, n - shift);
            add_bytes(sum + n - shift, f + i * n, shift);
            if ((shift += m) >= n) shift -= n;
        }
    }
    for (size_t d = 0; d < n; d++) {
        uint32_t sum = 0;
        for (size_t j = 0; j < n; j++) sum += f[d * n + j];
        r[n * n + d] = sum;
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

int main(int argc, char **argv) {
    if (argc != 5) return 2;
    size_t n = strtoul(argv[1], NULL, 10), pixels = n * n, sums = pixels + n;
    uint8_t *f = malloc(pixels);
    uint32_t *r = malloc(sums * sizeof *r);
    FILE *in = fopen(argv[3], "rb"), *out = fopen(argv[4], "wb");
    if (!f || !r || !in || !out || fread(f, 1, pixels, in) != pixels) return 1;

    double best = 1e30;
    for (int repeats = atoi(argv[2]); repeats > 0; repeats--) {
        double start = now();
        transform(f, r, n);
        double seconds = now() - start;
        if (seconds < best) best = seconds;
    }
    printf("%.9f\n", best);
    return fwrite(r, sizeof *r, sums, out) != sums || fclose(out);
}
