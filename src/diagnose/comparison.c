#include "diagnose/comparison.h"

#include <string.h>

#include "base/stats.h"
#include "base/units.h"

/* Fewer repeats than this say too little about their own spread. */
enum { MIN_DEGREES_OF_FREEDOM = 2 };

/* How much the speed of a shared file system is taken to vary if nothing shows it. */
static const double ASSUMED_NOISE = 0.25;

static const struct speedup UNMATCHED = {.mib_s = {NAN, NAN},
                                         .seconds = {NAN, NAN},
                                         .ratio = NAN,
                                         .low = NAN,
                                         .high = NAN,
                                         .noise = NAN,
                                         .outcome = OUTCOME_UNMATCHED};

static void add_doubt(struct speedup *speedup, struct phrase doubt)
{
    if (speedup->doubt_count < MAX_DOUBTS)
        speedup->doubts[speedup->doubt_count++] = doubt;
}

/* What makes two runs different jobs, and so no test of a change. */
static struct phrase other_work(const struct job_profile *a, const struct job_profile *b,
                                bool has_other_bytes)
{
    struct phrase list = {""};
    if (a->nodes_sureness < SURE_GUESS && b->nodes_sureness < SURE_GUESS && a->nodes != b->nodes)
        text_list(list.text, sizeof list.text, "nodes");
    if (fabs((double)a->log->procs - b->log->procs) > 0.1 * fmax(a->log->procs, b->log->procs))
        text_list(list.text, sizeof list.text, "processes");
    if (has_other_bytes)
        text_list(list.text, sizeof list.text, "amount of data");
    if (strcmp(a->program.text, b->program.text) != 0)
        text_list(list.text, sizeof list.text, "program");
    return list;
}

/* The same files in a later run of that side; NULL if that run is no repeat of the first. */
static const struct file_group *repeat_of(const struct file_group *first,
                                          const struct run_set *side, size_t run)
{
    const struct file_group *group = group_counterpart(first, &side->runs[run]);
    if (!group)
        return NULL;
    struct differences differences = {0};
    find_differences(&differences, first, group);
    bool has_other_bytes = amounts_differ(group_bytes(first), group_bytes(group));
    return differences.count == 0 &&
                   !other_work(side->runs, &side->runs[run], has_other_bytes).text[0]
               ? group
               : NULL;
}

/* Sets the means before or after, of `first` or with NULL of the whole job. Returns the sum of the
 * squared deviations of the logarithms of the runs' times. */
static double summarize_side(struct speedup *out, size_t when, const struct run_set *side,
                             const struct file_group *first)
{
    double bytes = first ? group_bytes(first) : side->runs->bytes;
    double times[MAX_COMPARED_LOGS] = {log(first ? first->seconds : side->runs->io_seconds)};
    size_t count = 1;
    for (size_t run = 1; run < side->count && side->runs->group_count > 0; run++) {
        const struct file_group *group = repeat_of(first ? first : side->runs->groups, side, run);
        if (group)
            times[count++] = log(first ? group->seconds * bytes / group_bytes(group)
                                       : side->runs[run].io_seconds);
    }
    if (count < side->count)
        add_doubt(out, phrase_of("Some logs %s are no repeats of the first, and are left out.",
                                 when ? "after" : "before"));
    out->runs[when] = count;
    out->seconds[when] = exp(mean_of(times, count));
    out->mib_s[when] = bytes / MIB / out->seconds[when];
    return pow(deviation_of(times, count), 2) * (double)(count - 1);
}

/* `out` says by now whether it is cached and of time. The groups are NULL for the whole job. */
static void estimate_ratio(struct speedup *out, const struct run_set sides[2],
                           const struct file_group *const groups[2], struct noise_hints hints)
{
    double squares = summarize_side(out, 0, &sides[0], groups[0]);
    squares += summarize_side(out, 1, &sides[1], groups[1]);
    size_t degrees = out->runs[0] + out->runs[1] - 2;
    bool has_repeats = degrees >= MIN_DEGREES_OF_FREEDOM && squares > 1e-12;
    const double noise[] = {[NOISE_FLAG] = hints.from_flag,
                            [NOISE_REPEATS] = has_repeats ? sqrt(squares / (double)degrees) : 0,
                            [NOISE_MODEL] = hints.from_model,
                            [NOISE_ASSUMED] = ASSUMED_NOISE};
    enum noise_source source = NOISE_FLAG;
    while (source < NOISE_ASSUMED && !(noise[source] > 0))
        source++;
    out->noise = noise[source];
    out->noise_source = source;
    double margin = student_95(source == NOISE_REPEATS ? degrees : SIZE_MAX) * out->noise *
                    sqrt(1 / (double)out->runs[0] + 1 / (double)out->runs[1]);
    out->ratio =
        out->is_of_time ? out->seconds[0] / out->seconds[1] : out->mib_s[1] / out->mib_s[0];
    out->low = out->ratio / exp(margin);
    out->high = out->ratio * exp(margin);
    out->outcome = out->is_cached  ? OUTCOME_NO_CLEAR_CHANGE
                   : out->low > 1  ? OUTCOME_FASTER
                   : out->high < 1 ? OUTCOME_SLOWER
                                   : OUTCOME_NO_CLEAR_CHANGE;
}

