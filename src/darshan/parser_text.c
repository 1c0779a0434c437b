#include "darshan/parser_text.h"

#include <math.h>
#include <stdlib.h>

#include "darshan/header.h"
#include "darshan/text_records.h"

/* A file that shows no line of darshan-parser's within this many bytes is something else. */
enum { MAX_PREAMBLE_BYTES = 1 << 20 };

static const char BLANKS[] = " \t";

enum job_fact { USER, JOB, START, END, PROCS, RUN_TIME, FACT_COUNT };

struct text_reader {
    struct log_reader *r;
    struct text_records *records;
    struct keyset named;
    double facts[FACT_COUNT]; /* NAN until their line comes */
    char command[JOB_TEXT_SIZE], mounts[JOB_TEXT_SIZE];
    struct module_entry modules[MODULE_COUNT]; /* as the comments list them */
    bool has_rows[MODULE_COUNT];
    bool is_recognized, has_totals, has_traces;
    int64_t last_rank;
    char line[MAX_TAKE_BYTES + 1];
};

/* Cuts the next word off the text. It is "" at the end. */
static char *next_word(char **text)
{
    char *word = *text + strspn(*text, BLANKS);
    char *end = word + strcspn(word, BLANKS);
    *text = end + (*end != '\0');
    *end = '\0';
    return word;
}

/* What follows `prefix` and any blanks, or NULL. */
static char *after(char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length + strspn(text + length, BLANKS)
                                              : NULL;
}

static size_t without_blanks(const char *text, size_t length)
{
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        length--;
    return length;
}

/* Cuts the last word off the text. */
static char *last_word(char *text)
{
    size_t start = without_blanks(text, strlen(text));
    text[start] = '\0';
    while (start > 0 && !strchr(BLANKS, text[start - 1]))
        start--;
    if (start == 0)
        return text + strlen(text);
    text[without_blanks(text, start)] = '\0';
    return text + start;
}

/* MODULE_COUNT for another word. Two modules had other names before Darshan 3.2 and 3.4.1. */
static enum module module_named(const char *name)
{
    enum module module = 0;
    while (module < MODULE_COUNT && strcmp(name, module_name(module)) != 0)
        module++;
    return module < MODULE_COUNT          ? module
           : strcmp(name, "HDF5") == 0    ? MODULE_H5F
           : strcmp(name, "PNETCDF") == 0 ? MODULE_PNETCDF_FILE
                                          : MODULE_COUNT;
}

static void add_mount(struct text_reader *t, const char *path, const char *type)
{
    struct phrase entry = phrase_of("\n%s\t%s\n", type, path);
    size_t used = strlen(t->mounts);
    size_t length = strlen(type) + strlen(path) + 3;
    if (*path == '/' && *type && length < sizeof entry.text && used + length < sizeof t->mounts &&
        !strstr(t->mounts, entry.text))
        text_append(t->mounts, sizeof t->mounts, "%s", entry.text + (used > 0));
}

/* The last columns are the name, its mount point and that one's type. The first two may have
 * blanks, but the mount point begins the name. Returns whether all three are there. */
static bool split_name(struct text_reader *t, char *name)
{
    char *type = last_word(name);
    for (size_t at = strlen(name); at > 1; at--) {
        char *mount = name + at - 1;
        if (!strchr(BLANKS, mount[-1]) ||
            !(strcmp(mount, "UNKNOWN") == 0 ||
              (*mount == '/' && strncmp(name, mount, strlen(mount)) == 0)))
            continue;
        add_mount(t, mount, type);
        name[mount[-1] == '\t' ? at - 2 : without_blanks(name, at - 1)] = '\0';
        return true;
    }
    return false;
}

static scast_status take_name(struct text_reader *t, uint64_t id, char *columns, scast_error *err)
{
    size_t known = t->named.count;
    uint32_t number;
    TRY_MEMORY(keyset_add(&t->named, &id, &number), err);
    if (number < known)
        return SCAST_OK;
    bool has_tabs = strchr(columns, '\t') != NULL;
    char *name = columns + strspn(columns, BLANKS);
    /* A line that was wrapped or cut, or whose blanks were changed, may name another path. */
    if (!split_name(t, name) || (!has_tabs && strchr(name, ' ')))
        TRY_MEMORY(keyset_add(&t->r->doubtful_names, &id, &number), err);
    return strcmp(name, "(null)") == 0 ? SCAST_OK : text_records_name(t->records, id, name, err);
}

