/* Trains the shared model's networks, each with other experiments held out. */

#include "forecast/pieces.h"
#include "forecast/shared.h"
#include "forecast/training.h"

/* Each network holds out one of the parts. */
enum { NETWORKS = 4, PARTS = 10 };

static const struct network SHAPE = {SHOWN_INPUTS,
                                     4,
                                     {{LAYER_DENSE, 32, ACTIVATION_RELU},
                                      {LAYER_LSTM, 16, .passes_input = true},
                                      {LAYER_DENSE, 32, ACTIVATION_RELU},
                                      {LAYER_DENSE, SHARED_OUTPUTS}}};

static const struct hyperparams HYPERPARAMS = {.batch = 16,
                                               .shards = 1,
                                               .rate = 0.01,
                                               .decay = 0.1,
                                               .longest_gradient = 1,
                                               .memory = 0.99,
                                               .epoch_examples = 2048,
                                               .most_epochs = 150,
                                               .patience = 6,
                                               .most_cuts = 1};

static const double ROUNDING = 0.1; /* of the loss's corner, in logarithms */
static const double RANGE_WEIGHT = 0.5;

struct shared_lesson {
    const struct forecaster *model;
    struct pieces pieces;
};

/* An example is a piece with the knowledge that it is shown with. */
static const struct piece *piece_of(const struct shared_lesson *l, uint32_t example)
{
    return &l->pieces.list[example / KNOWLEDGES];
}

static unsigned draw_knowledge(struct random *random)
{
    double draw = random_unit(random);
    return draw < 0.25 ? 0 : draw < 0.55 ? KNOWS_TARGETS : draw < 0.65 ? KNOWS_REQUESTS : KNOWS_ALL;
}

static void present(const void *context, struct pass *pass, uint32_t *examples, size_t count,
                    struct random *random)
{
    const struct shared_lesson *l = context;
    for (size_t i = 0; i < count; i++) {
        uint32_t example = examples[i];
        if (random)
            example = example / KNOWLEDGES * KNOWLEDGES + draw_knowledge(random);
        size_t at = i;
        for (; at > 0 && piece_of(l, examples[at - 1])->length < piece_of(l, example)->length; at--)
            examples[at] = examples[at - 1];
        examples[at] = example;
    }
    pass->packing.steps = piece_of(l, examples[0])->length;
    float *input = pass->input;
    for (size_t t = 0; t < pass->packing.steps; t++) {
        size_t i = 0;
        for (; i < count && t < piece_of(l, examples[i])->length; i++, input += SHOWN_INPUTS) {
            inputs_show(input, &l->pieces.inputs[piece_of(l, examples[i])->first_row + t],
                        examples[i] % KNOWLEDGES);
        }
        pass->packing.rows[t] = i;
    }
}

static double pinball_slope(double end, double measured, double share)
{
    return end > measured ? 1 - share : -share;
}

/* The relative error's own slope grows without bound where little was measured, so it is capped,
 * and its corner is rounded. */
static double loss_of(struct estimate logs, double measured, float *by_outputs)
{
    double miss = logs.mean - measured;
    double ratio = (double)expf((float)smaller(larger(miss, -1), 1));
    if (by_outputs) {
        by_outputs[OUTPUT_CENTRE] = (float)(ratio * smaller(larger(miss / ROUNDING, -1), 1));
        by_outputs[OUTPUT_LOW] = (float)(RANGE_WEIGHT * pinball_slope(logs.low, measured, TAIL));
        by_outputs[OUTPUT_HIGH] =
            (float)(RANGE_WEIGHT * pinball_slope(logs.high, measured, 1 - TAIL));
    }
    return fabs(ratio - 1) + ratio * larger(fabs(miss) - 1, 0) + 0 * miss; /* NaN stays */
}

struct verdicts {
    float *by_outputs;     /* or NULL */
    struct misses *misses; /* for each knowledge; or NULL */
    double loss, terms;
};

static void go_through(struct verdicts *v, const struct shared_lesson *l, const struct pass *pass,
                       const uint32_t *examples, const float *outputs)
{
    size_t at = 0;
    for (size_t t = 0; t < pass->packing.steps; t++)
        for (size_t i = 0; i < pass->packing.rows[t]; i++, at += output_row(pass->network)) {
            size_t row = piece_of(l, examples[i])->first_row + t;
            const struct inputs *inputs = &l->pieces.inputs[row];
            unsigned knows = examples[i] % KNOWLEDGES;
            double measured = (double)l->pieces.logs[row];
            if (isnan(measured))
                continue;
            struct estimate logs = shared_logs(l->model, outputs + at, inputs, knows);
            v->loss += loss_of(logs, measured, v->by_outputs ? v->by_outputs + at : NULL);
            v->terms++;
            if (v->misses && (knows & inputs->knows) == knows)
                misses_add(&v->misses[knows], logs, measured);
        }
}

