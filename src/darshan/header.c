#include "darshan/header.h"

#include <math.h>

enum { DARSHAN_MAGIC_NR = 6567223, DARSHAN_JOB_METADATA_LEN = 1024, MAX_HEADER_SIZE = 1328 };

/* Byte offsets, under the names of the fields of darshan_header, darshan_log_map and darshan_job.
 * Those that depend on the format are in a struct log_format, with 0 for a field that it lacks. */
enum { MAGIC_NR = 8, COMP_TYPE = 16, MAP_LEN = 8, MAP_SIZE = 16, JOB_UID = 0 };

struct log_format {
    size_t header_size, max_mods, partial_flag, name_map, mod_map, mod_ver;
    size_t start_time_sec, start_time_nsec, end_time_sec, end_time_nsec, nprocs, jobid, metadata;
};

/* clang-format off */
static const struct log_format BEFORE_3_41 = {
    .header_size = 360, .max_mods = 16, .partial_flag = 20, .name_map = 24, .mod_map = 40, .mod_ver = 296,
    .start_time_sec = 8, .end_time_sec = 16, .nprocs = 24, .jobid = 32, .metadata = 40};
static const struct log_format SINCE_3_41 = {
    .header_size = MAX_HEADER_SIZE, .max_mods = 64, .partial_flag = 24, .name_map = 32, .mod_map = 48,
    .mod_ver = 1072, .start_time_sec = 8, .start_time_nsec = 16, .end_time_sec = 24, .end_time_nsec = 32,
    .nprocs = 40, .jobid = 48, .metadata = 56};
/* clang-format on */

static const char *const VERSIONS[LOG_FORMAT_COUNT] = {"3.00", "3.10", "3.20 3.21", "3.41"};

static const struct log_format *format_of(size_t number)
{
    return number + 1 < LOG_FORMAT_COUNT ? &BEFORE_3_41 : &SINCE_3_41;
}

bool darshan_has_mark(const char *start, size_t size)
{
    return size >= 16 && (memcmp(start + MAGIC_NR, "75d\0\0\0\0\0", 8) == 0 ||
                          memcmp(start + MAGIC_NR, "\0\0\0\0\0d57", 8) == 0);
}

static scast_status identify(size_t *format, struct log_reader *r, const uint8_t *header,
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
                    header[0] == 0xFF && header[1] == 0xFE
                        ? ", but text in UTF-16; convert it to UTF-8"
                        : "");
    r->region.swapped = region_u64(&r->region, header + MAGIC_NR) != DARSHAN_MAGIC_NR;
    for (*format = 0; *format < LOG_FORMAT_COUNT; ++*format)
        if (word_in(version.text, VERSIONS[*format]) && !strchr(version.text, ' '))
            return size < format_of(*format)->header_size
                       ? FAIL(err, SCAST_EINPUT, "the log is cut short within its header")
                       : SCAST_OK;
    return FAIL(err, SCAST_EVERSION,
                "its format version '%s' is unknown; this release reads 3.00 to 3.41",
                version.text);
}

static struct module_entry entry_at(const struct log_reader *r, const uint8_t *at)
{
    return (struct module_entry){.offset = region_u64(&r->region, at),
                                 .length = region_u64(&r->region, at + MAP_LEN)};
}

