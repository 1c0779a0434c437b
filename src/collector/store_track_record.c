/* The track record, from its checkpoint and the jobs that were stored after that. */
#include "collector/store_writing.h"

struct catching_up {
    struct track_record *record;
    int64_t last;
};

scast_status track_record_take_job(struct track_record *record, struct finished_job *job,
                                   scast_error *err)
{
    for (struct job_run *r = job->runs; r < job->runs + job->run_count; r++)
        TRY(track_record_take(&r->predicted, record, &r->run, r->seconds,
                              &(struct expectation){r->by_model, r->advised_count}, err));
    return SCAST_OK;
}

static scast_status catch_up(void *context, int64_t number, const struct finished_job *job,
                             scast_error *err)
{
    struct catching_up *c = context;
    struct finished_job copy = *job;
    c->last = number;
    return track_record_take_job(c->record, &copy, err);
}

scast_status store_track_record(struct track_record **out, int64_t *last, struct store *store,
                                const struct notes *notes, scast_error *err)
{
    struct arena arena = {0};
    struct codec saved = {.arena = &arena};
    struct catching_up c = {.last = (int64_t)store_recall(&saved, store, TRACK_RECORD_CHECKPOINT)};
    scast_status status = database_end(&store->db, SCAST_OK, err);
    if (status == SCAST_OK && saved.input_left > 0) {
        status = track_record_unpack(&c.record, saved.input, saved.input_left, err);
        if (status == SCAST_EINPUT) {
            note(notes, NOTE_WARNING,
                 "the saved levels are damaged, so they are learned again from the stored jobs");
            track_record_free(c.record);
            c.record = NULL;
            if (store->lock >= 0)
                store_save(store, TRACK_RECORD_CHECKPOINT, 0, NULL, 0);
            status = database_end(&store->db, SCAST_OK, err);
        }
    }
    arena_free(&arena);
    if (status == SCAST_OK && !c.record) {
        c.last = 0;
        status = track_record_new(&c.record, &store->schema, err);
    }
    if (status == SCAST_OK) {
        c.record->schema = store->schema;
        status = store_each_job(store, (struct job_filter){.after = c.last}, catch_up, &c, err);
    }
    *out = c.record;
    *last = c.last;
    return status;
}
