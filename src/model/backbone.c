#include "model/backbone.h"

#include "base/units.h"

/* README.md gives the reason for each. */
const struct prior BACKBONE_PRIORS[BACKBONE_TERMS] = {
    [TERM_TARGET] = {1500, 2.5},       [TERM_NODE] = {0.5, 1},
    [TERM_HALF_PPN] = {1, 1},          [TERM_NODE_POWER] = {0.95, 0.08},
    [TERM_TARGET_POWER] = {0.75, 0.2}, [TERM_SERVERS] = {0.8, 0.8},
    [TERM_SHARPNESS] = {3, 0.4},       [TERM_HALF_REQUEST] = {1.0 / 16, 1.5},
    [TERM_SEEK] = {0.25, 1.5},         [TERM_SHARED_TARGET] = {0.1, 1},
    [TERM_SHARED_POWER] = {0.08, 0.8}, [TERM_LOCKS] = {0.01, 1.5},
    [TERM_LOCKS_POWER] = {0.5, 0.6},   [TERM_SPREAD] = {6, 1},
    [TERM_SPREAD_SLOPE] = {3, 0.6},    [TERM_SPREAD_COST] = {2, 1.5},
    [TERM_SLOWEST] = {0.3, 0.8},       [TERM_STRIPE_COST] = {1, 1.5},
    [TERM_READ_TARGET] = {1, 0.7},     [TERM_READ_NODE] = {1, 0.7},
    [TERM_OWN_FILES] = {1, 0.7},       [TERM_DIRECT] = {2, 1.5}};

/* A client's first contact with a target, and the creation of one object on it. */
static const double SECONDS_PER_TARGET = 1e-3;
static const double SECONDS_PER_OBJECT = 5e-5;

static const double USUAL_PPN = 16;
static const double MAX_TERM = 30; /* keeps every power finite, whatever a model file holds */

static void assume(struct pattern *pattern, enum feature feature, double value)
{
    if (!is_known(pattern->value[feature]))
        pattern->value[feature] = value;
}

struct pattern backbone_complete(const struct pattern *pattern)
{
    struct pattern whole = *pattern;
    const double *value = whole.value;
    assume(&whole, FEATURE_NODES, fmax(value[FEATURE_PROCS] / USUAL_PPN, 1));
    assume(&whole, FEATURE_PROCS, value[FEATURE_NODES] * USUAL_PPN);
    assume(&whole, FEATURE_FILESTRATEGY, SHARED_FILE);
    assume(&whole, FEATURE_SPATIALITY, CONTIGUOUS);
    assume(&whole, FEATURE_REQSIZE, MIB);
    assume(&whole, FEATURE_TOTALDATA, HUGE_VAL);
    assume(&whole, FEATURE_OPERATION, OPERATION_WRITE);
    assume(&whole, FEATURE_COLLECTIVE, 0);
    return whole;
}