static void find_doubts(struct speedup *out, const struct run_set sides[2], bool has_other_bytes,
                        bool is_unchanged)
{
    struct phrase list = other_work(sides[0].runs, sides[1].runs, has_other_bytes);
    if (list.text[0])
        add_doubt(out, phrase_of("The runs also differ in %s.", list.text));
    if (is_unchanged)
        add_doubt(out,
                  phrase_of("The layout did not change, nor did the calls. A directory's layout "
                            "reaches new files only, and MPI-IO hints override it."));
    for (size_t when = 0; when < 2; when++) {
        const struct darshan_log *log = sides[when].runs->log;
        if (log_lacks_files(log) || log->is_one_of_several || !is_known(log->run_seconds))
            add_doubt(out, phrase_of("The log %s is partial.", when ? "after" : "before"));
    }
    if (out->is_cached)
        add_doubt(out,
                  phrase_of("Only a cache gives such a speed, so it says nothing of the change."));
    else if (fmax(out->seconds[0], out->seconds[1]) < 1)
        add_doubt(out, phrase_of("The I/O took under a second, which says more about caches "
                                 "than about storage."));
}

static size_t count_with(const struct group_change *change, enum finding code)
{
    size_t count = 0;
    for (size_t when = 0; when < 2; when++)
        count += change->groups[when] && symptom_of(change->groups[when]->symptoms, code);
    return count;
}

static bool is_unchanged(const struct group_change *change)
{
    return change->speedup.outcome != OUTCOME_UNMATCHED && change->differences.count == 0 &&
           has_same_layout(change->groups[0], change->groups[1]);
}

static void compare_pair(struct group_change *change, const struct run_set sides[2],
                         struct noise_hints hints)
{
    double bytes[] = {group_bytes(change->groups[0]), group_bytes(change->groups[1])};
    bool has_other_bytes = amounts_differ(bytes[0], bytes[1]);
    find_differences(&change->differences, change->groups[0], change->groups[1]);
    /* To read the same data less often is a gain that no speed shows. */
    change->speedup.is_of_time =
        has_other_bytes && count_with(change, FINDING_REDUNDANT_READS) > 0 &&
        !amounts_differ(change->groups[0]->largest_size, change->groups[1]->largest_size);
    if (change->speedup.is_of_time && change->differences.count < MAX_DIFFERENCES)
        change->differences.list[change->differences.count++] = phrase_of(
            "data read from %s to %s", size_shown(bytes[0]).text, size_shown(bytes[1]).text);
    estimate_ratio(&change->speedup, sides, change->groups, hints);
    find_doubts(&change->speedup, sides, has_other_bytes && !change->speedup.is_of_time,
                is_unchanged(change));
}

static void compare_groups(struct comparison *out, const struct run_set sides[2],
                           struct noise_hints hints)
{
    for (size_t when = 0; when < 2; when++) {
        const struct job_profile *run = sides[when].runs;
        for (const struct file_group *g = run->groups; g < run->groups + run->group_count; g++) {
            if (!group_matters(g, run))
                continue;
            const struct file_group *other = group_counterpart(g, sides[!when].runs);
            bool is_mutual = other && group_counterpart(other, run) == g;
            if (when == 1 && is_mutual && group_matters(other, sides[0].runs))
                continue; /* the pair is listed already */
            struct group_change *change = &out->changes[out->count++];
            *change = (struct group_change){.speedup = UNMATCHED};
            change->groups[when] = g;
            change->groups[!when] = is_mutual ? other : NULL;
            change->speedup.runs[when] = 1;
            change->speedup.mib_s[when] = group_mib_s(g);
            change->speedup.seconds[when] = g->seconds;
            change->speedup.is_cached = count_with(change, FINDING_CACHED) > 0;
            if (is_mutual)
                compare_pair(change, sides, hints);
        }
    }
}

