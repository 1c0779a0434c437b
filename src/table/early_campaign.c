#include "table/early_campaign.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/stats.h"

bool is_early_campaign(const struct sheet *sheet)
{
    static const char *const LAST[] = {"bandwidth", "status",    "filesystem",
                                       "pool",      "mechanism", "time"};
    for (size_t i = 0; i < COUNT_OF(LAST) && sheet->width > COUNT_OF(LAST); i++)
        if (strcmp(sheet->headings[sheet->width - COUNT_OF(LAST) + i], LAST[i]) != 0)
            return false;
    return sheet->width > COUNT_OF(LAST);
}

static double planned_bytes(const struct screening *s, size_t run)
{
    return measurements_pattern(s->runs, s->runs->runs[run].pattern)->value[FEATURE_TOTALDATA];
}

/* Tells a run by the second in which it began, and its speed. */
struct run_key {
    double second, mib_s;
};

static struct run_key key_of(double time, double mib_s)
{
    return (struct run_key){floor(time), (float)mib_s};
}

/* `bytes` has room for a number for each line. Lines that are no runs, or damaged, say nothing. */
static bool list_journal(struct keyset *keys, double *bytes, const struct content *journal)
{
    const char *end = journal->bytes + journal->size;
    for (const char *at = journal->bytes, *stop; (stop = memchr(at, '\n', (size_t)(end - at)));
         at = stop + 1) {
        json_t *line = json_loadb(at, (size_t)(stop - at), 0, NULL);
        double time;
        double mib_s;
        double moved;
        bool is_run = json_unpack(line, "{s:{s:F, s:F, s:F}}", "run", "time", &time, "mib_s",
                                  &mib_s, "bytes", &moved) == 0;
        json_decref(line);
        if (!is_run)
            continue;
        struct run_key key = key_of(time, mib_s);
        uint32_t number;
        if (!keyset_add(keys, &key, &number))
            return false;
        bytes[number] = larger(bytes[number], moved);
    }
    return true;
}

static scast_status follow_journal(size_t *found, struct screening *s, size_t first,
                                   const struct content *journal, scast_error *err)
{
    size_t lines = 0;
    for (size_t i = 0; i < journal->size; i++)
        lines += journal->bytes[i] == '\n';
    double *bytes = calloc(lines + 1, sizeof *bytes);
    struct keyset keys = {.key_size = sizeof(struct run_key)};
    bool is_listed = bytes && list_journal(&keys, bytes, journal);
    for (size_t i = first; i < s->runs->run_count && is_listed; i++) {
        struct run_key key = key_of(s->records[i].time, s->runs->runs[i].mib_s);
        uint32_t number;
        if (!keyset_find(&keys, &key, &number))
            continue;
        ++*found;
        if (bytes[number] > 0 && bytes[number] < planned_bytes(s, i))
            s->records[i].moved = bytes[number];
    }
    keyset_free(&keys);
    free(bytes);
    return is_listed ? SCAST_OK : FAIL_MEMORY(err);
}

/* The most that a run can have lasted, since runs take turns and times are cut to seconds; NAN for
 * the last. */
static double seconds_at_most(const struct screening *s, size_t run)
{
    return run + 1 < s->runs->run_count ? s->records[run + 1].time - s->records[run].time + 1 : NAN;
}

static double seconds_needed(const struct screening *s, size_t run)
{
    return planned_bytes(s, run) / MIB / s->runs->runs[run].mib_s;
}

/* The runs that cannot have finished in their turn show the deadline, which then also bounds those
 * that a pause follows. */
static scast_status follow_times(struct screening *s, size_t first, scast_error *err)
{
    size_t end = s->runs->run_count;
    double *turns = malloc((end - first + 1) * sizeof *turns);
    TRY_MEMORY(turns, err);
    size_t stopped = 0;
    size_t in_order = 0;
    for (size_t i = first; i < end; i++) {
        double turn = seconds_at_most(s, i);
        in_order += turn > 1;
        if (turn > 1 && turn < seconds_needed(s, i))
            turns[stopped++] = turn;
    }
    sort_doubles(turns, stopped);
    /* A table that was sorted or given other times no longer shows the turns. */
    bool is_as_written = 10 * (in_order + 1) >= 9 * (end - first);
    for (size_t i = first; i < end && stopped > 0 && is_as_written; i++) {
        double turn = seconds_at_most(s, i);
        double longest = turn > 1 && turn < 10 * turns[stopped / 2] ? turn : turns[stopped / 2];
        if (longest < seconds_needed(s, i))
            s->records[i].moved = floor(longest * s->runs->runs[i].mib_s * MIB);
    }
    free(turns);
    return SCAST_OK;
}

scast_status early_campaign_find_moved(struct screening *s, size_t first, const char *path,
                                       scast_error *err)
{
    char name[PATH_MAX + 16] = "";
    text_append(name, sizeof name, "%s.journal", path);
    struct content journal = {0};
    size_t found = 0;
    scast_status status = file_read(&journal, name, MAX_TABLE_BYTES, NULL, NULL);
    if (status == SCAST_ENOMEM)
        return FAIL_MEMORY(err);
    status = status == SCAST_OK ? follow_journal(&found, s, first, &journal, err) : SCAST_OK;
    free(journal.bytes);
    return status == SCAST_OK && found == 0 ? follow_times(s, first, err) : status;
}
