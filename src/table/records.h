/* A table whose columns have fixed names, read row by row. */
#pragma once

#include "base/notes.h"
#include "table/sheet.h"
#include "table/sources.h"

enum { MAX_RECORD_FIELDS = 20 };

struct record_field {
    const char *name;
    const char *spellings; /* other names, folded, with blanks between; or NULL */
    enum quantity quantity;
    bool is_required;
};

struct records {
    /* Set by the caller. The rest starts as 0. */
    const struct record_field *fields;
    size_t field_count;
    struct table_options options; /* for `encoding`, `decimal` and `max_rows` */
    const struct notes *notes;

    struct sheet sheet;
    int column[MAX_RECORD_FIELDS]; /* -1 if there is none */
    double factor[MAX_RECORD_FIELDS];
};

/* Called for each row. A failure gains the line. */
typedef scast_status record_taker(void *context, const struct records *records, scast_error *err);

/* A failure names the file. */
scast_status records_read(struct records *records, const char *path, record_taker *take,
                          void *context, scast_error *err);

/* "" without such a column. */
const char *record_text(const struct records *records, size_t field);

/* In bytes or seconds. A cell without a value gives NAN, unless it `must_have` one. */
scast_status record_number(double *out, const struct records *records, size_t field, bool must_have,
                           scast_error *err);

/* Adds the field's column to a failure. */
scast_status record_blame(const struct records *records, size_t field, scast_status status,
                          scast_error *err);
