#include "forecast/net.h"

#include <string.h>

enum { OUTPUT_CENTRE, OUTPUT_LOW, OUTPUT_HIGH, NET_OUTPUTS };

/* Scales outputs to logarithms. Below 1, an untrained network starts near the analytic model. */
static const double OUTPUT_GAIN = 0.5;

/* The logarithms of the MiB/s that one network's outputs stand for. */
static struct estimate net_log_forecast(const struct forecaster *model, const float *outputs,
                                        const struct net_inputs *inputs, unsigned knows)
{
    enum placement_model placement =
        knows & inputs->knows & KNOWS_TARGETS ? PLACEMENT_ACTUAL : PLACEMENT_UNIFORM;
    double base = (double)inputs->base[placement] + model->offsets[placement];
    double centre = base + OUTPUT_GAIN * (double)outputs[OUTPUT_CENTRE];
    return (struct estimate){centre, centre + OUTPUT_GAIN * (double)outputs[OUTPUT_LOW],
                             centre + OUTPUT_GAIN * (double)outputs[OUTPUT_HIGH]};
}

/* Some 170 MB of features. More rows would improve a model of this size little. */
enum { MAX_ROWS = 500000 };

static const struct network SHAPE = {
    .inputs = NETWORK_INPUTS,
    .layer_count = 4,
    .layers = {{.kind = LAYER_DENSE, .width = 32, .activation = ACTIVATION_RELU},
               {.kind = LAYER_LSTM, .width = 16, .passes_input = true},
               {.kind = LAYER_DENSE, .width = 32, .activation = ACTIVATION_RELU},
               {.kind = LAYER_DENSE, .width = NET_OUTPUTS}}};

static const struct hyperparams HYPERPARAMS = {.batch = 16,
                                               .shards = 1,
                                               .rate = 0.01,
                                               .decay = 0.1,
                                               .max_gradient_norm = 1,
                                               .memory = 0.99,
                                               .epoch_examples = 2048,
                                               .max_epochs = 150,
                                               .patience = 6,
                                               .max_rate_cuts = 1};

static const double KINK_WIDTH = 0.1; /* of the loss at 0, in logarithms */
static const double RANGE_WEIGHT = 0.5;

/* Consecutive steps of one job, MAX_SEQUENCE_STEPS at most. Each step is a row of features. */
struct sequence {
    size_t job;
    size_t first_row, length; /* up to its last sample; 0 if it has none, or is past MAX_ROWS */
};

struct sequences {
    const struct samples *samples;
    const struct forecaster *model;
    struct sequence *list;
    size_t count, row_count;
    size_t *first_of_job;
    struct net_inputs *inputs;   /* for each row, standardized */
    float *logs;                 /* of the measured MiB/s; NAN where there is no sample to score */
    struct residuals *residuals; /* for each knowledge, while calibrating; else NULL */
};

static void measure_sequences(struct sequences *p, size_t job)
{
    const struct timeline *t = &p->samples->timeline;
    for (int64_t k = t->spans[job].first_whole; k < t->spans[job].end; k++) {
        size_t place = (size_t)(k - t->spans[job].first_whole);
        struct sequence *sequence = &p->list[p->first_of_job[job] + place / MAX_SEQUENCE_STEPS];
        sequence->job = job;
        if (is_scorable(p->samples, timeline_point(t, job, k)))
            sequence->length = place % MAX_SEQUENCE_STEPS + 1;
    }
}

