#include "fs/hints.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "fs/tool.h"

enum { MAX_SITE_FILE = 1 << 20, SCRIPT_SIZE = (4 * PATH_MAX + 256) + 1024 };

const char *const HINT_FILE_NAMES[HINT_FILES] = {".stripecast-romio-hints", ".stripecast-hints.sh"};

static const char MARK[] = "# Written by stripecast apply.\n";

static void hints_add(struct hints *hints, const char *key, const char *value)
{
    struct hint *hint = &hints->list[hints->count++];
    hint->key = key;
    text_append(hint->value, sizeof hint->value, "%s", value);
}

static void add(struct hints *hints, const char *key, const char *prefix, uint64_t value)
{
    hints_add(hints, key, phrase_of("%s%llu", prefix, (unsigned long long)value).text);
}

struct hints hints_of_job(const struct io_job *job)
{
    struct hints hints = {0};
    const double *set = job->setting;
    if (set[JOB_API] == JOB_POSIX ||
        (!is_known(set[JOB_CB_NODES]) && !is_known(set[JOB_CB_BUFFER_SIZE])))
        return hints;
    hints_add(&hints, set[JOB_OPERATION] == OPERATION_READ ? "romio_cb_read" : "romio_cb_write",
              "enable");
    if (is_known(set[JOB_CB_NODES])) {
        add(&hints, "cb_nodes", "", (uint64_t)set[JOB_CB_NODES]);
        hints_add(&hints, "cb_config_list", "*:*"); /* or ROMIO takes one a node at most */
    }
    if (is_known(set[JOB_CB_BUFFER_SIZE]))
        add(&hints, "cb_buffer_size", "", (uint64_t)set[JOB_CB_BUFFER_SIZE]);
    return hints;
}

struct hints hints_for(const struct layout *layout, double file_size, double nodes, double procs)
{
    struct hints hints = {0};
    const struct component *bulk = &layout->components[bulk_component(layout, file_size)];
    struct striping striping = bulk->striping;
    /* A file made with striping hints gets a plain layout without a pool, whatever its directory
     * has. And no hint says "all targets". */
    if (striping.count == EVERY_TARGET)
        striping.count = 0;
    if (!*bulk->pool && !is_progressive(layout) && striping.count > 0) {
        add(&hints, "striping_factor", "", striping.count);
        if (striping.stripe_size)
            add(&hints, "striping_unit", "", striping.stripe_size);
    }
    /* A writer for each target, and never fewer than the default of one a node. */
    if (is_known(nodes) && is_known(procs)) {
        double writers = smaller(larger(nodes, striping.count), procs);
        add(&hints, "cb_nodes", "", (uint64_t)writers);
        add(&hints, "cb_config_list", "*:", (uint64_t)ceil(writers / nodes));
    }
    return hints;
}

static const char *value_of(const struct hints *hints, const char *key)
{
    for (size_t i = 0; i < hints->count; i++)
        if (strcmp(hints->list[i].key, key) == 0)
            return hints->list[i].value;
    return NULL;
}

/* Only what ROMIO itself would have taken from the site's file: pairs of words near its start. */
static scast_status add_site_hints(char *text, size_t size, const struct hints *hints,
                                   const char *path, scast_error *err)
{
    if (access(path, F_OK) != 0)
        return SCAST_OK;
    struct content site;
    scast_status status = file_read(&site, path, MAX_SITE_FILE, NULL, err);
    if (status != SCAST_OK) {
        error_prefix(err, "%s: ", shown(path).text);
        return status;
    }
    site.bytes[size_min(site.size, MAX_HINT_FILE)] = '\0';
    char line[MAX_HINT_FILE + 1];
    for (const char *rest = site.bytes; next_line(line, sizeof line, &rest);) {
        const char *words = line;
        struct phrase key = next_word(&words);
        bool is_pair = *next_word(&words).text && !*next_word(&words).text;
        if (*line != '#' && is_pair && !value_of(hints, key.text) &&
            !word_in(key.text, "striping_factor striping_unit"))
            text_append(text, size, "%s\n", line);
    }
    free(site.bytes);
    if (strlen(text) > MAX_HINT_FILE)
        return FAIL(err, SCAST_ELIMIT,
                    "with those of %s the hints pass the %d bytes that ROMIO reads; use --no-hints",
                    shown(path).text, MAX_HINT_FILE);
    return SCAST_OK;
}

/* Cray MPICH's list for all files. */
static struct phrase cray_hints(const struct hints *hints)
{
    struct phrase list = {"*"};
    for (const struct hint *hint = hints->list; hint < hints->list + hints->count; hint++) {
        const char *fence = strchr(hint->value, ':') ? "#" : "";
        text_append(list.text, sizeof list.text, ":%s=%s%s%s", hint->key, fence, hint->value,
                    fence);
    }
    return list;
}

