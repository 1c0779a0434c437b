/* What only the collector does with the store. Writes lie between database_begin and database_end,
 * which reports their failures. */
#pragma once

#include "collector/database.h"
#include "collector/store.h"

struct store {
    struct database db;
    int lock; /* the file whose lock keeps a second collector out; or -1 */
    struct schema schema;
};

/* The name of the track record's checkpoint, whose mark is the number of its last job. */
#define TRACK_RECORD_CHECKPOINT "track record"

/* Gives the record the job's runs, and sets what was predicted for them. */
scast_status track_record_take_job(struct track_record *record, struct finished_job *job,
                                   scast_error *err);

/* Whether it has the job, or may have had it before it was pruned. */
bool store_knows_job(struct store *store, const struct finished_job *job);

/* Returns its number. */
int64_t store_add_job(struct store *store, const struct finished_job *job);

/* Saves the schema, after it has gained levels or features. */
void store_save_schema(struct store *store);

/* What the poll that the meter has just ended added. */
void store_add_span(struct store *store, const struct meter *meter, double end, double seconds);

/* A checkpoint is bytes under a name, with a mark that says how far they reach. */
void store_save(struct store *store, const char *name, double mark, const void *bytes, size_t size);

/* Sets up `codec` to read the bytes, which live in its arena; there are none if nothing was saved.
 * Returns the mark, or 0. */
double store_recall(struct codec *codec, struct store *store, const char *name);

/* The mark alone, or 0. */
double store_mark(struct store *store, const char *name);

/* Removes some of the jobs that ended `seconds` before the newest one, or before `now` if that is
 * earlier, and returns whether there are more. It spares those after number `last`. */
bool store_prune_jobs(struct store *store, double seconds, double now, int64_t last);

/* Keeps the spans that ended between the two times. */
void store_keep_spans(struct store *store, double first, double last);
