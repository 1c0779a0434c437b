#include "lease/lease_decision.h"

#include <string.h>

#include "advise/change.h"
#include "base/clock.h"

/* A job states its own share of time in I/O, which is believed only within these bounds. */
static const double MIN_IO_SHARE = 0.001;
static const double MAX_IO_SHARE = 0.98;

/* A run that was slower still, against the prediction, says more of its day than of the job. */
static const double MAX_SLOWNESS = 4;

static scast_status check_directory(enum reply_code *code, const struct service_config *config,
                                    const struct lease_request *r, scast_error *err)
{
    const struct site_section *site = &config->policy.site;
    const char *pool = site->origin[ORIGIN_POOL];
    *code = REPLY_MALFORMED;
    if (!r->directory && *site->excluded)
        return FAIL(err, SCAST_EINPUT, "it needs the \"directory\", as some are excluded");
    *code = REPLY_FORBIDDEN;
    TRY(site_allows_jobs(site, r->directory, err));
    if (*pool && r->pool && strcmp(pool, r->pool) != 0)
        return FAIL(err, SCAST_EINPUT, "it hands out pool '%s', and the directory is in '%s'", pool,
                    shown(r->pool).text);
    *code = REPLY_UNAVAILABLE;
    if (config->policy.target_count == 0)
        return FAIL(err, SCAST_EIO, "monitoring has named no targets yet");
    return config->sharing.open_count > 0 ? SCAST_OK : FAIL(err, SCAST_EIO, "no target is up");
}

static scast_status check_quota(const struct lease_table *table, uint32_t user, scast_error *err)
{
    size_t held;
    if (lease_table_is_at_quota(&held, table, user))
        return FAIL(err, SCAST_ELIMIT, "user %u holds %zu lease%s, which is the quota", user, held,
                    plural(held));
    return table->count < MAX_LEASES
               ? SCAST_OK
               : FAIL(err, SCAST_ELIMIT, "the limit of %d leases is reached", MAX_LEASES);
}

/* The counts that a job could get, each with its point of the advice. */
struct offer {
    struct candidate_list candidates;
    const struct advice_point **points;
};

static void offer_add(struct offer *offer, const struct advice_point *p, double target_mib_s)
{
    offer->points[offer->candidates.count] = p;
    offer->candidates.items[offer->candidates.count++] = candidate_of(p, target_mib_s);
}

static const struct advice_point *nearest_by_ratio(const struct advice *advice, uint32_t count)
{
    const struct advice_point *p = advice->points;
    while (p + 1 < advice->points + advice->point_count &&
           (double)count * count > (double)p->striping.count * p[1].striping.count)
        p++;
    return p;
}

/* The point that is nearest to the count of the job's earlier run, or else the advice. */
static const struct advice_point *point_of_last_run(const struct advice *advice,
                                                    const struct lease_request *r)
{
    const struct advice_point *p = nearest_by_ratio(advice, r->last_count);
    return r->last_count > 0 && is_known(p->mib_s) ? p : advice->chosen;
}

/* The job's share of time in I/O at the advised count, given that at the count of `last`. */
static double advised_io_share(double share, const struct advice_point *last,
                               const struct advice_point *advised)
{
    share = smaller(larger(share, MIN_IO_SHARE), MAX_IO_SHARE);
    double busy = last == advised ? share : share * last->mib_s / advised->mib_s;
    return busy / (1 - share + busy);
}

/* No job is narrowed to a count at which its runs failed, nor one in range beyond those measured.
 */
static bool is_reliable(const struct advice *advice, const struct advice_point *p)
{
    return is_known(p->mib_s) && (p->basis != BASIS_EXTRAPOLATED || advice->outlier_count > 0) &&
           !(advice->measured && curve_failed_at(advice->measured, p->striping.count));
}

/* Under load a job may get fewer targets than it is advised, but never more. `further` is put last,
 * unless it is NULL. */
