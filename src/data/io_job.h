/* A job as a forecast sees it when it starts: what it does, and how its I/O stack is set. */
#pragma once

#include "base/units.h"
#include "data/layout.h"
#include "data/pattern.h"

/* In the order of the columns of jobs.csv. Models store them by number. */
enum job_setting {
    JOB_NODES,
    JOB_PROCS,
    JOB_OPERATION,
    JOB_API,
    JOB_REQSIZE,
    JOB_STRIPE_COUNT, /* from here on, the seven that can be tuned */
    JOB_STRIPE_SIZE,
    JOB_CB_NODES,
    JOB_CB_BUFFER_SIZE,
    JOB_ALIGN_THRESHOLD,
    JOB_ALIGN_BOUNDARY,
    JOB_CHUNK_SIZE,
    JOB_SETTINGS,
    FIRST_TUNABLE = JOB_STRIPE_COUNT
};

/* The levels of a pattern's api, with one for all the rest. */
enum job_api { JOB_POSIX, JOB_MPIIO, JOB_HDF5, JOB_OTHER_API };

/* The operation of a job whose reads and writes are counted together. */
#define JOB_READS_AND_WRITES 0.5

enum { MAX_JOB_TARGETS = 4096 };

struct io_job {
    double setting[JOB_SETTINGS]; /* NAN where it is not set, or not known */
    size_t target_count;          /* 0 if they are not known */
    const uint32_t *targets;      /* each once, and at most MAX_COUNT */
    char application[NAME_SIZE];  /* "" if it is not known */
};

/* A write, of which nothing else is known. */
struct io_job io_job_blank(void);

const char *job_setting_name(enum job_setting setting);
enum quantity job_setting_quantity(enum job_setting setting);

/* JOB_SETTINGS if there is none of that name. */
enum job_setting job_setting_named(const char *name);

/* For people, "512 KiB", and for tables, "524288". */
struct phrase job_setting_shown(enum job_setting setting, double value);
struct phrase job_setting_cell(enum job_setting setting, double value);

/* 0 leaves the setting unset, and a stripe count of -1 stands for all targets. */
scast_status io_job_set_number(struct io_job *job, enum job_setting setting, double value,
                               scast_error *err);

/* A word, or a number as typed in a flag. */
scast_status io_job_set(struct io_job *job, enum job_setting setting, const char *text,
                        scast_error *err);

/* Adds a target to `room`, which has MAX_JOB_TARGETS places and becomes the job's list. */
scast_status io_job_add_target(struct io_job *job, uint32_t *room, double target, scast_error *err);

/* Sets the targets from a list such as "2+0+3", with `room` as above. */
scast_status io_job_set_targets(struct io_job *job, uint32_t *room, const char *text,
                                scast_error *err);

/* A name that is too long is cut. */
void io_job_set_application(struct io_job *job, const char *name);

/* Derives the stripe count from the targets, or from -1; it may stay unknown. `all_targets` is 0 if
 * not known. */
scast_status io_job_finish(struct io_job *job, size_t all_targets, scast_error *err);
