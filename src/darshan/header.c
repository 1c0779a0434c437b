/* The header, which locates the regions, and the job's own region. */
#include <math.h>

#include "base/memory.h"
#include "darshan/reading.h"

enum { MAGIC = 6567223, LARGEST_HEADER = 1328, METADATA_SIZE = 1024, FORMAT_COUNT = 4 };

/* Each module's slot in formats 3.00, 3.10, 3.2x and 3.41; 0 where it has none. */
static const struct {
    const char *name, *key;
    uint32_t newest;
    uint8_t slots[FORMAT_COUNT];
} MODULES[MODULE_COUNT] = {
    [MODULE_POSIX] = {"POSIX", "posix", 4, {1, 1, 1, 1}},
    [MODULE_MPIIO] = {"MPI-IO", "mpiio", 3, {2, 2, 2, 2}},
    [MODULE_STDIO] = {"STDIO", "stdio", 2, {0, 7, 8, 9}},
    [MODULE_H5F] = {"H5F", "h5f", 3, {3, 3, 3, 3}},
    [MODULE_H5D] = {"H5D", "h5d", 2, {0, 0, 4, 4}},
    [MODULE_PNETCDF_FILE] = {"PNETCDF_FILE", "pnetcdf_file", 0, {4, 4, 5, 5}},
    [MODULE_PNETCDF_VAR] = {"PNETCDF_VAR", "pnetcdf_var", 0, {0, 0, 0, 6}},
    [MODULE_BGQ] = {"BG/Q", "bgq", 0, {5, 5, 6, 7}},
    [MODULE_LUSTRE] = {"LUSTRE", "lustre", 2, {0, 6, 7, 8}},
    [MODULE_DXT_POSIX] = {"DXT_POSIX", "dxt_posix", 2, {0, 8, 9, 10}},
    [MODULE_DXT_MPIIO] = {"DXT_MPIIO", "dxt_mpiio", 3, {0, 9, 10, 11}},
    [MODULE_MDHIM] = {"MDHIM", "mdhim", 0, {0, 10, 11, 12}},
    [MODULE_APXC] = {"APXC", "apxc", 0, {0, 0, 12, 13}},
    [MODULE_APMPI] = {"APMPI", "apmpi", 1, {0, 0, 13, 14}},
    [MODULE_HEATMAP] = {"HEATMAP", "heatmap", 1, {0, 0, 14, 15}},
    [MODULE_DFS] = {"DFS", "dfs", 0, {0, 0, 0, 16}},
    [MODULE_DAOS] = {"DAOS", "daos", 0, {0, 0, 0, 17}},
};

static const struct format {
    const char *versions;
    size_t header_size, slot_count, names_at, slots_at, versions_at;
    bool is_wide; /* it has 64 partial flags, and times in nanoseconds */
} FORMATS[FORMAT_COUNT] = {
    {"3.00", 360, 16, 24, 40, 296, false},
    {"3.10", 360, 16, 24, 40, 296, false},
    {"3.20 3.21", 360, 16, 24, 40, 296, false},
    {"3.41", LARGEST_HEADER, 64, 32, 48, 1072, true},
};

const char *module_name(enum module module)
{
    return MODULES[module].name;
}

const char *module_key(enum module module)
{
    return MODULES[module].key;
}

uint32_t module_newest(enum module module)
{
    return MODULES[module].newest;
}

bool darshan_has_mark(const char *start, size_t size)
{
    return size >= 16 && (memcmp(start + 8, "75d\0\0\0\0\0", 8) == 0 ||
                          memcmp(start + 8, "\0\0\0\0\0d57", 8) == 0);
}

