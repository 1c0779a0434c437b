/* Rebuilds Darshan's records, in their newest versions, from the rows of darshan-parser's text. */
#pragma once

#include "darshan/log_reader.h"

enum { MAX_TEXT_RECORD_BYTES = 512 << 20, MAX_TEXT_COMPONENTS = 256 };

struct text_row {
    enum module module;
    int64_t rank;
    uint64_t id;
    const char *counter, *value;
};

struct text_records;

/* NULL if there is no memory. */
struct text_records *text_records_new(void);
void text_records_free(struct text_records *t);

/* A row of a counter that is not read is passed over, and one that comes again counts once. */
scast_status text_records_add(struct text_records *t, const struct text_row *row, scast_error *err);
scast_status text_records_name(struct text_records *t, uint64_t id, const char *name,
                               scast_error *err);

/* Whether a level's records lack rows for another reason than that those of zero were dropped. */
bool text_records_are_cut(const struct text_records *t, enum module level);

/* Makes the records the reader's open file. */
scast_status text_records_open(struct text_records *t, struct log_reader *r, scast_error *err);

/* A whole number with nothing after it. One past INT64_MAX keeps its bits, as an id needs. */
bool text_whole(int64_t *out, const char *word);

/* A number with a decimal point, whatever the locale. */
bool text_real(double *out, const char *word);
