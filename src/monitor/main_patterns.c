#include "monitor/main_patterns.h"

#include <string.h>

static const double SHOWN_APART = 4 * 3600;

/* A pattern that has stopped gives way to others in about this time. */
static const double IDLE_LIFETIME = 14 * DAY_SECONDS;

/* Else equally busy patterns would take each other's places, and none would gather runs. */
static const double LEAD_TO_ENTER = 1.5;

static double standing(const struct main_pattern *item, double time)
{
    return item->runs * exp(-larger(time - item->last.time, 0) / IDLE_LIFETIME);
}

static struct main_pattern *place_of(struct main_patterns *list, const struct pattern_level *level,
                                     double time)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].key == level->key)
            return &list->items[i];
    if (level->runs < 2)
        return NULL;
    struct main_pattern *place = list->items;
    if (list->count < MAIN_PATTERNS) {
        place += list->count++;
    } else {
        for (size_t i = 1; i < list->count; i++)
            if (standing(&list->items[i], time) < standing(place, time))
                place = &list->items[i];
        if (level->runs <= LEAD_TO_ENTER * standing(place, time))
            return NULL;
    }
    place->key = level->key;
    place->shown_count = 0;
    return place;
}

void main_patterns_add(struct main_patterns *list, const struct pattern_level *level,
                       const struct finished_run *run, struct bandwidth_range predicted)
{
    struct main_pattern *item = place_of(list, level, run->time);
    if (!item)
        return;
    item->runs = level->runs;
    item->last = *run;
    item->last.time = level->last_time;
    item->last.targets = NULL;
    item->last.target_count = 0;
    if (item->shown_count > 0 && run->time < item->shown[item->shown_count - 1].time + SHOWN_APART)
        return;
    if (item->shown_count == SHOWN_RUNS)
        memmove(item->shown, item->shown + 1, --item->shown_count * sizeof *item->shown);
    item->shown[item->shown_count++] = (struct shown_run){run->time, run->mib_s, predicted};
}

void main_patterns_codec(struct codec *codec, struct main_patterns *list,
                         const struct schema *schema)
{
    codec_size(codec, &list->count, MAIN_PATTERNS);
    for (struct main_pattern *item = list->items; item < list->items + list->count; item++) {
        uint64_t user = (uint64_t)item->last.user;
        codec_u64(codec, &item->key);
        codec_u32(codec, &item->runs);
        codec_double(codec, &item->last.time);
        codec_text(codec, item->last.application, sizeof item->last.application);
        codec_u64(codec, &user);
        item->last.user = (int64_t)user;
        pattern_codec(codec, schema, &item->last.pattern);
        codec_u32(codec, &item->last.striping.count);
        codec_size(codec, &item->shown_count, SHOWN_RUNS);
        for (struct shown_run *run = item->shown; run < item->shown + item->shown_count; run++) {
            codec_double(codec, &run->time);
            codec_double(codec, &run->mib_s);
            codec_double_or_nan(codec, &run->predicted.mib_s);
            codec_double_or_nan(codec, &run->predicted.low);
            codec_double_or_nan(codec, &run->predicted.high);
        }
    }
}
