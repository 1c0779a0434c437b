/* What the readers of the forms of a dump share. */
#pragma once

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "monitor/dump.h"
#include "monitor/job_name.h"

/* The limit holds for a line, and for one series of Prometheus's answer. */
enum { MAX_DUMP_LINE = 4 << 20, DUMP_CHUNK = 256 << 10 };

struct dump_reader {
    const struct dump_source *source;
    const struct dump_request *request;
    struct dump_facts *facts;
    struct infile file;      /* not for a dump in memory, of which it only counts the bytes */
    char *buffer, *at, *end; /* the bytes from `at` to `end` are unread, and a NUL follows them */
    size_t line;
};

struct dump_line {
    char *text;    /* without the line's end; NULL at the end of the dump */
    bool is_whole; /* it had an end */
};

/* Makes `size` bytes, at most MAX_DUMP_LINE, ready at `at`, or all that are left. */
scast_status dump_fill(struct dump_reader *reader, size_t size, scast_error *err);

/* The text may be changed, and lasts until more is read. */
scast_status dump_next_line(struct dump_line *out, struct dump_reader *reader, scast_error *err);

uint64_t dump_position(const struct dump_reader *reader);

/* Moves on to a later position if the dump is a file that is as long. */
void dump_skip_to(struct dump_reader *reader, uint64_t position);

scast_status dump_give(struct dump_reader *reader, const struct sample *sample, scast_error *err);
void dump_note_damage(struct dump_reader *reader);

/* The end of the digits at `text`, or NULL if there are none or they exceed 64 bits. */
const char *scan_count(uint64_t *out, const char *text);

/* A count that may be written as 5.0 or 5e+06. False if it is negative, too large or no number. */
bool scan_amount(uint64_t *out, const char *text);

/* NAN if `text` does not begin with a number. */
double scan_real(const char *text);

/* Copies a name as printable text, in which other bytes become \xHH. With `has_escapes`, those of
 * the name are decoded first. False if it does not fit. */
bool copy_name(char out[JOB_ID_SIZE], const char *text, size_t length, bool has_escapes);

/* Whether it is a name such as fs-OST000a or fs-MDT0000. Only an OST has an index. */
bool is_lustre_target(uint32_t *index, const char *name);

static inline const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* What follows the prefix, or NULL. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return *text == *prefix && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* For each form: whether a line can only be of that form, and the reader of the whole dump. */
bool shows_lustre(const char *line);
bool shows_prometheus_text(const char *line);
bool shows_prometheus_answer(const char *line);
bool shows_ceph_perf(const char *line);
bool shows_ldms_messages(const char *line);
bool shows_ldms_store(const char *line);
bool shows_beegfs(const char *line);
scast_status read_lustre(struct dump_reader *reader, scast_error *err);
scast_status read_prometheus_text(struct dump_reader *reader, scast_error *err);
scast_status read_prometheus_answer(struct dump_reader *reader, scast_error *err);
scast_status read_ceph_perf(struct dump_reader *reader, scast_error *err);
scast_status read_ldms_messages(struct dump_reader *reader, scast_error *err);
scast_status read_ldms_store(struct dump_reader *reader, scast_error *err);
scast_status read_beegfs(struct dump_reader *reader, scast_error *err);