static scast_status lay_out(struct sequences *p, struct forecast_fit *fit, scast_error *err)
{
    struct arena *scratch = &fit->scratch;
    const struct timeline *t = &p->samples->timeline;
    p->first_of_job = ARENA_NEW(scratch, size_t, t->trace->job_count);
    for (size_t job = 0; job < t->trace->job_count && p->first_of_job; job++) {
        p->first_of_job[job] = p->count;
        int64_t steps = t->spans[job].end - t->spans[job].first_whole;
        p->count += steps > 0 ? (size_t)(steps - 1) / MAX_SEQUENCE_STEPS + 1 : 0;
    }
    p->list = ARENA_NEW(scratch, struct sequence, p->count);
    uint32_t *order = ARENA_NEW(scratch, uint32_t, p->count);
    TRY_MEMORY(!scratch->failed, err);
    for (size_t job = 0; job < t->trace->job_count; job++)
        measure_sequences(p, job);
    struct random random = random_stream(fit->options->seed, 0);
    random_order(&random, order, p->count);
    for (size_t i = 0; i < p->count; i++) {
        struct sequence *sequence = &p->list[order[i]];
        sequence->length = p->row_count < MAX_ROWS ? sequence->length : 0;
        sequence->first_row = p->row_count;
        p->row_count += sequence->length;
    }
    p->inputs = ARENA_NEW(scratch, struct net_inputs, p->row_count);
    p->logs = ARENA_NEW(scratch, float, p->row_count);
    return scratch->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static void add_row(void *context, const struct job_set *job_set, const struct running_job *job,
                    size_t point)
{
    struct sequences *p = context;
    if (!is_under_way(job))
        return;
    size_t place = (size_t)(job_set->step - p->samples->timeline.spans[job->tag].first_whole);
    size_t index = p->first_of_job[job->tag] + place / MAX_SEQUENCE_STEPS;
    if (place % MAX_SEQUENCE_STEPS >= p->list[index].length)
        return;
    size_t row = p->list[index].first_row + place % MAX_SEQUENCE_STEPS;
    net_inputs_of(&p->inputs[row], job, job_set);
    p->logs[row] = is_scorable(p->samples, point) ? logf(p->samples->mib_s[point]) : NAN;
}

static scast_status fill(struct sequences *p, unsigned knows, scast_error *err)
{
    const struct trace *trace = p->samples->timeline.trace;
    struct playback playback = {
        .timeline = &p->samples->timeline, .knows = knows, .on_point = add_row, .context = p};
    struct job_set job_set = job_set_new(p->model->scale, 0);
    job_set.habits = &p->model->habits;
    for (size_t i = 0; i < trace->experiment_count; i++) {
        const struct trace_experiment *e = &trace->experiments[i];
        size_t end = i + 1 < trace->experiment_count ? p->first_of_job[e[1].first_job] : p->count;
        size_t sequence = p->first_of_job[e->first_job];
        while (sequence < end && p->list[sequence].length == 0)
            sequence++;
        if (sequence < end)
            TRY(playback_run(&playback, &job_set, e, err));
    }
    return SCAST_OK;
}

static double mean_offset(const struct sequences *p, enum placement_model placement)
{
    struct covariation sums = {0};
    for (size_t row = 0; row < p->row_count; row++)
        if (!isnan(p->logs[row]))
            covariation_add(&sums, (double)(p->logs[row] - p->inputs[row].base[placement]), 0);
    return sums.mean_x;
}

static void standardize(struct sequences *p, struct standardizer *s)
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
        net_inputs_standardize(&p->inputs[row], s);
}

/* Also sets the model's scale, offsets and standardizer. */
static scast_status build_sequences(struct sequences *out, struct forecast_fit *fit,
                                    scast_error *err)
{
    struct forecaster *model = fit->model;
    *out = (struct sequences){.samples = fit->samples, .model = model};
    model->standardizer = (struct standardizer){ARENA_NEW(&model->arena, float, INPUTS),
                                                ARENA_NEW(&model->arena, float, INPUTS)};
    TRY_MEMORY(!model->arena.failed, err);
    TRY(lay_out(out, fit, err));
    /* Some inputs are in units of a target's bandwidth, so a first pass finds that. */
    TRY(fill(out, KNOWS_TARGETS, err));
    model->scale.target_mib_s = exp(mean_offset(out, PLACEMENT_ACTUAL));
    TRY(fill(out, KNOWS_ALL, err));
    for (enum placement_model placement = 0; placement < PLACEMENT_MODELS; placement++)
        model->offsets[placement] = mean_offset(out, placement);
    standardize(out, &model->standardizer);
    return SCAST_OK;
}

