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
    [TERM_SPREAD_SLOPE] = {3, 0.6},    [TERM_SPREAD_COST] = {0.5, 2},
    [TERM_SLOWEST] = {0.3, 0.8},       [TERM_STRIPE_COST] = {1, 1.5},
    [TERM_READ_TARGET] = {1, 0.7},     [TERM_READ_NODE] = {1, 0.7},
    [TERM_OWN_FILES] = {1, 0.7},       [TERM_DIRECT] = {2, 1.5}};

/* A client's first contact with a target, and the creation of one object on it. */
static const double SECONDS_PER_TARGET = 1e-3;
static const double SECONDS_PER_OBJECT = 5e-5;

static const double MANY_TARGETS = 64;
static const double USUAL_PPN = 16;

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

/* What the terms are applied to. */
struct workload {
    double others_share; /* of the nodes, as one sees it: a node alone contends with none */
    double unevenness;   /* from 0 to 1: the slowest of a few targets is seldom much slower */
    double log_nodes, ppn, files, mib, request; /* sizes in MiB */
    double log_targets;                         /* that the servers' share is of */
    bool has_own_files, is_shared, reads, seeks, has_stripes;
};

static struct backbone_curve curve_of(const double *term, const struct workload *w)
{
    bool takes_locks = w->is_shared && !w->reads;
    double node_power = smaller(term[TERM_NODE_POWER], 1.05) -
                        (takes_locks ? smaller(term[TERM_SHARED_POWER], 1) : 0);
    double of_node = term[TERM_NODE] * (w->reads ? term[TERM_READ_NODE] : 1) *
                     (w->has_own_files ? term[TERM_OWN_FILES] : 1) * w->ppn /
                     (w->ppn + term[TERM_HALF_PPN]) * w->request /
                     (w->request + term[TERM_HALF_REQUEST]);
    struct backbone_curve c = {
        .log_target = w->reads ? log(term[TERM_READ_TARGET]) : 0,
        .target_power = smaller(term[TERM_TARGET_POWER], 1.05),
        .sharing = takes_locks ? term[TERM_SHARED_TARGET] : 0,
        .sharpness = smaller(larger(term[TERM_SHARPNESS], 0.5), 8),
        .log_scale =
            log(term[TERM_TARGET] * (w->seeks ? w->request / (w->request + term[TERM_SEEK]) : 1)),
        .slowest = term[TERM_SLOWEST] * w->unevenness,
        .direct = term[TERM_DIRECT]};
    double log_pushed = log(of_node) + node_power * w->log_nodes;
    double log_passed = c.log_target + c.target_power * (log(term[TERM_SERVERS]) + w->log_targets);
    c.other_limits = exp(-c.sharpness * log_pushed) + exp(-c.sharpness * log_passed);
    if (w->has_stripes)
        c.stripe_seconds =
            term[TERM_STRIPE_COST] * (SECONDS_PER_TARGET + SECONDS_PER_OBJECT * w->files) / w->mib;
    if (w->is_shared) {
        c.locks = term[TERM_LOCKS] * exp(-smaller(term[TERM_LOCKS_POWER], 2) * w->log_nodes);
        c.log_spread = log(term[TERM_SPREAD]) + w->log_nodes;
        c.spread_slope = smaller(term[TERM_SPREAD_SLOPE], 12);
        c.spread_cost = term[TERM_SPREAD_COST] * w->others_share;
    }
    return c;
}

