// Pellicle's C interface. Made in crates/capi by `cbindgen --config cbindgen.toml src/lib.rs`.
//
// Each job takes its options as a JSON object, or NULL, and gives PELLICLE_OK or the kind of its failure. Its
// results are then set, and are the caller's to free. On a failure they are left as they were.

#ifndef PELLICLE_H
#define PELLICLE_H

#include <stddef.h>
#include <stdint.h>

// The job succeeded.
#define PELLICLE_OK 0

// The arrays or the options are invalid for this job.
#define PELLICLE_BAD_INPUT 1

// A file could not be read.
#define PELLICLE_BAD_FILE 2

// The backend is missing, or has failed.
#define PELLICLE_BAD_BACKEND 3

// There is too little memory for the job.
#define PELLICLE_NO_MEMORY 4

// The maximum number of axes of an array.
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
  // A pointer to the first sample. Jobs never write to an input's samples.
  void *data;
  // One of the sample types above, such as `PELLICLE_FLOAT32`.
  int32_t dtype;
  // The number of axes, which is the number of entries of `shape` and `strides` that are used.
  size_t axes;
  // The length of each axis.
  size_t shape[PELLICLE_MOST_AXES];
  // The step along each axis, in samples. If all are 0, the array is contiguous and row-major; it is not one sample
  // repeated. A result may have any strides, so read them.
  ptrdiff_t strides[PELLICLE_MOST_AXES];
  // The allocation that `pellicle_free` frees. Set it to NULL in an input.
  void *owner;
} PellicleArray;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns the report of this thread's last job. The string stays valid until the thread's next job. After a failure it
// is the error message, with the cause and the remedy. Otherwise it is a JSON object with the keys that the command
// prints for that job.
const char *pellicle_report(void);

// If `on` is not 0, this thread's messages name options as MATLAB writes them, rather than as JSON.
void pellicle_use_matlab_spelling(int32_t on);

// Frees a result and resets it to empty. It does nothing for NULL, an input or an empty array. A job that fails does
// not write to its results, so initialise them to `{0}`.
void pellicle_free(PellicleArray *array);

// Computes the discrete periodic Radon transform. The image is padded to a prime side N, and the result has N + 1 rows
// of N sums.
int32_t pellicle_dprt(const PellicleArray *image, const char *options, PellicleArray *transform);

// Computes the inverse discrete periodic Radon transform.
int32_t pellicle_idprt(const PellicleArray *transform, const char *options, PellicleArray *image);

// Computes the exact convolution of integer arrays.
int32_t pellicle_convolve(const PellicleArray *image,
                          const PellicleArray *kernel,
                          const char *options,
                          PellicleArray *sums);

// Unwraps a phase in radians, or a complex interferogram. `coherence`, `mask` and `components` may be NULL. Pixels
// whose mask is 0 are left out. `components` is empty unless the options include `"components": true`.
int32_t pellicle_unwrap(const PellicleArray *phase,
                        const PellicleArray *coherence,
                        const PellicleArray *mask,
                        const char *options,
                        PellicleArray *unwrapped,
                        PellicleArray *components);

// Like `pellicle_unwrap`, but flattens the phase by `estimate`, a coarse unwrapped phase in radians, unless that is NULL.
int32_t pellicle_unwrap_with_estimate(const PellicleArray *phase,
                                      const PellicleArray *coherence,
                                      const PellicleArray *mask,
                                      const PellicleArray *estimate,
                                      const char *options,
                                      PellicleArray *unwrapped,
                                      PellicleArray *components);

// Computes the unwrapped phase of a quadrature microscope's images. Each input points to four arrays, one for each
// camera. `amplitude` may be NULL.
int32_t pellicle_oqm(const PellicleArray *mixed,
                     const PellicleArray *signal,
                     const PellicleArray *reference,
                     const PellicleArray *dark,
                     const char *options,
                     PellicleArray *phase,
                     PellicleArray *amplitude);

// Deconvolves an image or a z-stack by the Richardson-Lucy algorithm.
int32_t pellicle_deconvolve(const PellicleArray *image,
                            const PellicleArray *psf,
                            const char *options,
                            PellicleArray *sharp);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PELLICLE_H */
