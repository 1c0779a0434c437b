#include "options/outputs.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "output/html.h"
#include "store/container.h"

enum { START_BYTES = 4096 };

static bool is_imported_header(const char *line)
{
    return strstr(line, ",count_from,") != NULL;
}

static bool is_drawn_header(const char *line)
{
    const char *last = strrchr(line, ',');
    const char *comma = last ? memrchr(line, ',', (size_t)(last - line)) : NULL;
    return word_in(comma ? comma + 1 : line,
                   "ost_number,bandwidth ost_number,runtime io_nodes,bandwidth io_nodes,runtime");
}

/* The columns between these depend on the patterns. */
static bool is_applications_header(const char *line)
{
    return fnmatch("load,allocator,placement,trial,*,simulated_slowdown", line, 0) == 0;
}

/* A kind is known by one of the last three. They must go on matching what earlier releases wrote.
 */
static const struct known_kind {
    const char *name;
    enum container_tag tag;
    const char *opening;
    bool (*is_header)(const char *first_line);
} KINDS[] = {
    [OUTPUT_MODEL] = {"model of counts", .tag = TAG_ADVICE},
    [OUTPUT_FORECASTER] = {"forecaster", .tag = TAG_FORECAST},
    [OUTPUT_CHECKPOINT] = {"checkpoint", .tag = TAG_CHECKPOINT},
    [OUTPUT_PAGE] = {"page of stripecast's", .opening = HTML_OPENING},
    [OUTPUT_IMPORTED_RUNS] = {"table that import wrote", .is_header = is_imported_header},
    [OUTPUT_DRAWN_RUNS] = {"table of drawn runs", .is_header = is_drawn_header},
    [OUTPUT_APPLICATIONS] = {"list of simulated applications", .is_header = is_applications_header},
    [OUTPUT_HINTS] = {"hints file that tune wrote",
                      .opening = "# Written by stripecast forecast tune.\n"},
    [OUTPUT_METRICS] = {"file of stripecast's metrics", .opening = "# HELP stripecast_"},
    [OUTPUT_REQUESTS] = {"trace of the probe", .opening = "rank,bytes,start_s,end_s\n"},
};

static scast_status is_of_kind(bool *out, const char *path, const struct known_kind *kind,
                               scast_error *err)
{
    struct infile file;
    char start[START_BYTES + 1] = "";
    scast_status status = infile_open(&file, strcmp(path, "-") == 0 ? "./-" : path, SIZE_MAX, err);
    if (status == SCAST_OK)
        status = infile_read(&file, start, &(size_t){0}, START_BYTES, err);
    TRY(infile_close(&file, NULL, status));
    if (kind->is_header)
        start[strcspn(start, "\n")] = '\0';
    *out = kind->is_header ? kind->is_header(start)
           : kind->opening ? strncmp(start, kind->opening, strlen(kind->opening)) == 0
                           : container_is_at(path, kind->tag);
    return SCAST_OK;
}

scast_status output_check(const char *path, enum output_kind kind, const char *flag,
                          scast_error *err)
{
    TRY(file_check_replaceable(path, err));
    bool is_free = !file_has_content(path);
    scast_status status = is_free ? SCAST_OK : is_of_kind(&is_free, path, &KINDS[kind], err);
    if (status != SCAST_OK)
        error_prefix(err, "%s would overwrite %s: ", flag, shown(path).text);
    else if (!is_free)
        return FAIL(err, SCAST_EINPUT,
                    "%s would overwrite %s, which is no %s; choose another name, or remove it",
                    flag, shown(path).text, KINDS[kind].name);
    return status;
}