void backbone_curves_of(struct backbone_curves *out, const struct backbone *backbone,
                        bool with_draws, const struct pattern *pattern, enum resource resource,
                        double targets)
{
    struct pattern whole = backbone_complete(pattern);
    const double *value = whole.value;
    double nodes = larger(value[FEATURE_NODES], 1);
    bool has_own_files = value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS;
    bool is_collective = value[FEATURE_COLLECTIVE] == 1; /* which joins small requests */
    out->targets = larger(targets, backbone->targets);
    struct workload w = {
        .log_nodes = log(nodes),
        .others_share = 1 - 1 / nodes,
        .unevenness = smaller(log(out->targets) / log(MANY_TARGETS), 1),
        .ppn = larger(value[FEATURE_PROCS] / nodes, 1),
        .files = has_own_files ? larger(value[FEATURE_PROCS], 1) : 1,
        .mib = larger(value[FEATURE_TOTALDATA] / MIB, 1e-6),
        .request = larger(value[FEATURE_REQSIZE] / MIB, is_collective ? 1 : 1e-6),
        /* Where the runs did not reach the servers' limit, it grows with the file system. */
        .log_targets = log(backbone->targets) +
                       backbone->servers_doubt * log(out->targets / backbone->targets),
        .has_own_files = has_own_files,
        .is_shared = !has_own_files && value[FEATURE_PROCS] > 1,
        .reads = value[FEATURE_OPERATION] == OPERATION_READ,
        .seeks = value[FEATURE_SPATIALITY] != CONTIGUOUS && !is_collective,
        .has_stripes = resource == RESOURCE_TARGETS};
    out->count = with_draws ? 1 + BACKBONE_DRAWS : 1;
    out->log_files = w.has_stripes ? log(w.files) : 0;
    out->log_most_stripes =
        w.has_stripes ? log(larger(w.mib / w.files, 1)) : HUGE_VAL; /* of 1 MiB */
    out->other_nodes = nodes - 1;
    for (size_t d = 0; d < out->count; d++)
        out->of[d] = curve_of(backbone->terms[d], &w);
}

/* A count, with what all sets of terms need of it. */
struct width {
    double stripes, log_stripes, log_in_use, rivals, share;
};

static struct width width_of(const struct backbone_curves *curves, double stripes)
{
    double log_stripes = log(stripes);
    return (struct width){.stripes = stripes,
                          .log_stripes = log_stripes,
                          .log_in_use =
                              curves->log_files + smaller(log_stripes, curves->log_most_stripes),
                          .rivals = log(1 + curves->other_nodes / stripes),
                          .share = smaller(stripes / curves->targets, 1)};
}

static double log_mib_s(const struct backbone_curve *c, const struct width *w)
{
    double log_taken = c->log_target + c->target_power * w->log_in_use -
                       (c->sharing > 0 ? log(1 + c->sharing * w->rivals) : 0);
    /* The time for a MiB is that of the tightest limit, with a round bend between two. */
    double seconds =
        exp(log(c->other_limits + exp(-c->sharpness * log_taken)) / c->sharpness - c->log_scale);
    double delay = (1 + c->locks * w->stripes) * (1 + c->slowest * w->share * w->share);
    if (1 + c->spread_cost > delay)
        delay += (1 + c->spread_cost - delay) /
                 (1 + exp(c->spread_slope * (c->log_spread - w->log_stripes)));
    return -log(smaller(larger(seconds * delay + c->stripe_seconds * w->stripes, 1e-30), 1e30));
}

double backbone_at(const struct backbone_curves *curves, uint32_t count)
{
    struct width width = width_of(curves, count > 0 ? count : curves->of->direct);
    return log_mib_s(curves->of, &width);
}

void backbone_draws_at(double out[1 + BACKBONE_DRAWS], const struct backbone_curves *curves,
                       uint32_t count)
{
    struct width width = width_of(curves, larger(count, 1));
    for (size_t d = 0; d < curves->count; d++) {
        if (count == 0)
            width = width_of(curves, curves->of[d].direct);
        out[d] = log_mib_s(&curves->of[d], &width);
    }
}

double backbone_bend(const struct backbone_curves *curves)
{
    const struct backbone_curve *c = curves->of;
    double log_limit = -log(c->other_limits) / c->sharpness;
    return ((log_limit - c->log_target) / c->target_power - curves->log_files) / M_LN2;
}

void backbone_codec(struct codec *codec, struct backbone *backbone)
{
    for (size_t draw = 0; draw <= BACKBONE_DRAWS; draw++)
        for (size_t t = 0; t < BACKBONE_TERMS; t++) {
            double *term = &backbone->terms[draw][t];
            codec_double(codec, term);
            codec_require(codec, *term >= 1 / MAX_TERM && *term <= MAX_TERM);
        }
    codec_double(codec, &backbone->targets);
    codec_double(codec, &backbone->servers_doubt);
    codec_double(codec, &backbone->misfit);
    codec_double(codec, &backbone->shape_misfit);
    codec_require(codec, backbone->targets >= 1 && backbone->targets <= MAX_COUNT &&
                             backbone->servers_doubt >= 0 && backbone->servers_doubt <= 1 &&
                             backbone->misfit >= 0);
}
