/* One log being read. Private to the Darshan reader, whose steps are:
 *
 *   darshan_file.c       opens the file, and unpacks one that was gzipped
 *   darshan_header.c     the header and the job
 *   darshan_counters.c   POSIX, MPI-IO and STDIO, which make the files
 *   darshan_details.c    names, layouts, HDF5, hosts and the heat map
 *   darshan_trace.c      DXT
 *
 * A module's reader works on the open region, and leaves any failure there.
 */
#ifndef DARSHAN_READING_H
#define DARSHAN_READING_H

#include "darshan/darshan.h"
#include "darshan/region.h"

enum { RECORD_START = 16 }; /* an id and a rank */

struct log_reading {
    struct darshan_log *log;
    struct log_source source;
    struct region region;
    struct module_entry names;
    uint64_t heatmap_ids[LEVEL_COUNT]; /* 0 if no name tells */
    struct keyset hosts, ranks_with_host;
    uint32_t next_file;
    bool keeps_traces;
    char *spare; /* the rest of the last block in the arena */
    size_t spare_size, block_size;
    size_t odd_records; /* whose counters are impossible, or disagree */
};

/* The key of `components` in the log. It has no padding. */
struct component_link {
    struct component component;
    uint32_t previous;
    uint32_t is_mirror;
};

/* The caller closes the source even on failure. */
scast_status log_source_open(struct log_source *out, const char *path, scast_error *err);
void log_source_close(struct log_source *source);

bool darshan_has_mark(const char *start, size_t size);
scast_status read_header_and_job(struct log_reading *r, scast_error *err);

/* The newest version of a module's records that is known here; 0 for one that is never read. */
uint32_t module_newest(enum module module);

void read_counters(struct log_reading *r, enum module level);
void read_names(struct log_reading *r);
void read_lustre(struct log_reading *r, enum module module);
void read_hdf5_files(struct log_reading *r, enum module module);
void read_hdf5_datasets(struct log_reading *r, enum module module);
void read_apmpi(struct log_reading *r, enum module module);
void read_heatmap(struct log_reading *r, enum module module);
void read_trace(struct log_reading *r, enum module module);

/* NULL if no level has a record of it. */
struct log_file *find_file(struct log_reading *r, uint64_t id);

/* keyset_add within the limit on files. A failure is left in the region. */
bool remember(struct log_reading *r, struct keyset *set, const void *key, uint32_t *number);

/* array_reserve. A failure is left in the region. */
bool make_room(struct log_reading *r, void *items, size_t *capacity, size_t needed, size_t size);

void remember_host(struct log_reading *r, int64_t rank, const uint8_t *name, size_t size);

#endif
