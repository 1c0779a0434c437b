/* The store's recent load. Each span is one compressed row. */
#include <stdlib.h>
#include <string.h>

#include "collector/packing.h"
#include "collector/store_writing.h"

enum { MAX_SPAN_ENTRIES = 1 << 26, MAX_NAME_BYTES = 1024 };

static void name_codec(struct codec *codec, const char **name)
{
    char text[MAX_NAME_BYTES];
    bool is_there = *name != NULL;
    text[0] = '\0';
    if (is_there)
        text_append(text, sizeof text, "%s", *name);
    codec_bool(codec, &is_there);
    if (is_there)
        codec_text(codec, text, sizeof text);
    if (is_there && codec_reading(codec))
        *name = arena_text(codec->arena, text);
}

static void span_codec(struct codec *codec, struct span *span)
{
    codec_size(codec, &span->count, MAX_SPAN_ENTRIES);
    codec_items(codec, &span->entries, span->count, sizeof *span->entries);
    for (size_t i = 0; i < span->count && codec_ok(codec); i++) {
        name_codec(codec, &span->entries[i].target);
        name_codec(codec, &span->entries[i].job_id);
        codec_u64(codec, &span->entries[i].bytes[0]);
        codec_u64(codec, &span->entries[i].bytes[1]);
    }
}

/* The targets' totals, and then the jobs, the busiest first. */
static int by_bytes(const void *left, const void *right)
{
    const struct metered_bytes *a = left;
    const struct metered_bytes *b = right;
    if (!a->job_id != !b->job_id)
        return a->job_id ? 1 : -1;
    double difference =
        (double)b->bytes[0] + (double)b->bytes[1] - (double)a->bytes[0] - (double)a->bytes[1];
    return (difference > 0) - (difference < 0);
}

static bool join_small_pairs(struct span *span)
{
    if (span->count <= MAX_SPAN_PAIRS)
        return true;
    qsort(span->entries, span->count, sizeof *span->entries, by_bytes);
    size_t kept = MAX_SPAN_PAIRS;
    while (kept < span->count && !span->entries[kept - MAX_SPAN_PAIRS].job_id)
        kept++;
    struct keyset jobs = {.key_size = sizeof(uint64_t)};
    bool has_room = true;
    for (size_t i = kept; i < span->count && has_room; i++) {
        struct metered_bytes pair = span->entries[i];
        uint64_t key = hash_bytes(pair.job_id, strlen(pair.job_id));
        size_t known = jobs.count;
        uint32_t number = 0;
        has_room = keyset_add(&jobs, &key, &number);
        struct metered_bytes *sum = &span->entries[kept + number];
        if (number == known)
            *sum = (struct metered_bytes){.job_id = pair.job_id};
        sum->bytes[0] += pair.bytes[0];
        sum->bytes[1] += pair.bytes[1];
    }
    span->count = kept + jobs.count;
    keyset_free(&jobs);
    return has_room;
}

static bool gather(struct span *span, const struct meter *meter)
{
    struct metered_bytes entry;
    for (size_t cursor = 0, capacity = 0; meter_next_bytes(&entry, meter, &cursor);) {
        if (!array_reserve(&span->entries, &capacity, span->count + 1, sizeof entry))
            return false;
        if (entry.bytes[0] || entry.bytes[1])
            span->entries[span->count++] = entry;
    }
    return join_small_pairs(span);
}

void store_add_span(struct store *store, const struct meter *meter, double end, double seconds)
{
    struct span span = {0};
    struct packer packer;
    packer_begin(&packer);
    if (!gather(&span, meter))
        packer.codec.status = SCAST_ENOMEM;
    span_codec(&packer.codec, &span);
    struct sql_value entries = packer_end(&packer, &store->db);
    database_do(&store->db, "INSERT INTO spans VALUES (?, ?, ?)",
                SQL_VALUES(SQL_REAL(end), SQL_REAL(seconds), entries));
    packer_free(&packer);
    free(span.entries);
}

void store_keep_spans(struct store *store, double first, double last)
{
    database_do(&store->db, "DELETE FROM spans WHERE ended < ?", SQL_VALUES(SQL_REAL(first)));
    database_do(&store->db, "DELETE FROM spans WHERE ended > ?", SQL_VALUES(SQL_REAL(last)));
}

static void read_span(struct span *span, struct database *db, struct arena *arena,
                      sqlite3_stmt *row)
{
    *span = (struct span){.end = column_real(row, 0), .seconds = column_real(row, 1)};
    struct codec codec = column_codec(db, arena, row, 2);
    codec_unpack(&codec);
    span_codec(&codec, span);
    database_encoded(db, &codec);
}

scast_status store_each_span(struct store *store, double since, span_visit *visit, void *context,
                             scast_error *err)
{
    struct database *db = &store->db;
    sqlite3_stmt *row = database_query(db, "SELECT * FROM spans WHERE ended >= ? ORDER BY ended",
                                       SQL_VALUES(SQL_REAL(since)));
    scast_status status = SCAST_OK;
    while (status == SCAST_OK && database_next(db, row)) {
        struct arena arena = {0};
        struct span span;
        read_span(&span, db, &arena, row);
        if (db->status == SCAST_OK)
            status = visit(context, &span, err);
        arena_free(&arena);
    }
    return database_end(db, status, err);
}