static scast_status list_candidates(struct offer *offer, struct arena *arena,
                                    const struct advice *advice, const struct advice_point *further,
                                    const struct service_config *config,
                                    const struct lease_request *r, scast_error *err)
{
    size_t most = advice->point_count + 1;
    *offer = (struct offer){{.items = ARENA_NEW(arena, struct candidate_count, most)},
                            ARENA_NEW(arena, const struct advice_point *, most)};
    TRY_MEMORY(offer->candidates.items && offer->points, err);
    /* A job that runs at half the predicted speed fills a target as if that were twice as fast. */
    const struct advice_point *last = point_of_last_run(advice, r);
    double target_mib_s = config->model_target_mib_s;
    if (last->striping.count == r->last_count && r->last_mib_s > 0 && is_known(last->mib_s))
        target_mib_s *= smaller(last->mib_s / r->last_mib_s, MAX_SLOWNESS);
    for (const struct advice_point *p = advice->points; p <= advice->chosen; p++) {
        if (is_reliable(advice, p) || p == advice->chosen)
            offer_add(offer, p, target_mib_s);
    }
    offer->candidates.preferred = offer->candidates.count - 1;
    double share = r->io_share > 0 ? advised_io_share(r->io_share, last, advice->chosen)
                                   : smaller(config->policy.io_share, MAX_IO_SHARE);
    if (further) {
        /* It was predicted alone, and so was compared with no other count. */
        offer_add(offer, further, target_mib_s);
        offer->candidates.items[offer->candidates.count - 1].doubt =
            nearest_by_ratio(advice, further->striping.count)->doubt;
    }
    candidates_normalize(&offer->candidates, offer->candidates.preferred, share);
    return SCAST_OK;
}

static void set_prediction(struct lease *lease, struct grant *grant,
                           const struct service_config *config, const struct offer *offer,
                           size_t chosen)
{
    struct target_usage usage = usage_of_candidate(&offer->candidates.items[chosen], NULL);
    lease->load = usage.load;
    lease->sensitivity = usage.sensitivity;
    lease->burst_sensitivity = usage.burst_sensitivity;
    grant->mib_s = config->model->platform.runtime_only ? NAN : offer->points[chosen]->mib_s;
    enum basis basis = offer->points[chosen]->basis;
    grant->basis = basis > BASIS_INTERPOLATED ? basis : BASIS_PREDICTED;
}

/* The job's question, for the service's targets or those of the job's pool if they are fewer. A job
 * that does not tell its current count is taken to have the site's default, or else 1. */
static struct question question_at_service(const struct lease_request *r,
                                           const struct service_config *config)
{
    struct question question = r->question;
    const struct layout *usual = &config->policy.site.default_layout;
    size_t targets = config->policy.target_count;
    question.targets = (uint32_t)(question.targets ? size_min(question.targets, targets) : targets);
    if (!question.has_current)
        question.current.count = (uint32_t)size_max(
            usual->count
                ? usual->components[bulk_component(usual, job_file_size(&question.pattern))]
                      .striping.count
                : 1,
            1);
    question.has_current = question.weighs_doubt = true;
    return question;
}

scast_status lease_book(struct lease *lease, struct grant *grant, struct arena *arena,
                        const struct service_config *config, const struct lease_request *r,
                        scast_error *err)
{
    struct question asked = question_at_service(r, config);
    struct question question = asked;
    struct advice booked;
    struct advice alone;
    struct offer offer;
    question.counts = &r->booking.count;
    question.count_count = 1;
    question.targets = (uint32_t)size_max(question.targets, r->booking.count);
    TRY(decide(&booked, arena, &question, NULL, config->model, err));
    /* The job's share of time in I/O is that at the advised count, and grows with fewer targets. */
    if (decide(&alone, arena, &asked, &config->policy.site, config->model, NULL) != SCAST_OK ||
        !is_known(alone.chosen->mib_s) || !is_known(booked.chosen->mib_s))
        alone = booked;
    TRY(list_candidates(&offer, arena, &alone, booked.chosen, config, r, err));
    set_prediction(lease, grant, config, &offer, offer.candidates.count - 1);
    lease->booking = r->booking;
    grant->alone_count = alone.chosen->striping.count;
    return SCAST_OK;
}

