#include "table/sources.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/encoding.h"
#include "base/keyset.h"
#include "base/walk.h"
#include "ior/scan.h"
#include "table/database_text.h"
#include "table/tool_table.h"

enum { SEARCH_BLOCK_BYTES = 256 << 10 };

static const char DECODING_HINT[] =
    "Name the encoding with --encoding NAME, such as windows-1252 or utf-16; a compressed or "
    "binary file, such as a spreadsheet, must first be unpacked or saved as text";

struct skipped_files {
    size_t count;
    const char *first;
};

struct source_list {
    const char *encoding;
    source_taker *take;
    void *context;
    const struct notes *notes;
    struct keyset *files; /* the device, inode and size of each that was taken */
    struct arena arena;
    const char **paths; /* of the files below a folder */
    size_t count, capacity, taken;
    bool has_other_tool;
    struct skipped_files not_ior, not_text;
};

/* Tickets and mail keep IOR's columns in line with no-break spaces. In a table these stand between
 * thousands, and stay. */
static scast_status restore_blanks_of_ior(struct content *content, scast_error *err)
{
    static const char NO_BREAK[] = "\xC2\xA0";
    if (!strstr(content->bytes, NO_BREAK))
        return SCAST_OK;
    char *copy = strdup(content->bytes);
    TRY_MEMORY(copy, err);
    char *end = copy;
    for (const char *at = content->bytes; *at; at++, end++) {
        bool is_blank = at[0] == NO_BREAK[0] && at[1] == NO_BREAK[1];
        *end = (char)(is_blank ? ' ' : *at);
        at += is_blank;
    }
    *end = '\0';
    if (ior_recognizes(copy))
        content->size = (size_t)(stpcpy(content->bytes, copy) - content->bytes);
    free(copy);
    return SCAST_OK;
}

scast_status source_load(struct source *out, const char *path, const char *encoding,
                         scast_error *err)
{
    *out = (struct source){.path = path,
                           .name = shown(strcmp(path, "-") == 0 ? "standard input" : path)};
    if (is_database(path))
        return database_text_read(&out->content, path, err);
    scast_status status = text_file_read(&out->content, path, MAX_TABLE_BYTES, encoding, err);
    if (status == SCAST_EINPUT && err)
        text_append(err->text, sizeof err->text, ". %s", DECODING_HINT);
    if (status == SCAST_EINVAL)
        error_prefix(err, "--encoding: ");
    if (status == SCAST_OK)
        status = restore_blanks_of_ior(&out->content, err);
    out->is_ior = status == SCAST_OK && ior_recognizes(out->content.bytes);
    out->tool = status == SCAST_OK && !out->is_ior ? tool_recognize(out->content.bytes) : NULL;
    return status;
}

scast_status source_finish(struct source *source, scast_status status, scast_error *err)
{
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", source->name.text);
    free(source->content.bytes);
    return status;
}

/* A file may be named twice, through a link, or both by itself and by its folder. */
static scast_status take_once(const struct source_list *list, struct source *source,
                              scast_error *err)
{
    struct stat facts;
    if (strcmp(source->path, "-") != 0 && stat(source->path, &facts) == 0 &&
        S_ISREG(facts.st_mode)) {
        size_t before = list->files->count;
        uint32_t number;
        uint64_t key[] = {facts.st_dev, facts.st_ino, (uint64_t)facts.st_size};
        TRY_MEMORY(keyset_add(list->files, key, &number), err);
        if (list->files->count == before) {
            note(list->notes, NOTE_WARNING, "%s: left out: this file was given twice",
                 source->name.text);
            return SCAST_OK;
        }
    }
    return list->take(list->context, source, err);
}

static scast_status read_named(const struct source_list *list, const char *path, scast_error *err)
{
    struct source source;
    scast_status status = source_load(&source, path, list->encoding, err);
    return source_finish(&source, status == SCAST_OK ? take_once(list, &source, err) : status, err);
}

