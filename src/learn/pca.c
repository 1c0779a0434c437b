#include "learn/pca.h"

#include "learn/linalg.h"

static const double NO_VARIANCE = 1e-10; /* what rounding to float leaves of a constant */

scast_status pca_fit(struct pca *out, struct arena *arena, const struct matrix *x, size_t width,
                     size_t max_components, scast_error *err)
{
    *out = (struct pca){.width = width,
                        .mean = ARENA_NEW(arena, double, width),
                        .axes = ARENA_NEW(arena, double, (width * width))};
    double *covariance = ARENA_NEW(arena, double, (width * width));
    double *variances = ARENA_NEW(arena, double, width);
    TRY_MEMORY(!arena->failed, err);

    for (size_t row = 0; row < x->rows; row++)
        for (size_t i = 0; i < width; i++)
            out->mean[i] += (double)matrix_row(x, row)[i] / (double)x->rows;
    for (size_t row = 0; row < x->rows; row++) {
        const float *values = matrix_row(x, row);
        for (size_t i = 0; i < width; i++) {
            double offset = ((double)values[i] - out->mean[i]) / (double)x->rows;
            for (size_t j = 0; j < width; j++)
                covariance[i * width + j] += offset * ((double)values[j] - out->mean[j]);
        }
    }
    symmetric_eigen(variances, out->axes, covariance, width);
    while (out->components < size_min(width, max_components) &&
           variances[out->components] > NO_VARIANCE)
        out->components++;
    return SCAST_OK;
}

void pca_project(const struct pca *pca, const float *x, double *scores)
{
    for (size_t c = 0; c < pca->components; c++) {
        scores[c] = 0;
        for (size_t i = 0; i < pca->width; i++)
            scores[c] += ((double)x[i] - pca->mean[i]) * pca->axes[c * pca->width + i];
    }
}

void pca_restore(const struct pca *pca, const double *scores, double *x)
{
    for (size_t i = 0; i < pca->width; i++) {
        x[i] = pca->mean[i];
        for (size_t c = 0; c < pca->components; c++)
            x[i] += scores[c] * pca->axes[c * pca->width + i];
    }
}

void pca_codec(struct codec *codec, struct pca *pca, size_t width)
{
    pca->width = width;
    codec_size(codec, &pca->components, width);
    codec_doubles(codec, &pca->mean, width);
    codec_doubles(codec, &pca->axes, pca->components * width);
}