/* An example's number encodes a sequence and the knowledge that it is trained with. */
static const struct sequence *sequence_of(const struct sequences *data, uint32_t example)
{
    return &data->list[example / KNOWLEDGES];
}

static unsigned draw_knowledge(struct random *random)
{
    double draw = random_unit(random);
    return draw < 0.25 ? 0 : draw < 0.55 ? KNOWS_TARGETS : draw < 0.65 ? KNOWS_REQUESTS : KNOWS_ALL;
}

/* Packs the sequences step by step, the longest first, as the recurrent layer needs them. */
static void fill_batch(const void *context, struct network_pass *pass, uint32_t *examples,
                       size_t count, struct random *random)
{
    const struct sequences *data = context;
    for (size_t i = 0; i < count; i++) {
        uint32_t example = examples[i];
        if (random)
            example = example / KNOWLEDGES * KNOWLEDGES + draw_knowledge(random);
        size_t length = sequence_of(data, example)->length;
        size_t at = i;
        for (; at > 0 && sequence_of(data, examples[at - 1])->length < length; at--)
            examples[at] = examples[at - 1];
        examples[at] = example;
    }
    pass->packing.steps = sequence_of(data, examples[0])->length;
    float *input = pass->input;
    for (size_t t = 0; t < pass->packing.steps; t++) {
        size_t i = 0;
        for (; i < count && t < sequence_of(data, examples[i])->length; i++) {
            size_t row = sequence_of(data, examples[i])->first_row + t;
            net_inputs_mask(input, &data->inputs[row], examples[i] % KNOWLEDGES);
            input += NETWORK_INPUTS;
        }
        pass->packing.rows[t] = i;
    }
}

static double pinball_slope(double end, double measured, double share)
{
    return end > measured ? 1 - share : -share;
}

/* The relative error, with the pinball loss for the ends of the range. The gradient of the relative
 * error is unbounded where little was measured, so it is clipped, and smoothed at 0. */
static double loss_of(struct estimate logs, double measured, float *by_outputs)
{
    double residual = logs.mean - measured;
    double ratio = (double)expf((float)smaller(larger(residual, -1), 1));
    if (by_outputs) {
        by_outputs[OUTPUT_CENTRE] = (float)(ratio * smaller(larger(residual / KINK_WIDTH, -1), 1));
        by_outputs[OUTPUT_LOW] = (float)(RANGE_WEIGHT * pinball_slope(logs.low, measured, TAIL));
        by_outputs[OUTPUT_HIGH] =
            (float)(RANGE_WEIGHT * pinball_slope(logs.high, measured, 1 - TAIL));
    }
    return fabs(ratio - 1) + ratio * larger(fabs(residual) - 1, 0) + 0 * residual; /* keeps a NaN */
}

static double batch_loss(const void *context, const struct network_pass *pass,
                         const uint32_t *examples, const float *outputs, float *by_outputs,
                         double *terms)
{
    const struct sequences *data = context;
    size_t stride = network_output_stride(pass->network);
    double loss = 0;
    for (size_t t = 0, at = 0; t < pass->packing.steps; t++)
        for (size_t i = 0; i < pass->packing.rows[t]; i++, at += stride) {
            size_t row = sequence_of(data, examples[i])->first_row + t;
            const struct net_inputs *inputs = &data->inputs[row];
            unsigned knows = examples[i] % KNOWLEDGES;
            double measured = (double)data->logs[row];
            if (isnan(measured))
                continue;
            struct estimate logs = net_log_forecast(data->model, outputs + at, inputs, knows);
            loss += loss_of(logs, measured, by_outputs ? by_outputs + at : NULL);
            ++*terms;
            if (data->residuals && (knows & inputs->knows) == knows)
                residuals_add(&data->residuals[knows], logs, measured);
        }
    return loss;
}