static double judge(const void *context, const struct pass *pass, const uint32_t *examples,
                    size_t count, const float *outputs, float *by_outputs, double *terms)
{
    (void)count;
    struct verdicts verdicts = {0};
    verdicts.by_outputs = by_outputs;
    go_through(&verdicts, context, pass, examples, outputs);
    *terms += verdicts.terms;
    return verdicts.loss;
}

/* With a single job there is nothing to hold out, and it serves twice. */
static scast_status enrol(struct net_state *net_state, struct arena *scratch,
                          const struct pieces *pieces, const uint8_t *part_of, size_t part,
                          scast_error *err)
{
    static const unsigned tested[] = {0, KNOWS_TARGETS, KNOWS_ALL};
    uint32_t *training = ARENA_NEW(scratch, uint32_t, pieces->count);
    uint32_t *held_out = ARENA_NEW(scratch, uint32_t, pieces->count * COUNT_OF(tested));
    if (scratch->failed)
        return FAIL_MEMORY(err);
    *net_state = (struct net_state){SHAPE, training, held_out};
    size_t in_part = 0;
    size_t others = 0;
    for (const struct piece *p = pieces->list; p < pieces->list + pieces->count; p++)
        *(part_of[p->job] == part ? &in_part : &others) += p->length > 0;
    for (uint32_t i = 0; i < pieces->count; i++) {
        bool is_in_part = part_of[pieces->list[i].job] == part;
        if (pieces->list[i].length == 0)
            continue;
        if (!is_in_part || others == 0)
            training[net_state->training_count++] = i * KNOWLEDGES;
        for (size_t k = 0; k < COUNT_OF(tested) && (is_in_part || in_part == 0); k++)
            held_out[net_state->held_out_count++] = i * KNOWLEDGES + tested[k];
    }
    return SCAST_OK;
}

static scast_status calibrate(struct forecaster *model, struct arena *scratch,
                              const struct trainer *trainer, scast_error *err)
{
    const struct shared_lesson *l = trainer->dataset.context;
    struct misses misses[KNOWLEDGES];
    size_t room = 0;
    for (const struct net_state *p = trainer->net_states; p < trainer->net_states + trainer->count;
         p++)
        for (size_t i = 0; i < p->held_out_count; i++)
            room += p->held_out[i] % KNOWLEDGES == 0 ? piece_of(l, p->held_out[i])->length : 0;
    for (size_t knows = 0; knows < KNOWLEDGES; knows++)
        misses_new(&misses[knows], scratch, room);
    struct pass pass;
    if (!pass_new(&pass, scratch, &model->network, (size_t)KNOWLEDGES * MAX_SEQUENCE_STEPS, false))
        return FAIL_MEMORY(err);
    for (const struct net_state *p = trainer->net_states; p < trainer->net_states + trainer->count;
         p++)
        for (const uint32_t *e = p->held_out; e < p->held_out + p->held_out_count; e++) {
            if (*e % KNOWLEDGES != 0)
                continue;
            uint32_t examples[KNOWLEDGES] = {*e, *e + 1, *e + 2, *e + 3};
            present(l, &pass, examples, KNOWLEDGES, NULL);
            go_through(&(struct verdicts){.misses = misses}, l, &pass, examples,
                       network_forward(&pass, p->best, NULL, 0));
        }
    for (size_t knows = 0; knows < KNOWLEDGES; knows++)
        model->calibrations[knows] = calibration_of(&misses[knows]);
    return SCAST_OK;
}

scast_status shared_fit(struct forecaster *model, struct arena *scratch,
                        const struct samples *samples, const struct forecast_options *options,
                        scast_error *err)
{
    struct shared_lesson dataset = {model};
    TRY(pieces_cut(&dataset.pieces, scratch, model, samples, options->seed, err));
    const uint8_t *part_of = deal_jobs(scratch, samples, PARTS, options->seed);
    if (!part_of)
        return FAIL_MEMORY(err);
    struct net_state net_states[MAX_NETWORKS];
    struct trainer trainer = {{&dataset, present, judge, MAX_SEQUENCE_STEPS},
                              HYPERPARAMS,
                              .count = size_min(NETWORKS, model->domain.jobs),
                              net_states};
    for (size_t i = 0; i < trainer.count; i++)
        TRY(enrol(&net_states[i], scratch, &dataset.pieces, part_of, i, err));
    TRY(teach(&trainer, scratch, samples, options, err));
    model->network = net_states[0].network;
    model->network_count = trainer.count;
    for (size_t i = 0; i < trainer.count; i++) {
        model->weights[i] = arena_copy(&model->arena, net_states[i].best,
                                       model->network.weight_count, sizeof(float));
        model->epochs = size_max(model->epochs, net_states[i].epochs);
    }
    return model->arena.failed ? FAIL_MEMORY(err) : calibrate(model, scratch, &trainer, err);
}
