/* Sources that are files: dumps that something else rewrites, and LDMS's files, which grow. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/walk.h"
#include "collector/source.h"

/* A file that changed just now may be half written. */
static const double SETTLING_SECONDS = 2;

/* The clocks of the hosts that write the files may differ by this much. */
static const double CLOCK_SLACK = 600;

struct file_list {
    struct arena arena;
    size_t count, capacity;
    struct listed_file {
        const char *path;
        double modified;
        uint64_t stamp;
    } * files;
};

static scast_status add_file(void *context, const char *path, const char *trouble, scast_error *err)
{
    struct file_list *list = context;
    const char *suffix = strrchr(file_base_name(path), '.');
    struct stat facts;
    if (trouble || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        (suffix && word_in(suffix, ".tmp .gz .bz2 .xz .zst")))
        return SCAST_OK;
    const char *copy = arena_text(&list->arena, path);
    TRY_MEMORY(
        copy && array_reserve(&list->files, &list->capacity, list->count + 1, sizeof *list->files),
        err);
    list->files[list->count++] =
        (struct listed_file){copy, timespec_seconds(facts.st_mtim), file_stamp(&facts)};
    return SCAST_OK;
}

/* A file that rolls over gets a suffix, such as a number or a time. */
static scast_status add_with_suffixes(struct file_list *list, const char *path, scast_error *err)
{
    char pattern[2 * SETTING_SIZE + 8] = "";
    for (const char *c = path; *c; c++)
        text_append(pattern, sizeof pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    text_append(pattern, sizeof pattern, "[.-]*");
    glob_t found = {0};
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): that is for tildes, which are not expanded */
    scast_status status =
        glob(pattern, 0, NULL, &found) == GLOB_NOSPACE ? FAIL_MEMORY(err) : SCAST_OK;
    for (size_t i = 0; i < found.gl_pathc && status == SCAST_OK; i++)
        status = add_file(list, found.gl_pathv[i], NULL, err);
    globfree(&found);
    return status;
}

static int by_age(const void *left, const void *right)
{
    const struct listed_file *a = left;
    const struct listed_file *b = right;
    return a->modified < b->modified   ? -1
           : a->modified > b->modified ? 1
                                       : strcmp(a->path, b->path);
}

static scast_status find_files(struct file_list *list, const char *path, bool grows,
                               scast_error *err)
{
    if (is_folder(path)) {
        TRY(walk_folder(path, add_file, list, err));
    } else {
        TRY(add_file(list, path, NULL, err));
        if (grows)
            TRY(add_with_suffixes(list, path, err));
    }
    if (list->count == 0)
        return FAIL(err, SCAST_EIO, "there is no plain file at %s", shown(path).text);
    qsort(list->files, list->count, sizeof *list->files, by_age);
    return SCAST_OK;
}

/* One bad file does not keep the others from being read. */
static scast_status feed_changed(struct source *source, const struct file_list *list, bool grows,
                                 scast_error *err)
{
    double newest = smaller(list->files[list->count - 1].modified, clock_wall());
    double oldest = (source->cursor > 0 ? smaller(source->cursor, newest) : newest) - CLOCK_SLACK;
    struct keyset stamps = {.key_size = sizeof(uint64_t)};
    scast_status status = SCAST_OK;
    for (const struct listed_file *f = list->files; f < list->files + list->count; f++) {
        bool is_read =
            f->modified < oldest || keyset_find(&source->stamps, &f->stamp, &(uint32_t){0});
        if (!is_read) {
            double now = clock_wall();
            struct dump_source dump = {
                .path = f->path, .is_cut_short = !grows && now - f->modified < SETTLING_SECONDS};
            scast_status fed =
                source_feed(source, &dump, grows ? now : smaller(f->modified, now), err);
            if (fed != SCAST_OK)
                error_prefix(err, "%s: ", shown(f->path).text);
            status = fed == SCAST_OK ? status : fed;
            /* Of a file that grows only the new end is read, and that it has none is news too. */
            is_read = fed == SCAST_OK && !dump.is_cut_short && !grows;
        }
        if (is_read) /* without memory it is only read again */
            (void)keyset_add(&stamps, &f->stamp, &(uint32_t){0});
    }
    keyset_free(&source->stamps);
    source->stamps = stamps;
    if (!*source->collector->stop)
        source_move_cursor(source, newest);
    if (!grows)
        source->news_time = newest;
    return status;
}

static scast_status read_files(struct source *source, bool grows, scast_error *err)
{
    struct file_list list = {0};
    scast_status status = find_files(&list, source->text, grows, err);
    if (status == SCAST_OK)
        status = feed_changed(source, &list, grows, err);
    free(list.files);
    arena_free(&list.arena);
    return status;
}

scast_status read_dump_files(struct source *source, scast_error *err)
{
    return read_files(source, false, err);
}

scast_status read_ldms_files(struct source *source, scast_error *err)
{
    return read_files(source, true, err);
}
