#include "cli/train_sources.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/walk.h"
#include "ior/scan.h"
#include "table/finished_table.h"
#include "table/tool_table.h"

static const char DATABASE[] = "monitor.db";
static const char EXPORTER[] = "stripecast-monitor";

enum { START_BYTES = 8192, PART_BYTES = 4 << 20 };

/* "" unless it is a regular file that can be read. */
static void read_start(char out[START_BYTES], const char *path)
{
    struct stat facts;
    int fd =
        stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = fd < 0 ? 0 : read(fd, out, START_BYTES - 1);
    out[size > 0 ? size : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

bool find_state(char out[PATH_MAX], const char *path)
{
    const char *name = file_base_name(path);
    char database[PATH_MAX] = "";
    *out = '\0';
    if (is_folder(path))
        text_append(out, PATH_MAX, "%s", path);
    else if (strcmp(name, DATABASE) == 0)
        text_append(out, PATH_MAX, "%.*s.", (int)(name - path), path);
    text_append(database, PATH_MAX, "%s/%s", out, DATABASE);
    return *out && access(database, F_OK) == 0;
}

static bool is_log(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, R_OK) == 0 &&
           darshan_may_be_at(path, NULL);
}

/* As `monitor export` writes it. The table's reader refuses what this does not see. */
static bool is_finished_table(char *start)
{
    if (strstr(start, "held_back") && text_has_word(start, PRODUCTION_SOURCE))
        return true; /* also below a title, or as a spreadsheet saved it */
    char *rows = strchr(start, '\n');
    if (!rows)
        return false;
    *rows++ = '\0';
    return text_has_word(start, "source") && text_has_word(start, "application") &&
           (!*rows || text_has_word(rows, PRODUCTION_SOURCE));
}

/* Folders of logs often hold tables of other things, so the headings must speak of benchmarks. */
static scast_status look_at_file(void *context, const char *path, const char *trouble,
                                 scast_error *err)
{
    (void)err;
    struct source_kinds *kinds = context;
    char start[START_BYTES];
    const char *ending = strrchr(path, '.');
    if (trouble)
        return SCAST_OK;
    if (is_log(path)) {
        kinds->has_finished_jobs = true;
    } else if (!kinds->has_benchmarks) {
        read_start(start, path);
        kinds->has_benchmarks = ior_recognizes(start) || tool_recognize(start) ||
                                is_table_of_sweep(path) ||
                                (ending && word_in(folded(ending).text, "csv tsv") &&
                                 text_has_word(start, "ost osts stripe stripes targets io_nodes") &&
                                 text_has_word(start, "bandwidth bw runtime throughput"));
    }
    return SCAST_OK;
}

struct source_kinds source_kinds_at(const char *path)
{
    struct source_kinds kinds = {0};
    char state[PATH_MAX];
    char start[START_BYTES];
    read_start(start, path);
    if (find_state(state, path) || is_log(path) || is_finished_table(start))
        kinds.has_finished_jobs = true;
    else if (is_folder(path))
        (void)walk_folder(path, look_at_file, &kinds, NULL);
    kinds.has_benchmarks |= !kinds.has_finished_jobs;
    return kinds;
}

struct table_gathering {
    struct production_runs *runs;
    bool mixes;
    struct phrase filesystem;
};

static scast_status take_row(void *context, const struct finished_row *row, scast_error *err)
{
    struct table_gathering *g = context;
    if (!*g->filesystem.text)
        g->filesystem = phrase_of("%s", row->filesystem);
    if (*row->filesystem && !g->mixes && strcmp(g->filesystem.text, row->filesystem) != 0)
        return FAIL(err, SCAST_EINPUT,
                    "line %zu is of '%s', and earlier ones of '%s'; choose with --only, or accept "
                    "both with --mix",
                    row->line, row->filesystem, g->filesystem.text);
    g->runs->held_back += row->is_held_back;
    return row->is_held_back ? SCAST_OK : production_runs_add(g->runs, &row->run, row->rounds, err);
}

static scast_status gather_table(struct production_runs *runs, const char *path,
                                 const struct table_options *table, const struct notes *notes,
                                 scast_error *err)
{
    return table_read_finished(path, &runs->schema, table, take_row,
                               &(struct table_gathering){.runs = runs, .mixes = table->mix}, notes,
                               err);
}

/* A year's export is too large to hold, so it is read as many tables, each with the header. No cell
 * of it has a line break. */
static scast_status gather_in_parts(struct production_runs *runs, FILE *export, int part,
                                    size_t all_targets, scast_error *err)
{
    const struct table_options table = {.decimal = MARK_POINT, .all_targets = all_targets};
    char *line = NULL;
    size_t capacity = 0;
    ssize_t header = getline(&line, &capacity, export);
    int failure = header > 0 ? file_write(part, line, (size_t)header, false) : 0;
    scast_status status = SCAST_OK;
    for (size_t size = 0; header > 0 && !failure && status == SCAST_OK;) {
        ssize_t length = getline(&line, &capacity, export);
        if (length > 0) {
            failure = file_write(part, line, (size_t)length, false);
            size += (size_t)length;
        } else if (!feof(export)) {
            failure = errno;
        }
        if (!failure && size > (length > 0 ? PART_BYTES : 0)) {
            status = gather_table(runs, phrase_of("/dev/fd/%d", part).text, &table, NULL, err);
            failure = ftruncate(part, header) != 0 || lseek(part, 0, SEEK_END) < 0 ? errno : 0;
            size = 0;
        }
        if (length <= 0)
            break;
    }
    free(line);
    return failure ? FAIL_ERRNO(err, failure, "cannot take its export") : status;
}

/* Returns the pipe from the exporter, or NULL with errno. Its errors go to ours. */
static FILE *start_export(pid_t *child, char *program, char *state)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    char *words[] = {program, (char[]){"monitor"}, (char[]){"export"}, (char[]){"--state"}, state,
                     NULL};
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (!failure) {
        failure = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        failure = failure ? failure : posix_spawn(child, program, &actions, NULL, words, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    close(ends[1]);
    FILE *export = failure ? NULL : fdopen(ends[0], "r");
    if (!export)
        close(ends[0]);
    errno = failure ? failure : errno;
    return export;
}

/* Another program reads the database, so that this one need not load SQLite. */
static scast_status gather_store(struct production_runs *runs, char *state, size_t all_targets,
                                 scast_error *err)
{
    char program[PATH_MAX];
    if (!program_beside(program, EXPORTER))
        return FAIL(err, SCAST_EIO, "reading it needs %s, which is not beside stripecast",
                    EXPORTER);
    pid_t child;
    FILE *export = start_export(&child, program, state);
    if (!export)
        return FAIL_ERRNO(err, errno, "cannot run %s", shown(program).text);
    int part = memfd_create("export", MFD_CLOEXEC);
    scast_status status = part < 0 ? FAIL_ERRNO(err, errno, "cannot take its export")
                                   : gather_in_parts(runs, export, part, all_targets, err);
    if (part >= 0)
        close(part);
    (void)fclose(export);
    int end = 0;
    bool has_succeeded = waitpid(child, &end, 0) == child && end == 0;
    return status == SCAST_OK && !has_succeeded ? FAIL(err, SCAST_EIO, "its export failed")
                                                : status;
}

scast_status gather_finished(struct log_gathering *g, const char *path,
                             const struct table_options *table, scast_error *err)
{
    char state[PATH_MAX];
    if (!find_state(state, path))
        return is_folder(path) || is_log(path) ? logs_gather(g, path, err)
                                               : gather_table(g->runs, path, table, g->notes, err);
    scast_status status = gather_store(g->runs, state, table->all_targets, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(path).text);
    return status;
}
