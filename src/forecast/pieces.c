#include "forecast/pieces.h"

/* Some 170 MB. More would teach a model of this size little. */
enum { MAX_ROWS = 500000 };

static size_t pieces_of_job(const struct job_span *span)
{
    return span->end > span->first_whole
               ? (size_t)(span->end - span->first_whole - 1) / MAX_SEQUENCE_STEPS + 1
               : 0;
}

static void measure_pieces(struct pieces *p, size_t job)
{
    const struct timeline *t = &p->samples->timeline;
    for (int64_t k = t->spans[job].first_whole; k < t->spans[job].end; k++) {
        size_t place = (size_t)(k - t->spans[job].first_whole);
        struct piece *piece = &p->list[p->first_of_job[job] + place / MAX_SEQUENCE_STEPS];
        piece->job = job;
        if (is_scorable(p->samples, cell_of(t, job, k)))
            piece->length = place % MAX_SEQUENCE_STEPS + 1;
    }
}

static scast_status lay_out(struct pieces *p, struct arena *scratch, uint64_t seed,
                            scast_error *err)
{
    const struct timeline *t = &p->samples->timeline;
    p->first_of_job = ARENA_NEW(scratch, size_t, t->trace->job_count);
    for (size_t job = 0; job < t->trace->job_count && p->first_of_job; job++) {
        p->first_of_job[job] = p->count;
        p->count += pieces_of_job(&t->spans[job]);
    }
    p->list = ARENA_NEW(scratch, struct piece, p->count);
    uint32_t *order = ARENA_NEW(scratch, uint32_t, p->count);
    if (scratch->failed)
        return FAIL_MEMORY(err);
    for (size_t job = 0; job < t->trace->job_count; job++)
        measure_pieces(p, job);
    struct random random = random_stream(seed, 0);
    random_order(&random, order, p->count);
    for (size_t i = 0; i < p->count; i++) {
        struct piece *piece = &p->list[order[i]];
        piece->length = p->row_count < MAX_ROWS ? piece->length : 0;
        piece->first_row = p->row_count;
        p->row_count += piece->length;
    }
    p->inputs = ARENA_NEW(scratch, struct inputs, p->row_count);
    p->logs = ARENA_NEW(scratch, float, p->row_count);
    return scratch->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static scast_status take_step(void *context, struct job_set *job_set, scast_error *err)
{
    (void)err;
    struct pieces *p = context;
    const struct timeline *t = &p->samples->timeline;
    for (size_t i = 0; i < job_set->present; i++) {
        const struct running_job *m = job_set_at(job_set, i);
        size_t cell = cell_now(t, job_set, i);
        if (!is_under_way(m) || cell == SIZE_MAX)
            continue;
        size_t place = (size_t)(job_set->step - t->spans[m->tag].first_whole);
        const struct piece *piece = &p->list[p->first_of_job[m->tag] + place / MAX_SEQUENCE_STEPS];
        if (place % MAX_SEQUENCE_STEPS >= piece->length)
            continue;
        size_t row = piece->first_row + place % MAX_SEQUENCE_STEPS;
        inputs_of(&p->inputs[row], m, job_set);
        p->logs[row] = is_scorable(p->samples, cell) ? logf(p->samples->mib_s[cell]) : NAN;
    }
    return SCAST_OK;
}

static scast_status fill(struct pieces *p, const struct forecaster *model, unsigned knows,
                         scast_error *err)
{
    const struct trace *trace = p->samples->timeline.trace;
    struct playback playback = {&p->samples->timeline, knows, take_step, p};
    struct job_set blank = job_set_new(model->scale, 0);
    for (size_t i = 0; i < trace->experiment_count; i++) {
        const struct trace_experiment *e = &trace->experiments[i];
        size_t end = i + 1 < trace->experiment_count ? p->first_of_job[e[1].first_job] : p->count;
        size_t piece = p->first_of_job[e->first_job];
        while (piece < end && p->list[piece].length == 0)
            piece++;
        if (piece < end)
            TRY(playback_whole(&playback, &blank, e, err));
    }
    return SCAST_OK;
}

static double mean_offset(const struct pieces *p, enum view view)
{
    struct covariation sums = {0};
    for (size_t row = 0; row < p->row_count; row++)
        if (!isnan(p->logs[row]))
            covariation_add(&sums, (double)(p->logs[row] - p->inputs[row].base[view]), 0);
    return sums.mean_x;
}

static void standardize(struct pieces *p, struct standardizer *s)
{
    struct covariation sums[INPUTS] = {0};
    for (size_t row = 0; row < p->row_count; row++)
        for (size_t i = 0; i < INPUTS && !isnan(p->logs[row]); i++)
            if (isfinite(p->inputs[row].values[i]))
                covariation_add(&sums[i], (double)p->inputs[row].values[i], 0);
    for (size_t i = 0; i < INPUTS; i++) {
        double deviation = sqrt(sums[i].xx / larger(sums[i].count, 1));
        s->mean[i] = (float)sums[i].mean_x;
        s->factor[i] = deviation > 1e-4 ? (float)(1 / deviation) : 0;
    }
    for (size_t row = 0; row < p->row_count; row++)
        inputs_standardize(&p->inputs[row], s);
}

scast_status pieces_cut(struct pieces *out, struct arena *scratch, struct forecaster *model,
                        const struct samples *samples, uint64_t seed, scast_error *err)
{
    *out = (struct pieces){samples};
    model->standardizer = (struct standardizer){ARENA_NEW(&model->arena, float, INPUTS),
                                                ARENA_NEW(&model->arena, float, INPUTS)};
    if (model->arena.failed)
        return FAIL_MEMORY(err);
    TRY(lay_out(out, scratch, seed, err));
    /* Some inputs are in units of a target's bandwidth, so a first pass finds that. */
    TRY(fill(out, model, KNOWS_TARGETS, err));
    model->scale.target_mib_s = exp(mean_offset(out, VIEW_PLACED));
    TRY(fill(out, model, KNOWS_ALL, err));
    for (enum view view = 0; view < VIEWS; view++)
        model->offsets[view] = mean_offset(out, view);
    standardize(out, &model->standardizer);
    return SCAST_OK;
}
