#include "model/evidence.h"

#include "base/random.h"
#include "base/stats.h"

enum { DISTANCES_SAMPLED = 256 };

/* Where a table has no repeats: the variability that Bandet et al. report as usual. */
static const double ASSUMED_SPREAD = 0.1;

static double find_usual_spread(const struct evidence *evidence)
{
    double sum = 0;
    double count = 0;
    for (const struct curve *c = evidence->curves; c < evidence->curves + evidence->count; c++)
        for (size_t i = 0; i < c->length; i++)
            if (c->points[i].runs > 1) {
                sum += c->points[i].spread;
                count++;
            }
    return count > 0 ? sum / count : ASSUMED_SPREAD;
}

static double find_smallest_file(const struct evidence *evidence)
{
    double smallest = NAN;
    for (size_t i = 0; i < evidence->count; i++)
        smallest = fmin(smallest, job_file_size(&evidence->curves[i].pattern));
    return smallest;
}

scast_status evidence_build(struct evidence *out, struct arena *arena, struct arena *scratch,
                            const struct curve_set *set, const struct encoder *encoder,
                            uint64_t seed, scast_error *err)
{
    *out = (struct evidence){0};
    uint32_t *order = ARENA_NEW(scratch, uint32_t, set->count);
    bool *kept = ARENA_NEW(scratch, bool, set->count);
    TRY_MEMORY(!scratch->failed, err);
    struct random random = random_stream(seed, 0);
    random_order(&random, order, set->count);
    for (size_t points = 0; out->count < size_min(set->count, MAX_EVIDENCE_CURVES); out->count++) {
        points += set->curves[order[out->count]].length;
        if (points > MAX_EVIDENCE_POINTS)
            break;
        kept[order[out->count]] = true;
    }
    out->curves = ARENA_NEW(arena, struct curve, out->count);
    for (size_t i = 0, at = 0; i < set->count && !arena->failed; i++)
        if (kept[i]) {
            struct curve *curve = &out->curves[at++];
            *curve = set->curves[i];
            curve->points = arena_copy(arena, curve->points, curve->length, sizeof *curve->points);
        }
    TRY_MEMORY(!arena->failed, err);
    out->smallest_file = find_smallest_file(out);
    out->usual_spread = find_usual_spread(out);
    struct matrix x;
    TRY(encode_curves(&x, arena, encoder, out->curves, out->count, err));
    return point_set_make(&out->patterns, arena, &x, err);
}

double evidence_usual_distance(const struct evidence *evidence)
{
    const struct matrix *x = &evidence->patterns.x;
    if (x->rows < 2)
        return 0;
    double distances[DISTANCES_SAMPLED];
    size_t count = size_min(x->rows, DISTANCES_SAMPLED);
    for (size_t i = 0; i < count; i++) {
        struct neighbour nearest[2] = {{0}}; /* the first is the row itself */
        neighbours_find(nearest, 2, &evidence->patterns, matrix_row(x, i * x->rows / count));
        distances[i] = sqrt((double)nearest[1].squared_distance);
    }
    sort_doubles(distances, count);
    return quantile_of_sorted(distances, count, 0.9);
}

bool evidence_is_reliable(const struct evidence *evidence, const struct curve *curve)
{
    size_t repeated = 0;
    for (size_t i = 0; i < curve->length; i++)
        repeated += curve->points[i].runs > 1;
    /* Without any repeats the spread is only assumed, and shows nothing. */
    bool is_noisy =
        evidence->usual_spread != ASSUMED_SPREAD && evidence->usual_spread > ASSUMED_SPREAD / 2;
    return !is_noisy || 2 * repeated >= curve->length;
}

double evidence_standard_error(const struct evidence *evidence, const struct curve_point *point)
{
    /* A few runs tell little about their own spread, so the usual one counts as two more. */
    double runs = (double)point->runs;
    double variance = ((runs - 1) * point->spread * point->spread +
                       2 * evidence->usual_spread * evidence->usual_spread) /
                      (runs + 1);
    return sqrt(variance / runs * (point->runs > 2 ? M_PI_2 : 1)); /* a median is less exact */
}

void evidence_codec(struct codec *codec, struct evidence *evidence, const struct schema *schema,
                    size_t columns)
{
    codec_size(codec, &evidence->count, MAX_EVIDENCE_CURVES);
    codec_require(codec, evidence->count > 0);
    codec_items(codec, &evidence->curves, evidence->count, sizeof *evidence->curves);
    for (size_t i = 0; i < evidence->count && codec_ok(codec); i++)
        curve_codec(codec, schema, &evidence->curves[i]);
    point_set_codec(codec, &evidence->patterns, evidence->count, columns);
    codec_double(codec, &evidence->usual_distance);
    codec_double(codec, &evidence->usual_spread);
    if (codec_reading(codec) && codec_ok(codec))
        evidence->smallest_file = find_smallest_file(evidence);
}
