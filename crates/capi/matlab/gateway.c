// The one MEX function behind the package: [report, results...] = gateway(job, options, arrays...).
//
// MATLAB's (row, column, p, q) is Pellicle's (q, p, row, column). An input is only described so, by its strides.
#include <string.h>

#include "mex.h"
#include "pellicle.h"

enum { MAX_INPUTS = 4, MAX_RESULTS = 2, CAMERAS = 4 };

static const struct {
    mxClassID class_id;
    mxComplexity complexity;
    int32_t dtype;
} TYPES[] = {
    {mxUINT8_CLASS, mxREAL, PELLICLE_UINT8},        {mxINT8_CLASS, mxREAL, PELLICLE_INT8},
    {mxUINT16_CLASS, mxREAL, PELLICLE_UINT16},      {mxINT16_CLASS, mxREAL, PELLICLE_INT16},
    {mxUINT32_CLASS, mxREAL, PELLICLE_UINT32},      {mxINT32_CLASS, mxREAL, PELLICLE_INT32},
    {mxUINT64_CLASS, mxREAL, PELLICLE_UINT64},      {mxINT64_CLASS, mxREAL, PELLICLE_INT64},
    {mxSINGLE_CLASS, mxREAL, PELLICLE_FLOAT32},     {mxDOUBLE_CLASS, mxREAL, PELLICLE_FLOAT64},
    {mxSINGLE_CLASS, mxCOMPLEX, PELLICLE_COMPLEX64}, {mxDOUBLE_CLASS, mxCOMPLEX, PELLICLE_COMPLEX128},
    {mxLOGICAL_CLASS, mxREAL, PELLICLE_UINT8},
};

static size_t axis_of(size_t dimension, size_t axes) { return dimension < 2 ? axes - 2 + dimension : axes - 1 - dimension; }

// NULL for [].
static const PellicleArray *describe(const mxArray *values, PellicleArray *array) {
    if (mxIsEmpty(values)) return NULL;
    *array = (PellicleArray){.axes = mxGetNumberOfDimensions(values)};
    for (size_t k = 0; k < sizeof TYPES / sizeof *TYPES; k++)
        if (TYPES[k].class_id == mxGetClassID(values) && (TYPES[k].complexity == mxCOMPLEX) == !!mxIsComplex(values))
            array->dtype = TYPES[k].dtype;
    if (!array->dtype || mxIsSparse(values) || array->axes > PELLICLE_MOST_AXES)
        mexErrMsgIdAndTxt("pellicle:input", "an image is a full array of numbers, with at most 8 dimensions");
    array->data = mxGetData(values);
    for (size_t dimension = 0, stride = 1; dimension < array->axes; stride *= mxGetDimensions(values)[dimension++]) {
        array->shape[axis_of(dimension, array->axes)] = mxGetDimensions(values)[dimension];
        array->strides[axis_of(dimension, array->axes)] = stride;
    }
    return array;
}

// One array for each camera, from those of `values`, which are its third dimension.
static void split(const mxArray *values, const PellicleArray *all, PellicleArray *cameras) {
    if (!all || all->axes < 3 || all->shape[all->axes - 3] != CAMERAS)
        mexErrMsgIdAndTxt("pellicle:input", "each input has its four cameras as its third dimension");
    size_t axis = all->axes - 3;
    for (size_t camera = 0; camera < CAMERAS; camera++) {
        cameras[camera] = *all;
        cameras[camera].data = (char *)all->data + camera * all->strides[axis] * mxGetElementSize(values);
        cameras[camera].axes--;
        for (size_t k = axis; k < axis + 2; k++) {
            cameras[camera].shape[k] = all->shape[k + 1];
            cameras[camera].strides[k] = all->strides[k + 1];
        }
    }
}

// Fills `to` in column-major order from this dimension down, and gives its end.
static char *fill(char *to, const char *from, const PellicleArray *array, size_t dimension, size_t bytes) {
    size_t axis = axis_of(dimension, array->axes);
    for (size_t k = 0; k < array->shape[axis]; k++, from += array->strides[axis] * (ptrdiff_t)bytes)
        to = dimension ? fill(to, from, array, dimension - 1, bytes) : (char *)memcpy(to, from, bytes) + bytes;
    return to;
}

// No job here gives complex numbers.
static mxArray *copy(const PellicleArray *array) {
    if (!array->data) return mxCreateDoubleMatrix(0, 0, mxREAL);
    mwSize dimensions[PELLICLE_MOST_AXES];
    size_t type = 0;
    while (TYPES[type].dtype != array->dtype) type++;
    for (size_t k = 0; k < array->axes; k++) dimensions[k] = array->shape[axis_of(k, array->axes)];
    mxArray *values = mxCreateNumericArray(array->axes, dimensions, TYPES[type].class_id, mxREAL);
    fill(mxGetData(values), array->data, array, array->axes - 1, mxGetElementSize(values));
    return values;
}

void mexFunction(int wanted, mxArray *outputs[], int given, const mxArray *inputs[]) {
    if (given < 2 || given > 2 + MAX_INPUTS || !mxIsChar(inputs[0]) || !mxIsChar(inputs[1]))
        mexErrMsgIdAndTxt("pellicle:input", "call the functions of the package, such as pellicle.unwrap");
    // The library's threads outlive a call, so `clear mex` must not unload their code.
    if (!mexIsLocked()) mexLock();
    pellicle_use_matlab_spelling(1);
    const char *job = mxArrayToString(inputs[0]), *options = mxArrayToString(inputs[1]);
    PellicleArray arrays[MAX_INPUTS] = {{0}}, results[MAX_RESULTS] = {{0}};
    const PellicleArray *in[MAX_INPUTS] = {0};
    for (int k = 2; k < given; k++) in[k - 2] = describe(inputs[k], &arrays[k - 2]);

    PellicleArray cameras[MAX_INPUTS][CAMERAS];
    for (int k = 0; k < MAX_INPUTS && !strcmp(job, "oqm"); k++) split(in[k] ? inputs[k + 2] : NULL, in[k], cameras[k]);

    int32_t status = PELLICLE_OK;
    if (!strcmp(job, "dprt")) status = pellicle_dprt(in[0], options, results);
    else if (!strcmp(job, "idprt")) status = pellicle_idprt(in[0], options, results);
    else if (!strcmp(job, "convolve")) status = pellicle_convolve(in[0], in[1], options, results);
    else if (!strcmp(job, "unwrap")) status = pellicle_unwrap_with_estimate(in[0], in[1], in[2], in[3], options, results, results + 1);
    else if (!strcmp(job, "oqm")) status = pellicle_oqm(cameras[0], cameras[1], cameras[2], cameras[3], options, results, results + 1);
    else if (!strcmp(job, "deconvolve")) status = pellicle_deconvolve(in[0], in[1], options, results);
    else mexErrMsgIdAndTxt("pellicle:input", "there is no job %s", job);
    if (status == PELLICLE_NO_MEMORY) mexErrMsgIdAndTxt("pellicle:memory", "%s", pellicle_report());
    if (status != PELLICLE_OK)
        mexErrMsgIdAndTxt(status == PELLICLE_BAD_BACKEND ? "pellicle:backend" : "pellicle:input", "%s", pellicle_report());

    outputs[0] = mxCreateString(pellicle_report());
    for (int k = 0; k < MAX_RESULTS; k++) {
        if (k + 1 < wanted) outputs[k + 1] = copy(&results[k]);
        pellicle_free(&results[k]);
    }
}
