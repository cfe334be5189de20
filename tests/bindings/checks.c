#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "pellicle.h"

static void is_refused(PellicleArray image, const char *options, const char *cause) {
    PellicleArray result = {.dtype = 77};
    assert(pellicle_dprt(&image, options, &result) == PELLICLE_BAD_INPUT);
    assert(strstr(pellicle_report(), cause) && result.dtype == 77);
}

int main(void) {
    uint8_t pixels[2][3] = {{1, 2, 3}, {4, 5, 6}};
    PellicleArray image = {.data = pixels, .dtype = PELLICLE_UINT8, .axes = 2, .shape = {2, 3}}, wrong = image;
    is_refused(image, "{\"colour\": 1}", "no option \"colour\"");
    is_refused(image, "threads=2", "not a JSON object");
    wrong.dtype = 0, is_refused(wrong, NULL, "not a dtype");
    wrong = image, wrong.axes = 9, is_refused(wrong, NULL, "2 to 8 axes");
    wrong = image, wrong.data = NULL, is_refused(wrong, NULL, "needs samples");
    wrong = image, wrong.shape[0] = SIZE_MAX, is_refused(wrong, NULL, "larger than any memory");
    assert(pellicle_dprt(NULL, NULL, NULL) == PELLICLE_BAD_INPUT);
    assert(pellicle_dprt(&image, "{\"backend\": \"cuda\", \"device\": 99}", NULL) == PELLICLE_BAD_BACKEND);

    // Transposed, and then upside down.
    PellicleArray turned = {.data = &pixels[0][2], .dtype = PELLICLE_UINT8, .axes = 2, .shape = {3, 2}, .strides = {-1, 3}};
    PellicleArray transform, back;
    assert(pellicle_dprt(&turned, NULL, &transform) == PELLICLE_OK && transform.shape[0] == 4);
    assert(pellicle_idprt(&transform, "{\"size\": [3, 2]}", &back) == PELLICLE_OK && back.dtype == PELLICLE_UINT8);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 2; j++) assert(((uint8_t *)back.data)[i * back.strides[0] + j * back.strides[1]] == pixels[j][2 - i]);
    pellicle_free(&transform), pellicle_free(&back), pellicle_free(&back), pellicle_free(&image), pellicle_free(NULL);
    assert(!back.data && image.data == pixels);
    puts(pellicle_report());
}