void backbone_curve_of(struct backbone_curve *out, const struct backbone *backbone, size_t draw,
                       const struct pattern *pattern, enum resource resource, double targets)
{
    double term[BACKBONE_TERMS];
    for (size_t t = 0; t < BACKBONE_TERMS; t++)
        term[t] = exp(smaller(larger(backbone->terms[draw][t], -MAX_TERM), MAX_TERM));
    struct pattern whole = backbone_complete(pattern);
    const double *value = whole.value;
    double nodes = larger(value[FEATURE_NODES], 1);
    double ppn = larger(value[FEATURE_PROCS] / nodes, 1);
    double mib = larger(value[FEATURE_TOTALDATA] / MIB, 1e-6);
    bool has_own_files = value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS;
    bool is_shared = !has_own_files && value[FEATURE_PROCS] > 1;
    bool reads = value[FEATURE_OPERATION] == OPERATION_READ;
    bool takes_locks = is_shared && !reads;
    bool has_stripes = resource == RESOURCE_TARGETS;
    /* Collective buffering joins small requests. */
    double request =
        larger(value[FEATURE_REQSIZE] / MIB, value[FEATURE_COLLECTIVE] == 1 ? 1 : 1e-6);
    bool seeks = value[FEATURE_SPATIALITY] != CONTIGUOUS && value[FEATURE_COLLECTIVE] != 1;

    double node_power = smaller(term[TERM_NODE_POWER], 1.05) -
                        (takes_locks ? smaller(term[TERM_SHARED_POWER], 1) : 0);
    double pushed = term[TERM_NODE] * (reads ? term[TERM_READ_NODE] : 1) *
                    (has_own_files ? term[TERM_OWN_FILES] : 1) * pow(nodes, node_power) * ppn /
                    (ppn + term[TERM_HALF_PPN]) * request / (request + term[TERM_HALF_REQUEST]);
    /* Where the runs did not reach the servers' limit, it grows with the file system. */
    targets = larger(targets, backbone->targets);
    double passed = term[TERM_SERVERS] * backbone->targets *
                    pow(targets / backbone->targets, backbone->servers_doubt);
    double files = has_own_files ? value[FEATURE_PROCS] : 1;
    *out = (struct backbone_curve){
        .target = reads ? term[TERM_READ_TARGET] : 1,
        .target_power = smaller(term[TERM_TARGET_POWER], 1.05),
        .files = has_stripes ? files : 1,
        .most_stripes = has_stripes ? larger(mib / files, 1) : HUGE_VAL, /* of 1 MiB */
        .sharing = takes_locks ? term[TERM_SHARED_TARGET] : 0,
        .other_nodes = nodes - 1,
        .sharpness = smaller(larger(term[TERM_SHARPNESS], 0.5), 8),
        .scale = term[TERM_TARGET] * (seeks ? request / (request + term[TERM_SEEK]) : 1),
        .locks = is_shared ? term[TERM_LOCKS] / pow(nodes, smaller(term[TERM_LOCKS_POWER], 2)) : 0,
        .spread = term[TERM_SPREAD] * nodes,
        .spread_slope = smaller(term[TERM_SPREAD_SLOPE], 12),
        .spread_cost = is_shared ? term[TERM_SPREAD_COST] : 0,
        .slowest = term[TERM_SLOWEST],
        .targets = targets,
        .stripe_seconds = has_stripes ? term[TERM_STRIPE_COST] *
                                            (SECONDS_PER_TARGET + SECONDS_PER_OBJECT * files) / mib
                                      : 0,
        .direct = term[TERM_DIRECT]};
    out->other_limits = pow(pushed, -out->sharpness) +
                        pow(out->target * pow(passed, out->target_power), -out->sharpness);
}

double backbone_at(const struct backbone_curve *c, uint32_t count)
{
    double stripes = count > 0 ? count : c->direct;
    double taken = c->target * pow(c->files * smaller(stripes, c->most_stripes), c->target_power) /
                   (1 + (c->sharing > 0 ? c->sharing * log1p(c->other_nodes / stripes) : 0));
    /* The time for a MiB is that of the tightest limit, with a round bend between two. */
    double seconds = pow(c->other_limits + pow(taken, -c->sharpness), 1 / c->sharpness) / c->scale;
    double share = smaller(stripes / c->targets, 1);
    double delay = (1 + c->locks * stripes) * (1 + c->slowest * share * share);
    if (1 + c->spread_cost > delay)
        delay += (1 + c->spread_cost - delay) / (1 + pow(c->spread / stripes, c->spread_slope));
    seconds *= delay;
    return -log(smaller(larger(seconds + c->stripe_seconds * stripes, 1e-30), 1e30));
}

void backbone_codec(struct codec *codec, struct backbone *backbone)
{
    for (size_t draw = 0; draw <= BACKBONE_DRAWS; draw++)
        for (size_t t = 0; t < BACKBONE_TERMS; t++)
            codec_double(codec, &backbone->terms[draw][t]);
    codec_double(codec, &backbone->targets);
    codec_double(codec, &backbone->servers_doubt);
    codec_double(codec, &backbone->misfit);
    codec_require(codec, backbone->targets >= 1 && backbone->targets <= MAX_COUNT &&
                             backbone->servers_doubt >= 0 && backbone->servers_doubt <= 1 &&
                             backbone->misfit >= 0);
}
