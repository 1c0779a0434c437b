/* Reads what a monitoring source printed, in whichever form. docs/monitor-sources.md has them. */
#pragma once

#include "monitor/sample.h"

enum dump_form {
    DUMP_LUSTRE,
    DUMP_PROMETHEUS_TEXT,
    DUMP_PROMETHEUS_ANSWER,
    DUMP_CEPH_PERF,
    DUMP_LDMS_MESSAGES,
    DUMP_LDMS_STORE,
    DUMP_BEEGFS,
};

/* The first of `path`, `bytes` and `fd` that is set. */
struct dump_source {
    const char *path; /* "-" is standard input */
    const char *bytes;
    size_t size;
    int fd;            /* read to its end, and left open */
    bool is_cut_short; /* its command was stopped, so what is missing may still exist */
};

struct dump_request {
    sample_taker *take;
    void *context;
    /* No differences will be taken. So of each series in an answer of Prometheus only the last
     * sample is given, and so is an exporter's last value that may have lost digits. */
    bool only_shows;
    bool needs_names; /* refuse several targets that cannot be told apart */
    /* Up to which position a stream of calls was read before. If set, a last line without its end
     * is left for the next time. */
    uint64_t (*position_of)(void *context, const char *origin);
};

struct dump_facts {
    enum dump_form form;
    size_t samples;
    size_t damaged_lines, first_damaged_line; /* cut off or garbled, and left out */
    bool may_be_cut;                          /* an exporter's last line has no end */
};

/* The caller names the source in the error. Samples before a failure have been given. */
scast_status dump_read(struct dump_facts *facts, const struct dump_source *source,
                       const struct dump_request *request, scast_error *err);

/* Such as "lustre". */
const char *dump_form_name(enum dump_form form);
