#include "monitor/dump_entries.h"

#include <stdlib.h>

#include "base/memory.h"

static scast_status take_sample(void *context, const struct sample *sample, scast_error *err)
{
    struct dump_entries *dump = context;
    /* An exporter's list may be empty only because it was not asked for jobs. */
    dump->lists_jobs |=
        sample->job_id || (sample->kind == SAMPLE_LIST_END && dump->facts.form == DUMP_LUSTRE);
    if (sample->kind == SAMPLE_STATE || sample->kind == SAMPLE_LIST_END)
        return SCAST_OK;
    if (dump->entries.count + dump->totals.count == MAX_DUMP_ENTRIES)
        return FAIL(err, SCAST_ELIMIT, "it has more than the limit of %d entries",
                    MAX_DUMP_ENTRIES);
    struct dump_entry_list *list = sample->job_id ? &dump->entries : &dump->totals;
    struct dump_entry entry = {.bytes = {sample->bytes[0], sample->bytes[1]},
                               .layer = sample->layer};
    TRY_MEMORY(text_set_add(&dump->texts, sample->target, &entry.target) &&
                   text_set_add(&dump->texts, sample->job_id, &entry.job_id) &&
                   array_reserve(&list->items, &list->capacity, list->count + 1, sizeof entry),
               err);
    list->items[list->count++] = entry;
    return SCAST_OK;
}

static scast_status drop_repeated_layers(struct dump_entries *dump, scast_error *err)
{
    struct dump_entry_list *list = &dump->entries;
    bool *has_posix = calloc(text_set_size(&dump->texts), sizeof *has_posix);
    TRY_MEMORY(has_posix, err);
    for (size_t i = 0; i < list->count; i++)
        has_posix[list->items[i].job_id] |= list->items[i].layer == LAYER_POSIX;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].layer != LAYER_MPIIO || !has_posix[list->items[i].job_id])
            list->items[kept++] = list->items[i];
    list->count = kept;
    free(has_posix);
    return SCAST_OK;
}

scast_status dump_entries_read(struct dump_entries *out, const char *path, scast_error *err)
{
    *out = (struct dump_entries){0};
    struct dump_request request = {.take = take_sample, .context = out, .only_shows = true};
    TRY(dump_read(&out->facts, &(struct dump_source){.path = path}, &request, err));
    if (!out->lists_jobs) {
        out->entries = out->totals;
        out->totals = (struct dump_entry_list){0};
    }
    return drop_repeated_layers(out, err);
}

void dump_entries_free(struct dump_entries *dump)
{
    text_set_free(&dump->texts);
    free(dump->entries.items);
    free(dump->totals.items);
}