/* Validates on one part and trains on the others. If either is empty, all data serves as both. */
static scast_status split_sequences(struct example_split *out, struct forecast_fit *fit,
                                    const struct sequences *sequences, size_t part,
                                    scast_error *err)
{
    static const unsigned tested[] = {0, KNOWS_TARGETS, KNOWS_ALL};
    out->training = ARENA_NEW(&fit->scratch, uint32_t, sequences->count);
    out->held_out = ARENA_NEW(&fit->scratch, uint32_t, sequences->count * COUNT_OF(tested));
    TRY_MEMORY(!fit->scratch.failed, err);
    size_t in_part = 0;
    size_t others = 0;
    for (const struct sequence *p = sequences->list; p < sequences->list + sequences->count; p++)
        *(fit->part_of[p->job] == part ? &in_part : &others) += p->length > 0;
    for (uint32_t i = 0; i < sequences->count; i++) {
        bool is_in_part = fit->part_of[sequences->list[i].job] == part;
        if (sequences->list[i].length == 0)
            continue;
        if (!is_in_part || others == 0)
            out->training[out->training_count++] = i * KNOWLEDGES;
        for (size_t k = 0; k < COUNT_OF(tested) && (is_in_part || in_part == 0); k++)
            out->held_out[out->held_out_count++] = i * KNOWLEDGES + tested[k];
    }
    return SCAST_OK;
}

static scast_status calibrate(struct forecast_fit *fit, struct sequences data,
                              const struct trainer *trainer, scast_error *err)
{
    size_t capacity = 0;
    const struct net_state *end = trainer->net_states + trainer->count;
    for (const struct net_state *p = trainer->net_states; p < end; p++)
        for (size_t i = 0; i < p->split.held_out_count; i++)
            if (p->split.held_out[i] % KNOWLEDGES == 0)
                capacity += sequence_of(&data, p->split.held_out[i])->length;
    struct residuals residuals[KNOWLEDGES];
    for (size_t knows = 0; knows < KNOWLEDGES; knows++)
        residuals[knows] = residuals_new(&fit->scratch, capacity);
    data.residuals = residuals;
    struct network_pass pass;
    size_t rows = (size_t)KNOWLEDGES * MAX_SEQUENCE_STEPS;
    TRY_MEMORY(network_pass_new(&pass, &fit->scratch, &fit->model->network, rows, false), err);
    double terms = 0;
    for (const struct net_state *p = trainer->net_states; p < end; p++)
        for (size_t i = 0; i < p->split.held_out_count; i++) {
            uint32_t first = p->split.held_out[i];
            if (first % KNOWLEDGES != 0)
                continue;
            uint32_t examples[KNOWLEDGES] = {first, first + 1, first + 2, first + 3};
            fill_batch(&data, &pass, examples, KNOWLEDGES, NULL);
            batch_loss(&data, &pass, examples, network_forward(&pass, p->best, NULL, 0), NULL,
                       &terms);
        }
    for (size_t knows = 0; knows < KNOWLEDGES; knows++)
        fit->model->calibrations[knows] = range_calibration_of(&residuals[knows]);
    return SCAST_OK;
}

scast_status net_fit(struct forecast_fit *fit, scast_error *err)
{
    struct sequences sequences;
    TRY(build_sequences(&sequences, fit, err));
    struct net_state net_states[NETWORKS];
    struct trainer trainer = {.dataset = {.context = &sequences,
                                          .load_batch = fill_batch,
                                          .loss = batch_loss,
                                          .max_steps = MAX_SEQUENCE_STEPS},
                              .hyperparams = HYPERPARAMS,
                              .count = size_min(NETWORKS, fit->model->domain.jobs),
                              .net_states = net_states};
    for (size_t i = 0; i < trainer.count; i++) {
        net_states[i] = (struct net_state){.network = SHAPE};
        TRY(split_sequences(&net_states[i].split, fit, &sequences, i, err));
    }
    TRY(training_run(&trainer, fit, err));
    for (size_t i = 0; i < trainer.count; i++)
        TRY(training_keep_network(fit->model, &net_states[i], err));
    return calibrate(fit, sequences, &trainer, err);
}

