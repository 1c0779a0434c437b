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
            return !list->items[i].is_recovery && !is_known(last->ended) &&
                           fabs(log(last->ratio * part->ratio)) < fabs(log(last->ratio)) / 2
                       ? last
                       : NULL;
    }
    return NULL;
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

scast_status changes_add(struct change_list *list, const struct change_part *part, double now,
                         scast_error *err)
{
    struct change_part *undone = undone_by(list, part);
    bool is_recovery = undone != NULL;
    if (undone)
        undone->ended = part->since;
    if (undone && part->since - undone->since < LONG_CHANGE)
        return SCAST_OK;
    struct lasting_change *change = begun_with(list, part);
    if (!change) {
        if (list->count == MAX_CHANGES)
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
    if (change->part_count < MAX_CHANGE_PARTS)
        change->parts[change->part_count] = *part;
    change->part_count++;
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
    codec_size(codec, &count, MAX_CHANGES);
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