static scast_status list_file(void *context, const char *path, const char *trouble,
                              scast_error *err)
{
    struct source_list *list = context;
    if (trouble) {
        note(list->notes, NOTE_WARNING, "%s: left out: %s", shown(path).text, trouble);
        return SCAST_OK;
    }
    if (list->count == MAX_SOURCE_FILES)
        return FAIL(err, SCAST_ELIMIT, "a folder has more than the limit of %d files",
                    MAX_SOURCE_FILES);
    const char *copy = arena_text(&list->arena, path);
    if (!copy ||
        !array_reserve(&list->paths, &list->capacity, list->count + 1, sizeof *list->paths))
        return FAIL_MEMORY(err);
    list->paths[list->count++] = copy;
    return SCAST_OK;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Looks for IOR's words, which are ASCII, in the bytes of a file that was not read as IOR output.
 * NULs are dropped, since UTF-16 puts them between the letters. The search ends with the first
 * block that has any, so that IOR's own data files are not read to their end. */
static scast_status find_ior_in_bytes(bool *has_finding, const char *path, scast_error *err)
{
    char *block = malloc(SEARCH_BLOCK_BYTES + 1);
    TRY_MEMORY(block, err);
    struct infile input;
    scast_status status = infile_open(&input, path, MAX_TABLE_BYTES, NULL);
    for (size_t kept = SEARCH_BLOCK_BYTES;
         status == SCAST_OK && kept == SEARCH_BLOCK_BYTES && !*has_finding;) {
        size_t size = kept = 0;
        status = infile_read(&input, block, &size, SEARCH_BLOCK_BYTES, NULL);
        for (size_t i = 0; i < size; i++)
            if (block[i])
                block[kept++] = block[i];
        block[kept] = '\0';
        *has_finding = ior_recognizes(block);
    }
    free(block);
    return infile_close(&input, NULL, SCAST_OK);
}

static scast_status read_if_ior(struct source_list *list, const char *path, scast_error *err)
{
    struct source source;
    scast_error why;
    if (is_database(path))
        return SCAST_OK;
    scast_status status = source_load(&source, path, list->encoding, &why);
    if (source.is_ior || source.tool) {
        list->taken++;
        list->has_other_tool |= source.tool != NULL;
        return source_finish(&source, take_once(list, &source, err), err);
    }
    free(source.content.bytes);
    if (status == SCAST_ENOMEM || status == SCAST_EINVAL)
        return FAIL(err, status, "%s", why.text);
    /* Under a wrong --encoding, IOR's output may also decode, to other characters. */
    bool has_ior = false;
    if (status == SCAST_OK ? list->encoding != NULL : status != SCAST_EIO)
        TRY(find_ior_in_bytes(&has_ior, path, err));
    struct skipped_files *skipped = status == SCAST_EINPUT ? &list->not_text : &list->not_ior;
    if (has_ior)
        note(list->notes, NOTE_WARNING, "%s: left out, though it has IOR output: %s",
             source.name.text,
             status == SCAST_OK ? "it is not in the encoding that --encoding names" : why.text);
    else if (status == SCAST_EIO)
        note(list->notes, NOTE_WARNING, "%s: left out: %s", source.name.text, why.text);
    else if (skipped->count++ == 0)
        skipped->first = path;
    return SCAST_OK;
}

static void report_skipped(const struct source_list *list, const char *top,
                           struct skipped_files skipped, const char *kind, const char *hint)
{
    if (skipped.count > 0)
        note(list->notes, NOTE_NOTICE, "%s: passed over %zu file%s with no %s (%s%s)%s%s",
             shown(top).text, skipped.count, plural(skipped.count), kind, shown(skipped.first).text,
             skipped.count > 1 ? ", ..." : "", *hint ? ". " : "", hint);
}

static scast_status read_folder(struct source_list *list, const char *top, scast_error *err)
{
    TRY(walk_folder(top, list_file, list, err));
    if (list->count > 0)
        qsort(list->paths, list->count, sizeof *list->paths, compare_paths);
    for (size_t i = 0; i < list->count; i++)
        if (is_table_of_sweep(list->paths[i])) {
            list->taken++;
            TRY(read_named(list, list->paths[i], err));
        }
    if (list->taken > 0)
        return SCAST_OK;
    for (size_t i = 0; i < list->count; i++)
        TRY(read_if_ior(list, list->paths[i], err));
    bool has_ior = list->taken > 0;
    if (has_ior)
        report_skipped(list, top, list->not_ior, list->has_other_tool ? "results" : "IOR output",
                       "");
    for (size_t i = 0; i < list->count && !has_ior; i++) {
        const char *extension = strrchr(list->paths[i], '.');
        if (extension && word_in(folded(extension).text, "csv tsv")) {
            list->taken++;
            TRY(read_named(list, list->paths[i], err));
        }
    }
    report_skipped(list, top, list->not_text, "readable text", DECODING_HINT);
    if (list->taken == 0)
        return FAIL(
            err, SCAST_EINPUT,
            "the folder %s has no IOR output, none of another tool, and no .csv or .tsv file",
            shown(top).text);
    return SCAST_OK;
}

scast_status sources_read(const char *const *paths, size_t path_count, const char *encoding,
                          source_taker *take, void *context, const struct notes *notes,
                          scast_error *err)
{
    struct keyset files = {.key_size = 3 * sizeof(uint64_t)};
    scast_status status = SCAST_OK;
    for (size_t i = 0; i < path_count && status == SCAST_OK; i++) {
        struct source_list list = {.encoding = encoding,
                                   .take = take,
                                   .context = context,
                                   .notes = notes,
                                   .files = &files};
        status = is_folder(paths[i]) ? read_folder(&list, paths[i], err)
                                     : read_named(&list, paths[i], err);
        free(list.paths);
        arena_free(&list.arena);
    }
    keyset_free(&files);
    return status;
}
