#include "monitor/changes.h"

#include <string.h>

#include "base/memory.h"
#include "monitor/daily_series.h"

/* Patterns run on different days, so one change shows in them at somewhat different times. */
static const double SAME_START = 5 * DAY_SECONDS;

/* The end of a shorter change is noted in it, and is no news of its own. */
static const double LONG_CHANGE = 7 * DAY_SECONDS;

const char *part_kind_name(enum part_kind kind)
{
    return kind == PART_PATTERN ? "pattern" : kind == PART_OPERATION ? "operation" : "target";
}

bool change_holds(const struct lasting_change *change)
{
    for (size_t i = 0; i < parts_kept(change); i++)
        if (!is_known(change->parts[i].ended))
            return !change->is_recovery;
    return false;
}

static struct change_part *same_part(struct lasting_change *change, const struct change_part *part)
{
    for (struct change_part *p = change->parts; p < change->parts + parts_kept(change); p++)
        if (p->kind == part->kind && p->series == part->series)
            return p;
    return NULL;
}

/* The series' last step, if this one takes most of it back. */
static struct change_part *undone_by(struct change_list *list, const struct change_part *part)
{
    for (size_t i = list->count; i-- > 0;) {
        struct change_part *last = same_part(&list->items[i], part);
        if (last)
            return !list->items[i].is_recovery && !last->is_undone &&
                           fabs(log(last->ratio * part->ratio)) < fabs(log(last->ratio)) / 2
                       ? last
                       : NULL;
    }
    return NULL;
}

void changes_end(struct change_list *list, const struct change_part *part)
{
    for (size_t i = list->count; i-- > 0;) {
        struct change_part *last = same_part(&list->items[i], part);
        if (last && !list->items[i].is_recovery)
            last->ended = fmin(last->ended, part->since);
        if (last)
            return;
    }
}

/* Ends each earlier step of the series that all those since have taken back by half or more. */
static void end_earlier(struct change_list *list, const struct change_part *part)
{
    double since = log(part->ratio);
    for (size_t i = list->count; i-- > 0;) {
        struct change_part *earlier = same_part(&list->items[i], part);
        if (!earlier || earlier->is_undone || list->items[i].is_recovery)
            continue;
        if (since / log(earlier->ratio) < -0.5)
            earlier->ended = fmin(earlier->ended, part->since);
        since += log(earlier->ratio);
    }
}

static struct lasting_change *begun_with(struct change_list *list, const struct change_part *part)
{
    for (size_t i = list->count; i-- > 0;) {
        struct lasting_change *change = &list->items[i];
        if (part->since >= change->since - SAME_START &&
            part->since <= larger(change->since + SAME_START, change->detected) &&
            !same_part(change, part))
            return change;
    }
    return NULL;
}

/* A pattern that runs rarely shows a step of the whole file system only weeks later, and dates it
 * badly. This is the change with the largest such step since `earliest` that accounts for it. */
static struct lasting_change *cause_of(struct change_list *list, const struct change_part *part,
                                       double earliest)
{
    struct lasting_change *cause = NULL;
    double largest = 0.4; /* as a share of the pattern's step, to which its own luck adds */
    uint64_t operation = part->pattern.value[FEATURE_OPERATION] == OPERATION_READ;
    for (size_t i = 0; i < list->count && part->kind == PART_PATTERN; i++) {
        struct lasting_change *change = &list->items[i];
        const struct change_part *all =
            same_part(change, &(struct change_part){.kind = PART_OPERATION, .series = operation});
        if (all && all->since >= earliest && !(all->ended < part->since) &&
            log(all->ratio) / log(part->ratio) > largest && !same_part(change, part)) {
            largest = log(all->ratio) / log(part->ratio);
            cause = change;
        }
    }
    return cause;
}

/* Past the limit, a part that is wider than a pattern takes the place of the last pattern. */
static void add_part(struct lasting_change *change, const struct change_part *part)
{
    size_t at = change->part_count++;
    for (size_t i = MAX_CHANGE_PARTS;
         at >= MAX_CHANGE_PARTS && part->kind != PART_PATTERN && i-- > 0;)
        if (change->parts[i].kind == PART_PATTERN)
            at = i;
    if (at < MAX_CHANGE_PARTS)
        change->parts[at] = *part;
}

scast_status changes_add(struct change_list *list, const struct change_part *part, double earliest,
                         double now, scast_error *err)
{
    struct change_part *undone = undone_by(list, part);
    bool is_recovery = undone != NULL;
    end_earlier(list, part);
    if (undone)
        undone->is_undone = true;
    if (undone && part->since - undone->since < LONG_CHANGE)
        return SCAST_OK;
    struct lasting_change *change = cause_of(list, part, earliest);
    if (change) {
        add_part(change, part);
        return SCAST_OK;
    }
    change = begun_with(list, part);
    if (!change) {
        if (list->count == MAX_LASTING_CHANGES)
            memmove(list->items, list->items + 1, --list->count * sizeof *list->items);
        TRY_MEMORY(
            array_reserve(&list->items, &list->capacity, list->count + 1, sizeof *list->items),
            err);
        change = &list->items[list->count++];
        *change =
            (struct lasting_change){.detected = now, .since = part->since, .is_recovery = true};
        list->total++;
    }
    change->is_recovery &= is_recovery;
    add_part(change, part);
    return SCAST_OK;
}

static void part_codec(struct codec *codec, struct change_part *part, const struct schema *schema)
{
    uint64_t user = (uint64_t)part->user;
    part->kind = (enum part_kind)codec_enum(codec, part->kind, PART_TARGET);
    codec_u64(codec, &part->series);
    codec_double(codec, &part->ratio);
    codec_double(codec, &part->since);
    codec_double_or_nan(codec, &part->ended);
    codec_bool(codec, &part->is_undone);
    codec_text(codec, part->application, sizeof part->application);
    codec_u64(codec, &user);
    part->user = (int64_t)user;
    pattern_codec(codec, schema, &part->pattern);
    codec_u32(codec, &part->count);
    codec_require(codec, part->ratio > 0);
}

void changes_codec(struct codec *codec, struct change_list *list, const struct schema *schema)
{
    size_t count = list->count;
    codec_size(codec, &count, MAX_LASTING_CHANGES);
    codec_u64(codec, &list->total);
    if (!array_reserve(&list->items, &list->capacity, count, sizeof *list->items)) {
        codec->status = SCAST_ENOMEM;
        return;
    }
    list->count = count;
    for (size_t i = 0; i < count; i++) {
        struct lasting_change *change = &list->items[i];
        if (codec_reading(codec))
            memset(change, 0, sizeof *change);
        codec_double(codec, &change->detected);
        codec_double(codec, &change->since);
        codec_bool(codec, &change->is_recovery);
        codec_size(codec, &change->part_count, UINT32_MAX);
        for (size_t p = 0; p < parts_kept(change); p++)
            part_codec(codec, &change->parts[p], schema);
    }
}
