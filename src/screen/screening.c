#include "screen/screening.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "screen/cells.h"
#include "screen/variants.h"

/* A run that moved this share of its data stands for the whole. */
static const double NEARLY_ALL = 0.75;

enum { PLACES_SHOWN = 6 };

/* In the order in which they run: copies would vouch for a mistyped count, and cached runs would
 * pass for a change of the file system. */
static run_check *const CHECKS[FLAW_KINDS] = {[FLAW_COPY] = find_copies,
                                              [FLAW_MISTYPED] = find_mistyped_counts,
                                              [FLAW_CACHED] = find_cached_runs,
                                              [FLAW_OUTDATED] = find_outdated_runs};

scast_status screening_begin_part(struct screening *s, const char *file, scast_error *err)
{
    const char *last = s->part_count > 0 ? s->parts[s->part_count - 1] : NULL;
    const char *name = last && strcmp(last, file) == 0 ? last : arena_text(&s->runs->names, file);
    if (!name || !array_reserve(&s->parts, &s->part_capacity, s->part_count + 1, sizeof name))
        return FAIL_MEMORY(err);
    s->parts[s->part_count++] = name;
    return SCAST_OK;
}

static scast_status number_options(uint32_t *number, struct screening *s, const char *options,
                                   scast_error *err)
{
    uint64_t hash = hash_bytes(options, strlen(options));
    size_t known = s->option_hashes.count;
    s->option_hashes.key_size = sizeof hash;
    TRY_MEMORY(keyset_add(&s->option_hashes, &hash, number), err);
    if (*number == known) {
        TRY_MEMORY(array_reserve(&s->options, &s->option_capacity, known + 1, sizeof options), err);
        TRY_MEMORY(s->options[known] = arena_text(&s->texts, options), err);
    }
    return SCAST_OK;
}

scast_status screening_add_failure(struct screening *s, const struct pattern *pattern,
                                   uint32_t count, const char *options, scast_error *err)
{
    uint32_t number;
    TRY(number_options(&number, s, options, err));
    struct failure_record record = {{*pattern, count}, number};
    s->failures.key_size = sizeof record;
    TRY_MEMORY(keyset_add(&s->failures, &record, &number), err);
    return measurements_add_failure(s->runs, pattern, count, err);
}

scast_status screening_add(struct screening *s, struct run_record record, const char *options,
                           scast_error *err)
{
    TRY(number_options(&record.options, s, options, err));
    TRY_MEMORY(array_reserve(&s->records, &s->record_capacity, s->runs->run_count, sizeof record),
               err);
    record.part = (uint32_t)s->part_count - 1;
    s->records[s->runs->run_count - 1] = record;
    return SCAST_OK;
}

void screening_free(struct screening *s)
{
    free(s->records);
    free(s->parts);
    free(s->options);
    keyset_free(&s->option_hashes);
    keyset_free(&s->failures);
    arena_free(&s->texts);
}

/* Lists the flawed runs, with neighbours of the same flaw as one entry. */
static scast_status list_flawed(struct screening *s, scast_error *err)
{
    struct measurements *runs = s->runs;
    size_t capacity = 0;
    for (size_t i = 0; i < runs->run_count; i++) {
        const struct run_record *record = &s->records[i];
        if (record->flaw == NO_FLAW)
            continue;
        runs->left_out[record->flaw]++;
        if (i == 0 || record[-1].flaw != record->flaw || record[-1].part != record->part) {
            TRY_MEMORY(array_reserve(&runs->flawed, &capacity, runs->flawed_count + 1,
                                     sizeof *runs->flawed),
                       err);
            runs->flawed[runs->flawed_count++] = (struct flawed_lines){
                .flaw = record->flaw, .file = s->parts[record->part], .first_line = record->line};
        }
        runs->flawed[runs->flawed_count - 1].last_line = record->line;
        runs->flawed[runs->flawed_count - 1].runs++;
    }
    return SCAST_OK;
}

static void tell_flawed(const struct screening *s, enum flaw flaw)
{
    const struct measurements *runs = s->runs;
    char places[1200] = "";
    const char *file = "";
    size_t count = 0;
    for (size_t i = 0; i < runs->flawed_count; i++) {
        const struct flawed_lines *o = &runs->flawed[i];
        if (o->flaw != flaw || ++count > PLACES_SHOWN)
            continue;
        if (strcmp(file, o->file) != 0)
            text_append(places, sizeof places, "%s%s, line%s ", *places ? "; " : "", o->file,
                        plural(runs->left_out[flaw]));
        else
            text_append(places, sizeof places, ", ");
        text_append(places, sizeof places, "%zu", o->first_line);
        if (o->last_line > o->first_line)
            text_append(places, sizeof places, " to %zu", o->last_line);
        file = o->file;
    }
    if (count > PLACES_SHOWN)
        text_append(places, sizeof places, " and more, which summarize --format json lists");
    if (count > 0)
        note(s->notes, NOTE_WARNING, "%s: left out %zu run%s: %s. To keep such runs, use --keep %s",
             places, runs->left_out[flaw], plural(runs->left_out[flaw]), s->causes[flaw].text,
             flaw_name(flaw));
}

/* Down to the same number of whole requests for each process, so that it can be run again. */
static double runnable_size(const struct pattern *pattern, double bytes)
{
    double round_size = pattern->value[FEATURE_REQSIZE] * pattern->value[FEATURE_PROCS];
    return bytes >= round_size ? floor(bytes / round_size) * round_size : ceil(bytes);
}

/* A run that a deadline stopped still shows the speed of its layout, so it stays among the repeats
 * of its pattern. But the pattern covers only as much data as one of its runs moved. */