static scast_status identify(size_t *format, struct log_reading *r, const uint8_t *header,
                             size_t size, scast_error *err)
{
    const char *start = (const char *)header;
    memcpy(r->log->version, header, size_min(size, 8));
    struct phrase version = shown(r->log->version);
    if (size == 0)
        return FAIL(err, SCAST_EINPUT, "the file is empty");
    if (size >= 4 && (*start == '1' || *start == '2') && start[1] == '.' && is_digit(start[2]) &&
        memchr(start, '\0', size_min(size, 10)))
        return FAIL(err, SCAST_EINPUT,
                    "it is a log of format %s, and only those of Darshan 3.0 and later can be read",
                    version.text);
    if (size >= 3 && memcmp(start, "BZh", 3) == 0)
        return FAIL(
            err, SCAST_EINPUT,
            "it is packed with bzip2: a log from before Darshan 3.0, or one to unpack first");
    if (size < 16 && *start == '3')
        return FAIL(err, SCAST_EINPUT, "the log is cut short within its header");
    if (!darshan_has_mark(start, size))
        return FAIL(err, SCAST_EINPUT, "it is no Darshan log%s",
                    *start == '#' ? "; give the log itself, not darshan-parser's text" : "");
    r->region.swapped = region_u64(&r->region, header + 8) != MAGIC;
    for (*format = 0; *format < FORMAT_COUNT; ++*format)
        if (word_in(version.text, FORMATS[*format].versions) && !strchr(version.text, ' '))
            return size < FORMATS[*format].header_size
                       ? FAIL(err, SCAST_EINPUT, "the log is cut short within its header")
                       : SCAST_OK;
    return FAIL(err, SCAST_EVERSION,
                "its format version '%s' is unknown; this release reads 3.00 to 3.41",
                version.text);
}

static struct module_entry entry_at(const struct log_reading *r, const uint8_t *at)
{
    return (struct module_entry){region_u64(&r->region, at), region_u64(&r->region, at + 8)};
}

/* The header has no checksum. But the regions of a packed log fill the file, without gaps. */
static scast_status check_regions(uint64_t *job_end, const struct log_reading *r,
                                  const struct format *format, const uint8_t *header,
                                  scast_error *err)
{
    uint64_t size = r->source.size;
    uint64_t covered = 0;
    *job_end = size;
    for (size_t i = 0; i <= format->slot_count; i++) {
        struct module_entry entry = entry_at(r, header + format->names_at + 16 * i);
        if (entry.length == 0 && (i > 0 || entry.offset == 0))
            continue;
        if (entry.offset < format->header_size)
            return FAIL(err, SCAST_EINPUT, "the log is damaged: a region lies within its header");
        if (entry.offset > size || entry.length > size - entry.offset)
            return FAIL(err, SCAST_EINPUT,
                        "the log is cut short, or damaged: it has %llu bytes, and its header "
                        "points past them",
                        (unsigned long long)size);
        *job_end = entry.offset < *job_end ? entry.offset : *job_end;
        covered += entry.length;
    }
    if (r->region.compression != COMPRESSION_NONE && *job_end + covered != size)
        return FAIL(err, SCAST_EINPUT,
                    "the log is damaged: its header accounts for %llu bytes, and it has %llu",
                    (unsigned long long)(*job_end + covered), (unsigned long long)size);
    return SCAST_OK;
}

static void find_modules(struct log_reading *r, size_t format_number, const uint8_t *header)
{
    const struct format *format = &FORMATS[format_number];
    uint64_t partial =
        format->is_wide ? region_u64(&r->region, header + 24) : region_u32(&r->region, header + 20);
    r->names = entry_at(r, header + format->names_at);
    for (size_t module = 0; module < MODULE_COUNT; module++) {
        size_t slot = MODULES[module].slots[format_number];
        if (slot == 0)
            continue;
        struct module_entry *entry = &r->log->modules[module];
        *entry = entry_at(r, header + format->slots_at + 16 * slot);
        entry->version = region_u32(&r->region, header + format->versions_at + 4 * slot);
        entry->partial = partial >> slot & 1U;
    }
}