static scast_status take_row(struct text_reader *t, char *text, scast_error *err)
{
    const char *first = next_word(&text);
    struct text_row row = {.module = module_named(first)};
    int64_t id;
    t->has_totals |= strncmp(first, "total_", strlen("total_")) == 0 && is_upper(first[6]);
    t->has_traces |= word_in(first, "X_POSIX X_MPIIO");
    if (row.module == MODULE_COUNT || !text_whole(&row.rank, next_word(&text)) ||
        !text_whole(&id, next_word(&text)) || id == 0 || row.rank < -1)
        return SCAST_OK;
    row.id = (uint64_t)id;
    row.counter = next_word(&text);
    row.value = next_word(&text);
    /* Without a column after it, a value may have lost its last digits. */
    if (!*row.value || (!*text && row.module != MODULE_APMPI && !region_has_more(&t->r->region)))
        return SCAST_OK;
    t->is_recognized = t->has_rows[row.module] = true;
    t->last_rank = row.rank > t->last_rank ? row.rank : t->last_rank;
    TRY(text_records_add(t->records, &row, err));
    bool needs_name = row.module < LEVEL_COUNT || row.module == MODULE_HEATMAP;
    return needs_name ? take_name(t, row.id, text, err) : SCAST_OK;
}

static scast_status take_fact(struct text_reader *t, enum job_fact fact, char *text,
                              scast_error *err)
{
    const char *word = next_word(&text);
    double value;
    if (!text_real(&value, word) || !(fabs(value) < 9e18))
        return FAIL(err, SCAST_EINPUT, "'%s' is not a number", shown(word).text);
    if (!isnan(t->facts[fact]) && t->facts[fact] != value)
        return FAIL(err, SCAST_EINPUT,
                    "the text of another log begins; give one text, or the folder with the logs");
    t->facts[fact] = value;
    t->is_recognized = true;
    return SCAST_OK;
}

/* "POSIX module: 63 bytes (compressed), ver=4", or that the module is incomplete. */
static void take_module_note(struct text_reader *t, char *text)
{
    bool is_partial = strstr(text, " module contains incomplete data") != NULL;
    char *start = is_partial ? strstr(text, "The ") : NULL;
    text = start ? start + strlen("The ") : text;
    enum module module = module_named(next_word(&text));
    char *size = after(text, "module:");
    const char *version = size ? strstr(size, "ver=") : NULL;
    if (module == MODULE_COUNT)
        return;
    t->modules[module].partial |= is_partial;
    if (version) {
        t->modules[module].version = (uint32_t)strtoul(version + strlen("ver="), NULL, 10);
        t->modules[module].length = strtoull(size, NULL, 10) > 0;
    }
}

static scast_status take_comment(struct text_reader *t, char *text, scast_error *err)
{
    static const char *const keys[FACT_COUNT] = {
        "uid:", "jobid:", "start_time:", "end_time:", "nprocs:", "run time:"};
    struct darshan_log *log = t->r->log;
    char *rest;
    for (enum job_fact fact = 0; fact < FACT_COUNT; fact++)
        if ((rest = after(text, keys[fact])))
            return take_fact(t, fact, rest, err);
    if ((rest = after(text, "darshan log version:"))) {
        t->is_recognized = true;
        if (text_copy(log->version, sizeof log->version, next_word(&rest)))
            text_make_printable(log->version);
        if (strncmp(log->version, "2.", 2) == 0 || strncmp(log->version, "1.", 2) == 0)
            return FAIL(err, SCAST_EINPUT,
                        "it is of format %s, and only logs of Darshan 3.0 and later can be read",
                        log->version);
    } else if ((rest = after(text, "exe:"))) {
        t->command[0] = '\0';
        text_append(t->command, sizeof t->command / 2, "%s", rest);
    } else if ((rest = after(text, "metadata: lib_ver ="))) {
        log->runtime = shown(next_word(&rest));
    } else if (after(text, "metadata: fork_parent =")) {
        log->is_forked = true;
    } else if ((rest = after(text, "mount entry:"))) {
        const char *type = last_word(rest);
        add_mount(t, rest, type);
    } else {
        take_module_note(t, text);
    }
    return SCAST_OK;
}

/* Undoes what mail and web pages do to a line: a byte order mark, no-break spaces, quoting. */
static char *unquoted(char *line)
{
    bool has_tabs = strchr(line, '\t') != NULL;
    for (char *at = line; !has_tabs && (at = strstr(at, "\xC2\xA0"));)
        at[0] = at[1] = ' ';
    line[strcspn(line, "\r\n")] = '\0';
    line += strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return line + strspn(line, "> \t");
}

static scast_status read_lines(struct text_reader *t, scast_error *err)
{
    struct region *region = &t->r->region;
    region->compression = COMPRESSION_NONE;
    region_open(region, "text", 0, region->file_size);
    for (size_t number = 1; region_has_more(region); number++) {
        size_t size = MAX_TAKE_BYTES;
        const uint8_t *start = region_peek(region, &size);
        const uint8_t *end = start ? memchr(start, '\n', size) : NULL;
        if (!start || (!t->is_recognized && region->expanded > MAX_PREAMBLE_BYTES))
            break;
        if (!end && size == MAX_TAKE_BYTES && t->is_recognized)
            return FAIL(err, SCAST_ELIMIT, "line %zu is longer than the limit of %d bytes", number,
                        MAX_TAKE_BYTES);
        size = end ? (size_t)(end - start) + 1 : size;
        memcpy(t->line, start, size);
        t->line[size] = '\0';
        region_take(region, size);
        char *line = unquoted(t->line);
        scast_status status = *line == '#' ? take_comment(t, line + strspn(line, "# \t"), err)
                                           : take_row(t, line, err);
        if (status != SCAST_OK) {
            error_prefix(err, "line %zu: ", number);
            return status;
        }
    }
    return region_close(region, err);
}

