#include "table/sources.h"

#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/walk.h"
#include "ior/ior.h"
#include "table/sheet.h"

struct folder {
    source_taker *take;
    void *context;
    const struct notes *notes;
    struct arena arena;
    const char **paths;
    size_t count, capacity, taken;
    const char *first_passed;
};

scast_status source_load(struct source *out, const char *path, const char *encoding,
                         scast_error *err)
{
    (void)encoding;
    *out = (struct source){path, shown(strcmp(path, "-") == 0 ? "standard input" : path)};
    TRY(file_read(&out->content, path, MAX_TABLE_BYTES, screen_for_text, err));
    TRY(decode_text(&out->content, err));
    out->is_ior = ior_recognizes(out->content.bytes);
    return SCAST_OK;
}

scast_status source_finish(struct source *source, scast_status status, scast_error *err)
{
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", source->name.text);
    free(source->content.bytes);
    return status;
}

static scast_status read_named(const char *path, source_taker *take, void *context,
                               scast_error *err)
{
    struct source source;
    scast_status status = source_load(&source, path, NULL, err);
    return source_finish(&source, status == SCAST_OK ? take(context, &source, err) : status, err);
}

static scast_status list_file(void *context, const char *path, const char *trouble,
                              scast_error *err)
{
    struct folder *folder = context;
    if (trouble) {
        note(folder->notes, NOTE_WARNING, "%s: left out: %s", shown(path).text, trouble);
        return SCAST_OK;
    }
    if (folder->count == MAX_SOURCE_FILES)
        return FAIL(err, SCAST_ELIMIT, "a folder has more than the limit of %d files",
                    MAX_SOURCE_FILES);
    const char *copy = arena_text(&folder->arena, path);
    if (!copy ||
        !array_reserve(&folder->paths, &folder->capacity, folder->count + 1, sizeof *folder->paths))
        return FAIL_MEMORY(err);
    folder->paths[folder->count++] = copy;
    return SCAST_OK;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static scast_status read_if_ior(struct folder *folder, const char *path, scast_error *err)
{
    struct source source;
    scast_error why;
    scast_status status = source_load(&source, path, NULL, &why);
    if (status == SCAST_OK && source.is_ior) {
        folder->taken++;
        return source_finish(&source, folder->take(folder->context, &source, err), err);
    }
    if (status == SCAST_EIO || (status == SCAST_EINPUT && strstr(why.text, "compressed")))
        note(folder->notes, NOTE_WARNING, "%s: left out: %s", source.name.text, why.text);
    if (!folder->first_passed)
        folder->first_passed = path;
    return source_finish(&source, status == SCAST_ENOMEM ? FAIL_MEMORY(err) : SCAST_OK, err);
}

static scast_status read_folder(struct folder *folder, const char *top, scast_error *err)
{
    TRY(walk_folder(top, list_file, folder, err));
    if (folder->count > 0)
        qsort(folder->paths, folder->count, sizeof *folder->paths, compare_paths);
    for (size_t i = 0; i < folder->count; i++)
        TRY(read_if_ior(folder, folder->paths[i], err));
    if (folder->taken > 0) {
        size_t passed = folder->count - folder->taken;
        if (passed > 0)
            note(folder->notes, NOTE_NOTICE, "%s: passed over %zu file%s with no IOR output (%s%s)",
                 shown(top).text, passed, plural(passed), shown(folder->first_passed).text,
                 passed > 1 ? ", ..." : "");
        return SCAST_OK;
    }
    for (size_t i = 0; i < folder->count; i++) {
        const char *extension = strrchr(folder->paths[i], '.');
        if (extension && word_in(folded(extension).text, "csv tsv")) {
            folder->taken++;
            TRY(read_named(folder->paths[i], folder->take, folder->context, err));
        }
    }
    if (folder->taken == 0)
        return FAIL(err, SCAST_EINPUT, "the folder %s has no IOR output, and no .csv or .tsv file",
                    shown(top).text);
    return SCAST_OK;
}

scast_status sources_read(const char *const *paths, size_t path_count, const char *encoding,
                          source_taker *take, void *context, const struct notes *notes,
                          scast_error *err)
{
    (void)encoding;
    for (size_t i = 0; i < path_count; i++) {
        struct folder folder = {take, context, notes};
        scast_status status = is_folder(paths[i]) ? read_folder(&folder, paths[i], err)
                                                  : read_named(paths[i], take, context, err);
        free(folder.paths);
        arena_free(&folder.arena);
        TRY(status);
    }
    return SCAST_OK;
}