/* The command line, then a line "type<tab>path" for each mount. */
static void split_mounts(struct darshan_log *log)
{
    char *rest = log->command;
    text_make_printable(strsep(&rest, "\n"));
    for (char *path; log->mount_count < MAX_MOUNTS && (path = strsep(&rest, "\n"));) {
        char *type = strsep(&path, "\t");
        if (!path || *path != '/')
            continue;
        text_make_printable(type);
        text_make_printable(path);
        log->mounts[log->mount_count++] = (struct mount){type, path};
    }
}

static void take_job(struct log_reading *r, const uint8_t *job, size_t size, bool is_wide)
{
    struct darshan_log *log = r->log;
    struct region *region = &r->region;
    const uint8_t *after_times = job + (is_wide ? 40 : 24);
    int64_t procs = region_i64(region, after_times);
    double start = (double)region_i64(region, job + 8);
    double end = (double)region_i64(region, job + (is_wide ? 24 : 16));
    /* Whole seconds get one more, as in darshan-parser, so that no job takes no time. */
    double fraction =
        is_wide
            ? ((double)region_i64(region, job + 32) - (double)region_i64(region, job + 16)) / 1e9
            : 1;
    log->user = region_i64(region, job);
    log->job = region_i64(region, after_times + 8);
    log->procs = (uint32_t)procs;
    log->start = start;
    log->start_fraction = is_wide ? (double)region_i64(region, job + 16) / 1e9 : NAN;
    log->run_seconds = end > 0 && end - start + fraction >= 0 ? end - start + fraction : NAN;

    char metadata[METADATA_SIZE + 1] = "";
    memcpy(metadata, after_times + 16, METADATA_SIZE);
    const char *release = strstr(metadata, "lib_ver=");
    release = release ? release + strlen("lib_ver=") : "";
    log->runtime = shown(phrase_of("%.*s", (int)strcspn(release, "\n"), release).text);
    const uint8_t *text = after_times + 16 + METADATA_SIZE;
    memcpy(log->command, text, size - (size_t)(text - job));
    split_mounts(log);
    if (procs < 1)
        region_reject(region, "the job has no processes");
    if (procs > MAX_LOG_PROCS)
        region_fail(
            region, SCAST_ELIMIT,
            phrase_of("the job has more than the limit of %d processes", MAX_LOG_PROCS).text);
}

static scast_status read_job(struct log_reading *r, const struct format *format, uint64_t end,
                             scast_error *err)
{
    struct region *region = &r->region;
    region_open(region, "job", format->header_size, end - format->header_size);
    size_t size = JOB_TEXT_SIZE;
    const uint8_t *job = region_peek(region, &size);
    if (size == JOB_TEXT_SIZE && region->compression != COMPRESSION_NONE)
        region_fail(
            region, SCAST_ELIMIT,
            phrase_of("its job region expands past the limit of %d bytes", JOB_TEXT_SIZE).text);
    else if (!job || size < (size_t)(format->is_wide ? 56 : 40) + METADATA_SIZE)
        region_fail(region, SCAST_EINPUT, "the record is cut short");
    else
        take_job(r, job, size, format->is_wide);
    return region_close(region, err);
}

scast_status read_header_and_job(struct log_reading *r, scast_error *err)
{
    static const char *const compressions[] = {"zlib", "bzip2", "none"};
    uint8_t header[LARGEST_HEADER] = {0};
    size_t size = (size_t)(r->source.size < sizeof header ? r->source.size : sizeof header);
    size_t format;
    TRY(log_source_read_at(&r->source, header, size, 0, err));
    TRY(identify(&format, r, header, size, err));
    if (header[16] >= COUNT_OF(compressions))
        return FAIL(err, SCAST_EINPUT, "the log is damaged: its compression %u is unknown",
                    header[16]);
    r->region.compression = (enum compression)header[16];
    r->log->compression = compressions[header[16]];
    uint64_t job_end;
    TRY(check_regions(&job_end, r, &FORMATS[format], header, err));
    find_modules(r, format, header);
    return read_job(r, &FORMATS[format], job_end, err);
}
