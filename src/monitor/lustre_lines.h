/* The lines of job_stats and stats that one Lustre server printed. */
#pragma once

#include "monitor/dump_reader.h"

/* Starts as {0} but for the name. */
struct lustre_server {
    char name[JOB_ID_SIZE]; /* "" if the dump names none */
    enum { IN_NOTHING, IN_OTHER_PARAMETER, IN_JOB_STATS, IN_STATS } section;
    char target[NAME_SIZE]; /* "" if the dump names none */
    bool has_begun;         /* the section has more than its heading */
    bool is_damaged;        /* an entry of the section was left out */
    size_t unnamed[2];      /* sections without a target: of totals, and of jobs */

    bool has_entry;
    struct sample entry;
    char job_id[JOB_ID_SIZE];
    size_t counters, former_counters; /* lines of this entry, and of the one before */
    bool has_later_counter;           /* one that is printed after the bytes */
    char wrapped[512];                /* the start of a line that a terminal has broken */
};

/* Begins the section of a file such as /proc/fs/lustre/obdfilter/fs-OST0000/job_stats, if the path
 * is of that kind. */
scast_status lustre_take_path(struct dump_reader *reader, struct lustre_server *server,
                              const char *path, scast_error *err);

scast_status lustre_take_line(struct dump_reader *reader, struct lustre_server *server,
                              const char *text, bool is_whole, scast_error *err);

scast_status lustre_finish(struct dump_reader *reader, struct lustre_server *server,
                           scast_error *err);