/* Books the count that the job has now. */
static scast_status book_current(struct lease *lease, struct grant *grant, struct arena *arena,
                                 const struct service_config *config, const struct lease_request *r,
                                 struct phrase reason, scast_error *err)
{
    if (!r->question.has_current)
        return FAIL(
            err, SCAST_EINPUT,
            "the job is to keep its layout, as %s; to book that, give its \"current\" count",
            reason.text);
    struct lease_request kept = *r;
    uint32_t count = r->question.current.count;
    if (count == EVERY_TARGET)
        count = question_at_service(r, config).targets;
    kept.booking = (struct booking){.asked.count = count, .count = count};
    grant->kept_because = reason;
    return lease_book(lease, grant, arena, config, &kept, err);
}

/* Jobs in one directory have one layout, so the first decides for all that come while it runs. */
static scast_status follow_sibling(struct advice *out, struct arena *arena,
                                   const struct service_config *config, struct question question,
                                   const struct lease *sibling, scast_error *err)
{
    question.counts = &sibling->booking.asked.count;
    question.count_count = 1;
    question.targets = (uint32_t)size_max(question.targets, sibling->booking.asked.count);
    scast_status status = decide(out, arena, &question, &config->policy.site, config->model, err);
    if (status != SCAST_OK)
        error_prefix(err, "another of your jobs uses the directory with a count of %u: ",
                     sibling->booking.asked.count);
    return status;
}

/* Leaves of the open targets those that may be named to the job: the sound ones that it allows. */
static scast_status narrow_to_request(struct sharing *out, struct arena *arena,
                                      const struct service_config *config,
                                      const struct lease_request *r, scast_error *err)
{
    struct sharing sound = config->sharing;
    sound.ring = config->sound_ring;
    sound.open_count = config->sound_count;
    *out = sound;
    if (!r->among)
        return SCAST_OK;
    bool *allowed = ARENA_NEW(arena, bool, config->policy.target_count);
    TRY_MEMORY(allowed, err);
    for (size_t i = 0; i < r->among_count; i++) {
        size_t index = policy_find_target(&config->policy, r->among[i]);
        if (index != SIZE_MAX)
            allowed[index] = true;
    }
    TRY_MEMORY(sharing_narrow(out, arena, &sound, allowed), err);
    return SCAST_OK;
}

static bool is_mostly_sound(const struct service_config *config)
{
    return 2 * config->sound_count >= config->up_count;
}

/* A job whose targets are named does better with a few less than with a slow one among them. Any
 * other job might get the slow one whatever its count. The advice stays if no such count suits. */
static scast_status fit_to_sound_targets(struct advice *advice, struct arena *arena,
                                         const struct service_config *config,
                                         const struct question *question, scast_error *err)
{
    if (advice->chosen->striping.count <= config->sound_count || !is_mostly_sound(config))
        return SCAST_OK;
    struct site_section *site = arena_copy(arena, &config->policy.site, 1, sizeof *site);
    TRY_MEMORY(site, err);
    site->max_count = (uint32_t)config->sound_count;
    struct advice fitted;
    if (decide(&fitted, arena, question, site, config->model, NULL) == SCAST_OK)
        *advice = fitted;
    return SCAST_OK;
}

/* The job on just the targets that are sound and not crowded, a count that its advice may not list.
 * NULL if it needs no more than those anyway, or may not have that count. */
static const struct advice_point *on_quiet_targets(struct arena *arena,
                                                   const struct service_config *config,
                                                   struct question question,
                                                   const struct advice *advice)
{
    uint32_t count = (uint32_t)config->quiet_count;
    if (question.counts || count == 0 || count >= advice->chosen->striping.count ||
        !is_mostly_sound(config))
        return NULL;
    struct advice quiet;
    question.counts = &count;
    question.count_count = 1;
    return decide(&quiet, arena, &question, &config->policy.site, config->model, NULL) ==
                       SCAST_OK &&
                   is_reliable(&quiet, quiet.chosen)
               ? quiet.chosen
               : NULL;
}