static scast_status shrink_to_moved(struct pattern *patterns, const struct screening *s,
                                    struct arena *arena, scast_error *err)
{
    struct measurements *runs = s->runs;
    double *most = ARENA_NEW(arena, double, runs->patterns.count);
    TRY_MEMORY(most, err);
    for (size_t i = 0; i < runs->run_count; i++) {
        const struct run_record *record = &s->records[i];
        double *moved = &most[runs->runs[i].pattern];
        if (record->flaw == NO_FLAW)
            *moved = is_known(record->moved) ? larger(*moved, record->moved) : HUGE_VAL;
    }
    size_t count = 0;
    struct phrase first = {""};
    for (size_t i = 0; i < runs->run_count; i++) {
        uint32_t p = runs->runs[i].pattern;
        double *size = &patterns[p].value[FEATURE_TOTALDATA];
        if (!(most[p] > 0 && most[p] < NEARLY_ALL * *size))
            continue;
        double moved = runnable_size(&patterns[p], most[p]);
        if (count++ == 0)
            first = phrase_of("%.160s, line %u: %s for %s", s->parts[s->records[i].part],
                              s->records[i].line, size_shown(moved).text, size_shown(*size).text);
        *size = moved;
    }
    if (count > 0)
        note(s->notes, NOTE_WARNING,
             "a deadline stopped every run of %zu pattern%s, so totaldata there is the most that a "
             "run moved (first in %s)",
             count, plural(count), first.text);
    return SCAST_OK;
}

/* Numbers the patterns anew, since some have changed or lost all of their runs. */
static scast_status keep_sound_runs(struct screening *s, const struct pattern *patterns,
                                    const struct measurements *before, struct arena *arena,
                                    scast_error *err)
{
    struct measurements *runs = s->runs;
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, before->patterns.count);
    bool *is_numbered = ARENA_NEW(arena, bool, before->patterns.count);
    TRY_MEMORY(!arena->failed, err);
    runs->run_count = 0;
    for (size_t i = 0; i < before->run_count; i++) {
        struct run run = runs->runs[i];
        if (s->records[i].flaw != NO_FLAW)
            continue;
        if (!is_numbered[run.pattern])
            TRY_MEMORY(keyset_add(&runs->patterns, &patterns[run.pattern], &numbers[run.pattern]),
                       err);
        is_numbered[run.pattern] = true;
        run.pattern = numbers[run.pattern];
        runs->runs[runs->run_count++] = run;
        runs->cached_runs += s->records[i].is_marked_cached;
    }
    const struct failed_run *failures = before->failures.keys;
    for (size_t i = 0; i < before->failures.count; i++) {
        uint32_t p;
        if (keyset_find(&before->patterns, &failures[i].pattern, &p))
            TRY(measurements_add_failure(runs, &patterns[p], (uint32_t)failures[i].count, err));
    }
    return SCAST_OK;
}

static scast_status run_one_check(struct screening *s, struct cells *cells, enum flaw flaw,
                                  scast_error *err)
{
    if (s->kept & 1U << flaw)
        return SCAST_OK;
    struct arena scratch = {0};
    scast_status status = CHECKS[flaw](s, cells, &scratch, err);
    arena_free(&scratch);
    TRY(status);
    if (*s->causes[flaw].text)
        cells_refresh(cells, s);
    if (cells->count == 0)
        return FAIL(err, SCAST_EINPUT,
                    "%s: no run is left to learn from: %s. To keep such runs, use --keep %s",
                    s->parts[s->records->part], s->causes[flaw].text, flaw_name(flaw));
    return SCAST_OK;
}

static scast_status run_checks(struct screening *s, struct arena *arena, scast_error *err)
{
    struct cells cells;
    TRY(cells_build(&cells, arena, s, err));
    for (enum flaw flaw = FLAW_COPY; flaw < FLAW_KINDS; flaw++)
        TRY(run_one_check(s, &cells, flaw, err));
    /* Runs of another state of the file system may have hidden a cache. */
    return *s->causes[FLAW_OUTDATED].text ? run_one_check(s, &cells, FLAW_CACHED, err) : SCAST_OK;
}

static scast_status screen(struct screening *s, struct arena *arena, scast_error *err)
{
    struct measurements *runs = s->runs;
    TRY(split_variants(s, arena, err));
    TRY(run_checks(s, arena, err));
    TRY(list_flawed(s, err));
    for (enum flaw flaw = FLAW_COPY; flaw < FLAW_KINDS; flaw++)
        tell_flawed(s, flaw);
    struct pattern *patterns =
        arena_copy(arena, runs->patterns.keys, runs->patterns.count, sizeof *patterns);
    struct measurements *before = arena_copy(arena, runs, 1, sizeof *runs);
    TRY_MEMORY(!arena->failed, err);
    TRY(shrink_to_moved(patterns, s, arena, err));
    runs->patterns = (struct keyset){.key_size = before->patterns.key_size};
    runs->failures = (struct keyset){.key_size = before->failures.key_size};
    scast_status status = keep_sound_runs(s, patterns, before, arena, err);
    keyset_free(&before->patterns);
    keyset_free(&before->failures);
    return status;
}

scast_status screening_finish(struct screening *s, scast_error *err)
{
    struct arena arena = {0};
    scast_status status = screen(s, &arena, err);
    arena_free(&arena);
    if (status == SCAST_OK && s->runs->cached_runs > 0)
        note(s->notes, NOTE_WARNING,
             "%zu of %zu runs are marked as cached, and a model learns a wrong count from those",
             s->runs->cached_runs, s->runs->run_count);
    return status;
}