static void add_network(struct net_workspace *s, const struct forecaster *model, size_t network,
                        size_t count)
{
    size_t size = model->network.state_size;
    for (size_t i = 0; i < count; i++)
        memcpy(s->states + i * size, s->jobs[i]->state + network * size, size * sizeof(float));
    const float *outputs = network_forward(&s->pass, model->weights[network], s->states, size);
    for (size_t i = 0; i < count; i++) {
        struct running_job *job = s->jobs[i];
        memcpy(job->state + network * size, s->states + i * size, size * sizeof(float));
        struct estimate logs = net_log_forecast(
            model, outputs + i * network_output_stride(&model->network), &s->inputs[i], KNOWS_ALL);
        s->logs[i].mean += logs.mean / (double)model->network_count;
        s->logs[i].low += logs.low / (double)model->network_count;
        s->logs[i].high += logs.high / (double)model->network_count;
    }
}

static void forecast_batch(struct net_workspace *s, const struct forecaster *model,
                           const struct job_set *job_set, size_t count)
{
    s->pass.packing.steps = 1;
    s->pass.packing.rows[0] = count;
    for (size_t i = 0; i < count; i++) {
        struct running_job *job = s->jobs[i];
        if (job->forecasts++ % MAX_SEQUENCE_STEPS == 0) /* as at the start of a training sequence */
            memset(job->state, 0, job_set->state_size * sizeof *job->state);
        s->logs[i] = (struct estimate){0};
        net_inputs_of(&s->inputs[i], job, job_set);
        s->inputs[i].knows &= forecaster_knows(model);
        net_inputs_standardize(&s->inputs[i], &model->standardizer);
        net_inputs_mask(s->pass.input + i * NETWORK_INPUTS, &s->inputs[i], KNOWS_ALL);
    }
    for (size_t network = 0; network < model->network_count; network++)
        add_network(s, model, network, count);
    for (size_t i = 0; i < count; i++) {
        struct job_experts *experts = &s->jobs[i]->experts;
        const struct range_calibration *margins = &model->calibrations[s->inputs[i].knows];
        experts->steps[0].values[EXPERT_NETWORKS] = (float)s->logs[i].mean;
        experts->net_below = s->logs[i].mean - s->logs[i].low + margins->below;
        experts->net_above = s->logs[i].high - s->logs[i].mean + margins->above;
    }
}

void net_forecast(struct net_workspace *space, const struct forecaster *model,
                  const struct job_set *job_set, size_t first)
{
    size_t count = 0;
    for (size_t i = first; i < job_set->active; i++) {
        if (is_under_way(job_set_at(job_set, i)))
            space->jobs[count++] = job_set_at(job_set, i);
        if (count == MAX_JOBS_IN_BATCH || (i + 1 == job_set->active && count > 0)) {
            forecast_batch(space, model, job_set, count);
            count = 0;
        }
    }
}

void net_codec(struct codec *codec, struct forecaster *model)
{
    codec_floats(codec, &model->standardizer.mean, INPUTS);
    codec_floats(codec, &model->standardizer.factor, INPUTS);
    for (size_t placement = 0; placement < PLACEMENT_MODELS; placement++)
        codec_double(codec, &model->offsets[placement]);
    const struct network *n = &model->network;
    codec_require(codec, codec_ok(codec) && n->inputs == NETWORK_INPUTS &&
                             n->layers[n->layer_count - 1].outputs == NET_OUTPUTS);
}