/* The most that a code may cost, before other causes take their share. */
static double seconds_at_stake(const struct job_profile *profile, enum finding code)
{
    const struct symptom *symptom = symptom_of(profile->symptoms, code);
    double seconds = symptom ? symptom->high : 0;
    for (size_t g = 0; g < profile->group_count; g++) {
        symptom = symptom_of(profile->groups[g].symptoms, code);
        seconds += symptom ? symptom->high : 0;
    }
    return seconds;
}

static const struct cause *find_cause(const struct diagnosis *diagnosis, enum finding code)
{
    for (size_t i = 0; i < diagnosis->count; i++)
        if (diagnosis->causes[i].code == code)
            return &diagnosis->causes[i];
    return NULL;
}

/* A cause that worse ones push off the list has not gone, and is not new when they are mended. */
static void compare_causes(struct comparison *out, const struct diagnosis diagnoses[2])
{
    for (size_t when = 0; when < 2; when++)
        for (size_t i = 0; i < diagnoses[when].count; i++) {
            enum finding code = diagnoses[when].causes[i].code;
            const struct cause *other = find_cause(&diagnoses[!when], code);
            if (when == 1 && other)
                continue;
            bool stays = other || seconds_at_stake(out->jobs[!when], code) >=
                                      seconds_at_stake(out->jobs[when], code) / 2;
            struct cause_change *change = &out->causes[out->cause_count++];
            *change = (struct cause_change){.code = code,
                                            .fate = stays  ? CAUSE_STAYED
                                                    : when ? CAUSE_NEW
                                                           : CAUSE_GONE};
            change->causes[when] = &diagnoses[when].causes[i];
            change->causes[!when] = other;
        }
}

/* The job is judged by its time in I/O, since a remedy may well move fewer bytes. */
static void compare_jobs(struct comparison *out, const struct run_set sides[2],
                         struct noise_hints hints)
{
    double bytes[] = {out->jobs[0]->bytes, out->jobs[1]->bytes};
    double cached_gain = 0;
    bool is_all_unchanged = out->count > 0;
    for (const struct group_change *c = out->changes; c < out->changes + out->count; c++) {
        is_all_unchanged &= is_unchanged(c);
        for (size_t when = 0; when < 2; when++) {
            const struct file_group *g = c->groups[when];
            cached_gain += g && c->speedup.is_cached ? (when ? -g->seconds : g->seconds) : 0;
            bytes[when] -= g && (c->speedup.is_of_time || g->is_python) ? group_bytes(g) : 0;
        }
    }
    /* Opens and imports are mended outside the groups that matter. */
    for (size_t i = 0; i < out->cause_count; i++)
        is_all_unchanged &=
            out->causes[i].fate != CAUSE_GONE || out->causes[i].causes[0]->group_count > 0;
    out->of_job = UNMATCHED;
    out->of_job.is_of_time = true;
    for (size_t when = 0; when < 2; when++) {
        out->of_job.runs[when] = 1;
        out->of_job.seconds[when] = out->jobs[when]->io_seconds;
    }
    if (!(out->jobs[0]->io_seconds > 0 && out->jobs[1]->io_seconds > 0))
        return;
    double gain = out->jobs[0]->io_seconds - out->jobs[1]->io_seconds;
    double longer = fmax(out->jobs[0]->io_seconds, out->jobs[1]->io_seconds);
    out->of_job.is_cached = fabs(cached_gain) > fmax(fabs(gain) / 2, longer / 20);
    estimate_ratio(&out->of_job, sides, (const struct file_group *[]){NULL, NULL}, hints);
    find_doubts(&out->of_job, sides, amounts_differ(bytes[0], bytes[1]), is_all_unchanged);
}

scast_status compare_runs(struct comparison *out, struct arena *arena,
                          const struct run_set sides[2], struct noise_hints hints, scast_error *err)
{
    *out = (struct comparison){
        .jobs = {sides[0].runs, sides[1].runs},
        .changes = ARENA_NEW(arena, struct group_change,
                             sides[0].runs->group_count + sides[1].runs->group_count)};
    struct diagnosis *diagnoses = ARENA_NEW(arena, struct diagnosis, 2);
    TRY_MEMORY(out->changes && diagnoses, err);
    for (size_t when = 0; when < 2; when++)
        diagnose(&diagnoses[when], out->jobs[when], NULL, 0);
    compare_groups(out, sides, hints);
    compare_causes(out, diagnoses);
    compare_jobs(out, sides, hints);
    return SCAST_OK;
}