static scast_status check_enough(const struct text_reader *t, scast_error *err)
{
    const double *facts = t->facts;
    bool has_rows = false;
    bool lists_levels = false;
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        has_rows |= t->has_rows[level];
        lists_levels |= t->modules[level].length > 0;
    }
    if (!has_rows && (t->has_totals || t->has_traces))
        return FAIL(err, SCAST_EINPUT,
                    "the text has only %s, and no counters for each file; give the log itself, or "
                    "the output of darshan-parser --base --show-incomplete",
                    t->has_totals ? "totals" : "a trace");
    if (!t->is_recognized)
        return FAIL(err, SCAST_EINPUT, "it is no Darshan log, nor darshan-parser's text");
    if (!has_rows && (lists_levels || !t->r->log->runtime.text[0]))
        return FAIL(err, SCAST_EINPUT,
                    "the text has no counters of POSIX, MPI-IO or STDIO; give the log itself, or "
                    "the output of darshan-parser --base --show-incomplete");
    if (isnan(facts[PROCS]) || (isnan(facts[RUN_TIME]) && isnan(facts[START] + facts[END])))
        return FAIL(err, SCAST_EINPUT,
                    "the text lacks darshan-parser's header; add it, or at least the lines "
                    "'# nprocs: N' and '# run time: SECONDS'");
    if (facts[PROCS] > MAX_LOG_PROCS)
        return FAIL(err, SCAST_ELIMIT, "the job has more than the limit of %d processes",
                    MAX_LOG_PROCS);
    if (facts[PROCS] < 1 || (double)t->last_rank >= floor(facts[PROCS]))
        return FAIL(err, SCAST_EINPUT, "the text has a row of rank %lld, but nprocs is %.0f",
                    (long long)t->last_rank, facts[PROCS]);
    return SCAST_OK;
}

static double fact_or_zero(const struct text_reader *t, enum job_fact fact)
{
    return isnan(t->facts[fact]) ? 0 : t->facts[fact];
}

static void take_job(const struct text_reader *t)
{
    struct darshan_log *log = t->r->log;
    const double *facts = t->facts;
    double seconds = isnan(facts[RUN_TIME]) ? facts[END] - facts[START] + 1 : facts[RUN_TIME];
    log->compression = "text";
    log->user = (int64_t)fact_or_zero(t, USER);
    log->job = (int64_t)fact_or_zero(t, JOB);
    log->procs = (uint32_t)facts[PROCS];
    log->start = fact_or_zero(t, START);
    log->start_fraction = NAN;
    log->run_seconds = seconds >= 0 && !(facts[END] <= 0) ? seconds : NAN;
    log->command[0] = '\0';
    text_append(log->command, sizeof log->command, "%s%s", t->command, t->mounts);
    log_split_mounts(log);
}

/* Without --show-incomplete, darshan-parser stops at a partial module. People cut its text too. */
static void take_modules(struct text_reader *t)
{
    struct log_reader *r = t->r;
    for (enum module module = 0; module < MODULE_COUNT; module++) {
        struct module_entry entry = t->modules[module];
        bool is_cut =
            module < LEVEL_COUNT && !entry.partial &&
            (t->has_rows[module] ? text_records_are_cut(t->records, module) : entry.length > 0);
        r->log->is_excerpt |= is_cut;
        entry.partial |= is_cut;
        entry.length |= t->has_rows[module];
        entry.version = entry.version ? entry.version : r->stored[module].version;
        r->stored[module].partial = entry.partial;
        log_list_module(r->log, module, &entry);
    }
}

static scast_status read_text(struct text_reader *t, scast_error *err)
{
    TRY_MEMORY(t->records = text_records_new(), err);
    TRY(read_lines(t, err));
    TRY(check_enough(t, err));
    TRY(text_records_open(t->records, t->r, err));
    take_job(t);
    take_modules(t);
    return SCAST_OK;
}

scast_status log_read_text(struct log_reader *r, scast_error *err)
{
    struct text_reader *t = calloc(1, sizeof *t);
    TRY_MEMORY(t, err);
    t->r = r;
    t->named.key_size = sizeof(uint64_t);
    for (size_t fact = 0; fact < FACT_COUNT; fact++)
        t->facts[fact] = NAN;
    scast_status status = read_text(t, err);
    text_records_free(t->records);
    keyset_free(&t->named);
    free(t);
    return status;
}