static void add_open_mpi_variables(struct words *out, const struct hints *hints)
{
    static const char *const NAMES[][2] = {{"striping_factor", "fs_lustre_stripe_width"},
                                           {"striping_unit", "fs_lustre_stripe_size"},
                                           {"cb_nodes", "io_ompio_num_aggregators"}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (value_of(hints, NAMES[i][0]))
            words_add(out, "OMPI_MCA_%s=%s", NAMES[i][1], value_of(hints, NAMES[i][0]));
}

void hint_variables(struct words *out, const struct hints *hints, const char *directory,
                    const char *cray_so_far)
{
    words_add(out, "ROMIO_HINTS=%s/%s", directory, HINT_FILE_NAMES[ROMIO_FILE]);
    if (hints->count > 0)
        words_add(out, "MPICH_MPIIO_HINTS=%s%s%s", cray_so_far ? cray_so_far : "",
                  cray_so_far ? "," : "", cray_hints(hints).text);
    add_open_mpi_variables(out, hints);
}

static void write_script(char *script, struct arena *arena, const struct hints *hints,
                         const char *directory)
{
    char word[4 * PATH_MAX + 4];
    (void)text_shell_word(word, sizeof word, directory); /* it has room for any path */
    text_append(script, SCRIPT_SIZE, "%sexport ROMIO_HINTS=%s/%s\n", MARK, word,
                HINT_FILE_NAMES[ROMIO_FILE]);
    if (hints->count > 0) /* after any that the site has set */
        text_append(script, SCRIPT_SIZE,
                    "export MPICH_MPIIO_HINTS=\"${MPICH_MPIIO_HINTS:+$MPICH_MPIIO_HINTS,}%s\"\n",
                    cray_hints(hints).text);
    struct words variables = {.arena = arena};
    add_open_mpi_variables(&variables, hints);
    for (size_t i = 0; i < variables.count; i++)
        text_append(script, SCRIPT_SIZE, "export %s\n", variables.list[i]);
}

scast_status hint_files_make(struct hint_files *out, struct arena *arena, const struct hints *hints,
                             const char *directory, const char *site_file, scast_error *err)
{
    size_t size = 2 * MAX_HINT_FILE;
    char *romio = ARENA_NEW(arena, char, size);
    char *script = ARENA_NEW(arena, char, SCRIPT_SIZE);
    TRY_MEMORY(!arena->failed, err);
    text_append(romio, size, "%s", MARK);
    for (size_t i = 0; i < hints->count; i++)
        text_append(romio, size, "%s %s\n", hints->list[i].key, hints->list[i].value);
    write_script(script, arena, hints, directory);
    TRY_MEMORY(!arena->failed, err);
    *out = (struct hint_files){{romio, script}};
    return add_site_hints(romio, size, hints, site_file, err);
}

static bool is_ours(const char *path)
{
    char start[sizeof MARK] = "";
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_marked = read(fd, start, sizeof start - 1) > 0 && strcmp(start, MARK) == 0;
    close(fd);
    return is_marked;
}

/* It follows no link, because root may be writing in a user's directory. And it renames, because
 * another job may be reading. */
static scast_status put(const char *path, const char *text, scast_error *err)
{
    struct stat facts;
    bool is_there = lstat(path, &facts) == 0;
    bool is_theirs = is_there && !is_ours(path);
    if (!text)
        return is_theirs || !is_there || unlink(path) == 0
                   ? SCAST_OK
                   : FAIL_ERRNO(err, errno, "cannot remove %s", shown(path).text);
    if (is_theirs)
        return FAIL(err, SCAST_EINPUT, "%s is not ours to replace", shown(path).text);
    char temporary[PATH_MAX] = "";
    text_append(temporary, sizeof temporary, "%s.%ld", path, (long)getpid());
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int failure = fd < 0 ? errno : file_finish(fd, text, strlen(text), false);
    if (!failure && rename(temporary, path) != 0)
        failure = errno;
    if (failure && fd >= 0)
        unlink(temporary);
    return failure ? FAIL_ERRNO(err, failure, "cannot write %s", shown(path).text) : SCAST_OK;
}

scast_status hint_files_put(const struct hint_files *files, const char *directory, scast_error *err)
{
    for (size_t i = 0; i < HINT_FILES; i++) {
        char path[PATH_MAX] = "";
        text_append(path, sizeof path, "%s/%s", directory, HINT_FILE_NAMES[i]);
        TRY(put(path, files->text[i], err));
    }
    return SCAST_OK;
}

uint32_t romio_writers(uint32_t stripes, uint32_t nodes)
{
    uint32_t writers = nodes < stripes ? nodes : stripes;
    while (writers > 1 && stripes % writers != 0)
        writers--;
    return writers > 0 ? writers : 1;
}