/* The header has no checksum. But the regions of a packed log fill the file, without gaps. */
static scast_status check_regions(uint64_t *job_end, const struct log_reader *r,
                                  const struct log_format *format, const uint8_t *header,
                                  scast_error *err)
{
    uint64_t size = r->region.file_size;
    uint64_t covered = 0;
    *job_end = size;
    for (size_t i = 0; i <= format->max_mods; i++) {
        struct module_entry entry = entry_at(r, header + format->name_map + MAP_SIZE * i);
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

void log_list_module(struct darshan_log *log, enum module module, const struct module_entry *entry)
{
    struct module_entry *of_job = &log->modules[module];
    of_job->version = of_job->length > 0 ? of_job->version : entry->version;
    of_job->length += entry->length;
    of_job->partial |= entry->partial;
}

static void find_modules(struct log_reader *r, size_t format_number, const uint8_t *header)
{
    const struct log_format *format = format_of(format_number);
    const uint8_t *flags = header + format->partial_flag; /* a bit for each slot */
    uint64_t partial =
        format->max_mods > 32 ? region_u64(&r->region, flags) : region_u32(&r->region, flags);
    r->names_have_lengths = format_number == 0;
    r->names = entry_at(r, header + format->name_map);
    for (size_t module = 0; module < MODULE_COUNT; module++) {
        size_t slot = DARSHAN_MODULES[module].slots[format_number];
        if (slot == 0)
            continue;
        struct module_entry *entry = &r->stored[module];
        *entry = entry_at(r, header + format->mod_map + MAP_SIZE * slot);
        entry->version = region_u32(&r->region, header + format->mod_ver + 4 * slot);
        entry->partial = partial >> slot & 1U;
        log_list_module(r->log, (enum module)module, entry);
    }
}

void log_split_mounts(struct darshan_log *log)
{
    char *rest = log->command;
    log->mount_count = 0;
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

static void take_job(struct log_reader *r, const uint8_t *job, size_t size,
                     const struct log_format *format)
{
    struct darshan_log *log = r->log;
    struct region *region = &r->region;
    int64_t procs = region_i64(region, job + format->nprocs);
    double end = (double)region_i64(region, job + format->end_time_sec);
    log->user = region_i64(region, job + JOB_UID);
    log->job = region_i64(region, job + format->jobid);
    log->procs = (uint32_t)procs;
    log->start = (double)region_i64(region, job + format->start_time_sec);
    log->start_fraction = NAN;
    double fraction = 1; /* as in darshan-parser, so that no job in whole seconds takes no time */
    if (format->start_time_nsec) {
        double start_nsec = (double)region_i64(region, job + format->start_time_nsec);
        log->start_fraction = start_nsec / 1e9;
        fraction = ((double)region_i64(region, job + format->end_time_nsec) - start_nsec) / 1e9;
    }
    double seconds = end - log->start + fraction;
    log->run_seconds = end > 0 && seconds >= 0 ? seconds : NAN;

    char metadata[DARSHAN_JOB_METADATA_LEN + 1] = "";
    memcpy(metadata, job + format->metadata, DARSHAN_JOB_METADATA_LEN);
    const char *release = strstr(metadata, "lib_ver=");
    release = release ? release + strlen("lib_ver=") : "";
    log->runtime = shown(phrase_of("%.*s", (int)strcspn(release, "\n"), release).text);
    const uint8_t *text = job + format->metadata + DARSHAN_JOB_METADATA_LEN;
    size_t length = size - (size_t)(text - job);
    memcpy(log->command, text, length);
    log->command[length] = '\0';
    log->is_forked = strstr(metadata, "fork_parent=") != NULL;
    log_split_mounts(log);
    if (procs < 1)
        region_reject(region, "the job has no processes");
    if (procs > MAX_LOG_PROCS)
        region_fail(region, SCAST_ELIMIT, "the job has more than the limit of %d processes",
                    MAX_LOG_PROCS);
}

static scast_status read_job(struct log_reader *r, const struct log_format *format, uint64_t end,
                             scast_error *err)
{
    struct region *region = &r->region;
    region_open(region, "job", format->header_size, end - format->header_size);
    size_t size = JOB_TEXT_SIZE;
    const uint8_t *job = region_peek(region, &size);
    if (size == JOB_TEXT_SIZE && region->compression != COMPRESSION_NONE)
        region_fail(region, SCAST_ELIMIT, "its job region expands past the limit of %d bytes",
                    JOB_TEXT_SIZE);
    else if (!job || size < format->metadata + DARSHAN_JOB_METADATA_LEN)
        region_fail(region, SCAST_EINPUT, "the record is cut short");
    else
        take_job(r, job, size, format);
    return region_close(region, err);
}

scast_status log_read_header(struct log_reader *r, scast_error *err)
{
    static const char *const compressions[] = {"zlib", "bzip2", "none"};
    uint8_t header[MAX_HEADER_SIZE] = {0};
    size_t size =
        (size_t)(r->region.file_size < sizeof header ? r->region.file_size : sizeof header);
    size_t format;
    TRY(region_read_file(&r->region, header, size, 0, err));
    TRY(identify(&format, r, header, size, err));
    if (header[COMP_TYPE] >= COUNT_OF(compressions))
        return FAIL(err, SCAST_EINPUT, "the log is damaged: its compression %u is unknown",
                    header[COMP_TYPE]);
    r->region.compression = (enum compression)header[COMP_TYPE];
    r->log->compression = compressions[header[COMP_TYPE]];
    uint64_t job_end;
    TRY(check_regions(&job_end, r, format_of(format), header, err));
    find_modules(r, format, header);
    return read_job(r, format_of(format), job_end, err);
}
