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

enum { MAX_SITE_FILE = 1 << 20, CRAY_SIZE = 2 * PATH_MAX + 1024, SCRIPT_SIZE = 4 * CRAY_SIZE };

const char *const HINT_FILE_NAMES[HINT_FILES] = {".stripecast-romio-hints", ".stripecast-hints.sh"};

static const char MARK[] = "# Written by stripecast apply.\n";

static const char STRIPING_KEYS[] = "striping_factor striping_unit";

static const char *value_of(const struct hints *hints, const char *key)
{
    for (size_t i = 0; i < hints->count; i++)
        if (strcmp(hints->list[i].key, key) == 0)
            return hints->list[i].value;
    return NULL;
}

void hints_set(struct hints *hints, const char *key, const char *value)
{
    if (value_of(hints, key) || hints->count == COUNT_OF(hints->list))
        return;
    struct hint *hint = &hints->list[hints->count++];
    hint->key = key;
    text_append(hint->value, sizeof hint->value, "%s", value);
}

static void add(struct hints *hints, const char *key, const char *prefix, uint64_t value)
{
    hints_set(hints, key, phrase_of("%s%llu", prefix, (unsigned long long)value).text);
}

struct hints hints_of_job(const struct io_job *job)
{
    struct hints hints = {0};
    const double *set = job->setting;
    if (set[JOB_API] == JOB_POSIX ||
        (!is_known(set[JOB_CB_NODES]) && !is_known(set[JOB_CB_BUFFER_SIZE])))
        return hints;
    hints_set(&hints, set[JOB_OPERATION] == OPERATION_READ ? "romio_cb_read" : "romio_cb_write",
              "enable");
    if (is_known(set[JOB_CB_NODES])) {
        add(&hints, "cb_nodes", "", (uint64_t)set[JOB_CB_NODES]);
        hints_set(&hints, "cb_config_list", "*:*"); /* or ROMIO takes one a node at most */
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
    bool is_plain = !*bulk->pool && !is_progressive(layout) && !has_further_settings(layout);
    if (is_plain && striping.count > 0) {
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

struct hints hints_without_striping(const struct hints *hints)
{
    struct hints rest = {0};
    for (size_t i = 0; i < hints->count; i++)
        if (!word_in(hints->list[i].key, STRIPING_KEYS))
            rest.list[rest.count++] = hints->list[i];
    return rest;
}

/* Only what ROMIO itself would have taken from the site's file: pairs of words near its start.
 * Its striping hints would overrule the directory's layout, so they are left out. */
static scast_status add_site_hints(char *text, size_t size, bool *had_striping,
                                   const struct hints *hints, const char *path, scast_error *err)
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
        bool is_striping = is_pair && word_in(key.text, STRIPING_KEYS);
        *had_striping |= is_striping;
        if (*line != '#' && is_pair && !value_of(hints, key.text) && !is_striping)
            text_append(text, size, "%s\n", line);
    }
    free(site.bytes);
    if (strlen(text) > MAX_HINT_FILE)
        return FAIL(err, SCAST_ELIMIT,
                    "with those of %s the hints pass the %d bytes that ROMIO reads; use --no-hints",
                    shown(path).text, MAX_HINT_FILE);
    return SCAST_OK;
}

/* ROMIO's file acts on files in every directory, and ours has its layout already. So it gets no
 * striping hints. */
scast_status romio_hints_make(const char **out, const struct hint_request *request,
                              const struct hints *hints, scast_error *err)
{
    size_t size = 2 * MAX_HINT_FILE;
    char *text = ARENA_NEW(request->arena, char, size);
    TRY_MEMORY(text, err);
    struct hints own = hints_without_striping(hints);
    bool had_striping = false;
    text_append(text, size, "%s", MARK);
    for (size_t i = 0; i < own.count; i++)
        text_append(text, size, "%s %s\n", own.list[i].key, own.list[i].value);
    TRY(add_site_hints(text, size, &had_striping, &own, request->site_file, err));
    *out = own.count > 0 || had_striping ? text : NULL;
    return SCAST_OK;
}

static void add_cray_pairs(char list[CRAY_SIZE], const struct hints *hints)
{
    for (const struct hint *hint = hints->list; hint < hints->list + hints->count; hint++) {
        const char *fence = strchr(hint->value, ':') ? "#" : "";
        text_append(list, CRAY_SIZE, ":%s=%s%s%s", hint->key, fence, hint->value, fence);
    }
}

/* Cray MPICH matches a pattern against the name that the program opens. A wildcard stands in for
 * each character that may mean something to its list. */
static void add_cray_hints(char list[CRAY_SIZE], const struct hints *hints, const char *directory)
{
    size_t length = strlen(directory);
    while (length > 0 && directory[length - 1] == '/')
        length--;
    text_append(list, CRAY_SIZE, "%s", *list ? "," : "");
    for (size_t i = 0; i < length; i++) {
        char c = directory[i];
        text_append(list, CRAY_SIZE, "%c",
                    is_letter(c) || is_digit(c) || strchr("/._-+@%", c) ? c : '*');
    }
    text_append(list, CRAY_SIZE, "/*");
    add_cray_pairs(list, hints);
}

/* Open MPI's variables for striping make MPI_MODE_EXCL fail on Lustre, so it gets none of them. */
static const struct {
    const char *key, *variable;
} OPEN_MPI_VARIABLES[] = {{"cb_nodes", "OMPI_MCA_io_ompio_num_aggregators"},
                          {"cb_buffer_size", "OMPI_MCA_io_ompio_bytes_per_agg"},
                          {"romio_ds_read", "OMPI_MCA_fbtl_posix_read_datasieving"},
                          {"romio_ds_write", "OMPI_MCA_fbtl_posix_write_datasieving"}};

static void add_open_mpi_variables(struct words *out, const struct hints *hints)
{
    for (size_t i = 0; i < COUNT_OF(OPEN_MPI_VARIABLES); i++) {
        const char *value = value_of(hints, OPEN_MPI_VARIABLES[i].key);
        if (value)
            words_add(out, "%s=%s", OPEN_MPI_VARIABLES[i].variable,
                      strcmp(value, "disable") == 0 ? "0" : value);
    }
}

void hint_variables(struct words *out, const struct hints *hints, const struct hint_scope *scope)
{
    if (scope->romio_file)
        words_add(out, "ROMIO_HINTS=%s", scope->romio_file);
    if (hints->count == 0)
        return;
    char list[CRAY_SIZE] = "";
    add_cray_hints(list, hints, scope->directory);
    if (scope->typed && !path_prefix_length(scope->directory, scope->typed))
        add_cray_hints(list, hints, scope->typed);
    words_add(out, "MPICH_MPIIO_HINTS=%s%s%s", scope->cray_so_far ? scope->cray_so_far : "",
              scope->cray_so_far ? "," : "", list);
    add_open_mpi_variables(out, hints);
}

/* Cray's come after any that the site has set. */
#define CRAY_SO_FAR "\"${MPICH_MPIIO_HINTS:+$MPICH_MPIIO_HINTS,}\""

/* ROMIO reads one file, in which the first value of a key counts. So a new file gets ours, and then
 * those of the file that it would have read. */
static void add_romio_lines(char script[CRAY_SIZE], const struct hints *hints)
{
    text_append(script, CRAY_SIZE,
                "# MPICH, Intel MPI, MVAPICH\nhints=$(mktemp \"$PWD/romio-hints.XXXXXX\") && {");
    for (const struct hint *hint = hints->list; hint < hints->list + hints->count; hint++)
        text_append(script, CRAY_SIZE, " echo '%s %s';", hint->key, hint->value);
    text_append(script, CRAY_SIZE,
                "\n    cat \"${ROMIO_HINTS:-/etc/romio-hints}\" 2>/dev/null || :; } >\"$hints\" && "
                "export ROMIO_HINTS=\"$hints\"\n");
}

const char *hints_as_shell(struct arena *arena, const struct hints *hints, unsigned dialects)
{
    char script[CRAY_SIZE] = "";
    const char *guess = dialects == ALL_DIALECTS ? "" : ", which the log suggests";
    if (hints->count > 0 && (dialects & DIALECT_ROMIO))
        add_romio_lines(script, hints);
    if (hints->count > 0 && (dialects & DIALECT_CRAY)) {
        text_append(script, sizeof script,
                    "# Cray MPICH%s\nexport MPICH_MPIIO_HINTS=" CRAY_SO_FAR "'*", guess);
        add_cray_pairs(script, hints);
        text_append(script, sizeof script, "'\n");
    }
    struct words variables = {.arena = arena};
    if (dialects & DIALECT_OPEN_MPI)
        add_open_mpi_variables(&variables, hints);
    const char *line = variables.count > 0 ? words_shown(&variables) : NULL;
    if (line)
        text_append(script, sizeof script, "# Open MPI%s\nexport %s\n", guess, line);
    return *script ? arena_format(arena, "%.*s", (int)strlen(script) - 1, script) : NULL;
}

/* srun exports what these list, and the second overrules the first. It stops reading at NONE, so
 * our names go in front. */
static const char *const SLURM_EXPORT_LISTS[] = {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"};

static struct phrase names_of(const struct words *variables)
{
    struct phrase names = {""};
    for (size_t i = 0; i < variables->count; i++)
        text_append(names.text, sizeof names.text, "%.*s,", (int)strcspn(variables->list[i], "="),
                    variables->list[i]);
    return names;
}

void add_slurm_exports(struct words *variables)
{
    struct phrase names = names_of(variables);
    for (size_t i = 0; *names.text && i < COUNT_OF(SLURM_EXPORT_LISTS); i++) {
        const char *list = getenv(SLURM_EXPORT_LISTS[i]);
        if (list && !text_same_but_for_case(list, "ALL"))
            words_add(variables, "%s=%s%s", SLURM_EXPORT_LISTS[i], names.text, list);
    }
}

static void write_script(char *script, const struct words *variables)
{
    static const char CRAY[] = "MPICH_MPIIO_HINTS=";
    char word[4 * PATH_MAX + 4];
    text_append(script, SCRIPT_SIZE, "%s", MARK);
    for (size_t i = 0; i < variables->count; i++) {
        const char *variable = variables->list[i];
        int length = (int)strcspn(variable, "=") + 1;
        (void)text_shell_word(word, sizeof word, variable + length); /* it has room for any path */
        text_append(script, SCRIPT_SIZE, "export %.*s%s%s\n", length, variable,
                    strncmp(variable, CRAY, strlen(CRAY)) == 0 ? CRAY_SO_FAR : "", word);
    }
    for (size_t i = 0; i < COUNT_OF(SLURM_EXPORT_LISTS); i++) {
        const char *list = SLURM_EXPORT_LISTS[i];
        text_append(script, SCRIPT_SIZE, "[ \"${%s:-ALL}\" = ALL ] || export %s=\"%s$%s\"\n", list,
                    list, names_of(variables).text, list);
    }
}

scast_status hint_files_make(struct hint_files *out, const struct hint_request *request,
                             const struct layout *granted, const char *directory, scast_error *err)
{
    struct hints hints = hints_for(granted, request->file_size, request->nodes, request->procs);
    *out = (struct hint_files){0};
    TRY(romio_hints_make(&out->text[ROMIO_FILE], request, &hints, err));
    char romio_file[PATH_MAX] = "";
    text_append(romio_file, sizeof romio_file, "%s/%s", directory, HINT_FILE_NAMES[ROMIO_FILE]);
    struct words variables = {.arena = request->arena};
    hint_variables(&variables, &hints,
                   &(struct hint_scope){.directory = directory,
                                        .romio_file = out->text[ROMIO_FILE] ? romio_file : NULL});
    char *script = variables.count > 0 ? ARENA_NEW(request->arena, char, SCRIPT_SIZE) : NULL;
    TRY_MEMORY(!request->arena->failed, err);
    if (script)
        write_script(script, &variables);
    out->text[SCRIPT_FILE] = script;
    return SCAST_OK;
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
