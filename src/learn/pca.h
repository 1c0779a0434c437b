/* Principal component analysis. */
#pragma once

#include "base/codec.h"
#include "learn/matrix.h"

struct pca {
    size_t width, components;
    double *mean;
    double *axes; /* components × width, the one with most variance first */
};

/* Fits the first `width` columns. Components without variance are dropped. */
scast_status pca_fit(struct pca *out, struct arena *arena, const struct matrix *x, size_t width,
                     size_t max_components, scast_error *err);

void pca_project(const struct pca *pca, const float *x, double *scores);
void pca_restore(const struct pca *pca, const double *scores, double *x);

void pca_codec(struct codec *codec, struct pca *pca, size_t width);