static scast_status choose(struct lease *lease, struct grant *grant, struct arena *arena,
                           const struct service_config *config, const struct lease_request *r,
                           const struct lease *sibling, scast_error *err)
{
    struct advice alone;
    struct offer offer;
    const struct site_section *site = &config->policy.site;
    struct question question = question_at_service(r, config);
    if (r->keeps)
        return book_current(lease, grant, arena, config, r, phrase_of("the job asks for that"),
                            err);
    scast_error why;
    if (r->question.has_current &&
        policy_check_job(&question, site, config->model, &why) != SCAST_OK)
        return book_current(lease, grant, arena, config, r, phrase_of("%s", why.text), err);
    TRY(decide(&alone, arena, &question, site, config->model, err));
    struct phrase reason;
    TRY(weigh_change(&reason, &alone, arena, &question, site, config->model, err));
    if (*reason.text && !r->is_forced)
        return book_current(lease, grant, arena, config, r, reason, err);
    struct advice offered = alone;
    /* A sibling that kept a layout may have a count that the site would give to no job. */
    if (sibling && r->question.has_current && sibling->booking.asked.count > site->max_count)
        return book_current(lease, grant, arena, config, r,
                            phrase_of("another of your jobs uses the directory"), err);
    if (sibling)
        TRY(follow_sibling(&offered, arena, config, question, sibling, err));
    else if (r->is_placed)
        TRY(fit_to_sound_targets(&offered, arena, config, &question, err));
    const struct advice_point *quiet =
        r->is_placed && !sibling ? on_quiet_targets(arena, config, question, &offered) : NULL;
    TRY(list_candidates(&offer, arena, &offered, quiet, config, r, err));
    struct sharing sharing = config->sharing;
    if (r->is_placed)
        TRY(narrow_to_request(&sharing, arena, config, r, err));
    /* Where too few of the allowed targets are ours and open, the file system chooses. */
    size_t least = is_mostly_sound(config) ? 0 : offer.candidates.count - 1;
    bool is_placed = r->is_placed && offer.candidates.items[least].count <= sharing.open_count;
    uint32_t *targets = is_placed ? ARENA_NEW(arena, uint32_t, sharing.open_count) : NULL;
    TRY_MEMORY(targets || !is_placed, err);
    struct target_usage usage;
    size_t chosen =
        sharing_choose(&usage, is_placed ? &sharing : &config->sharing, &offer.candidates, targets);
    for (size_t i = 0; targets && i < usage.count; i++)
        targets[i] = config->policy.targets[targets[i]].id;
    set_prediction(lease, grant, config, &offer, chosen);
    lease->booking =
        (struct booking){.asked = sibling ? sibling->booking.asked : offer.points[chosen]->striping,
                         .count = usage.count,
                         .targets = targets};
    grant->alone_count = alone.chosen->striping.count;
    return SCAST_OK;
}

scast_status lease_decide(struct lease *lease, struct grant *grant, enum reply_code *code,
                          struct arena *arena, const struct lease_table *table,
                          const struct lease_request *r, uint32_t user, scast_error *err)
{
    const struct service_config *config = table->config;
    const struct lease *sibling = lease_table_sibling(table, r->directory, user);
    TRY(check_directory(code, config, r, err));
    *code = REPLY_OVER_QUOTA;
    TRY(check_quota(table, user, err));

    /* Ids follow the clock, so that none is reused after a restart. */
    double now = clock_wall();
    *lease = (struct lease){.id = (uint64_t)larger(now * 1e3, (double)(table->last_id + 1)),
                            .user = user,
                            .granted = now,
                            .directory = r->directory ? r->directory : "",
                            .job = r->job ? r->job : ""};
    *grant = (struct grant){.lease = lease->id,
                            .seconds = config->policy.lease_seconds,
                            .is_shadow = config->policy.site.mode == MODE_SHADOW};
    scast_status status = r->booking.count ? lease_book(lease, grant, arena, config, r, err)
                                           : choose(lease, grant, arena, config, r, sibling, err);
    *code = status == SCAST_OK || status == SCAST_ENOMEM ? REPLY_UNAVAILABLE : REPLY_NO_ADVICE;
    TRY(status);
    grant->striping = (struct striping){lease->booking.count, lease->booking.asked.stripe_size};
    grant->targets = lease->booking.targets;
    memcpy(grant->origin, config->model->platform.origin, sizeof grant->origin);
    return SCAST_OK;
}
