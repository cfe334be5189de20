// Pellicle's C interface. Made in crates/capi by `cbindgen --config cbindgen.toml src/lib.rs`.
//
// Each job takes its options as a JSON object, or NULL, and gives PELLICLE_OK or the kind of its failure. Its
// results are then set, and are the caller's to free. On a failure they are left as they were.

#ifndef PELLICLE_H
#define PELLICLE_H

#include <stddef.h>
#include <stdint.h>

// The job is done.
#define PELLICLE_OK 0

// The arrays or the options are not fit for the job.
#define PELLICLE_BAD_INPUT 1

// A file could not be read.
#define PELLICLE_BAD_FILE 2

// The backend is missing, or has failed.
#define PELLICLE_BAD_BACKEND 3

// There is too little memory for the job.
#define PELLICLE_NO_MEMORY 4

// The most axes of an array.
#define PELLICLE_MOST_AXES 8

// `uint8_t`
#define PELLICLE_UINT8 1

// `int8_t`
#define PELLICLE_INT8 2

// `uint16_t`
#define PELLICLE_UINT16 3

// `int16_t`
#define PELLICLE_INT16 4

// `uint32_t`
#define PELLICLE_UINT32 5

// `int32_t`
#define PELLICLE_INT32 6

// `uint64_t`
#define PELLICLE_UINT64 7

// `int64_t`
#define PELLICLE_INT64 8

// `float`
#define PELLICLE_FLOAT32 9

// `double`
#define PELLICLE_FLOAT64 10

// Two floats, the real part first.
#define PELLICLE_COMPLEX64 11

// Two doubles, the real part first.
#define PELLICLE_COMPLEX128 12

// An image or a stack. The last two axes are rows and columns, and any planes come before them.
typedef struct {
  // The first sample. The jobs only read an input's.
  void *data;
  // One of the types above.
  int32_t dtype;
  // How many of `shape` and `strides` count.
  size_t axes;
  // The length of each axis.
  size_t shape[PELLICLE_MOST_AXES];
  // In samples. All 0 means row-major order with no gaps, and not one sample for all.
  // A result has its own, which may be any.
  ptrdiff_t strides[PELLICLE_MOST_AXES];
  // What `pellicle_free` frees; NULL in an input.
  void *owner;
} PellicleArray;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Of this thread's last job, until its next. After a failure it is the cause and the way out. Otherwise it
// is a JSON object with `backend`, `compute_seconds`, `notes` and `warnings`.
const char *pellicle_report(void);

// Frees a result and empties it. NULL, an input or an empty array is left alone. A job that fails does not
// touch its results, so start them as `{0}`.
void pellicle_free(PellicleArray *array);

// The discrete periodic Radon transform, of an image that is padded to a prime side N: N + 1 rows of N.
int32_t pellicle_dprt(const PellicleArray *image, const char *options, PellicleArray *transform);

// Its inverse.
int32_t pellicle_idprt(const PellicleArray *transform, const char *options, PellicleArray *image);

// The exact convolution of integers.
int32_t pellicle_convolve(const PellicleArray *image,
                          const PellicleArray *kernel,
                          const char *options,
                          PellicleArray *sums);

// Unwraps radians or a complex interferogram. `coherence`, `mask` (0 to leave out) and `components` may be
// NULL; the last is empty unless the options have `"components": true`.
int32_t pellicle_unwrap(const PellicleArray *phase,
                        const PellicleArray *coherence,
                        const PellicleArray *mask,
                        const char *options,
                        PellicleArray *unwrapped,
                        PellicleArray *components);

// Quadrature microscopy. Each input points to four arrays, one for each camera. `amplitude` may be NULL.
int32_t pellicle_oqm(const PellicleArray *mixed,
                     const PellicleArray *signal,
                     const PellicleArray *reference,
                     const PellicleArray *dark,
                     const char *options,
                     PellicleArray *phase,
                     PellicleArray *amplitude);

// Richardson-Lucy deconvolution, of an image or a stack in depth.
int32_t pellicle_deconvolve(const PellicleArray *image,
                            const PellicleArray *psf,
                            const char *options,
                            PellicleArray *sharp);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PELLICLE_H */
