#include "cli/editable_output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/keyset.h"
#include "base/random.h"
#include "fs/state.h"
#include "table/sheet.h"

/* The state folder has a file with the hashes of what was written. A hash chooses its own slot, so
 * the file has a fixed size and needs no lock. One that is missing costs at most a refusal. */
enum { HASH_SLOTS = 1 << 15 };

static int open_hashes(bool for_writing)
{
    char path[PATH_MAX];
    if (state_folder_find(path, NULL) != SCAST_OK ||
        (for_writing && state_folder_make(path, NULL) != SCAST_OK))
        return -1;
    text_append(path, sizeof path, "/outputs-1");
    return open(path, (for_writing ? O_WRONLY | O_CREAT : O_RDONLY) | O_CLOEXEC, 0600);
}

static off_t slot_of(uint64_t hash)
{
    return (off_t)(mix_bits(hash) % HASH_SLOTS * sizeof hash);
}

static void remember(const char *text)
{
    uint64_t hash = name_hash(text);
    int fd = open_hashes(true);
    if (fd < 0)
        return;
    (void)!pwrite(fd, &hash, sizeof hash, slot_of(hash));
    close(fd);
}

static bool is_remembered(const char *text)
{
    uint64_t hash = name_hash(text);
    uint64_t saved = 0;
    int fd = open_hashes(false);
    if (fd < 0)
        return false;
    bool is_read = pread(fd, &saved, sizeof saved, slot_of(hash)) == sizeof saved;
    close(fd);
    return is_read && saved == hash;
}

/* Moves `*text` to the next line. */
static uint64_t hash_line(const char **text)
{
    size_t length = strcspn(*text, "\n");
    uint64_t hash = hash_bytes(*text, length);
    *text += length + ((*text)[length] == '\n');
    return hash;
}

/* `*out` gets the number of the first line of `text` that `source` lacks, or 0. */
static bool find_foreign_line(size_t *out, const char *text, const char *source)
{
    struct keyset lines = {.key_size = sizeof(uint64_t)};
    bool has_memory = true;
    uint32_t at;
    while (*source && has_memory)
        has_memory = keyset_add(&lines, &(uint64_t){hash_line(&source)}, &at);
    *out = 0;
    for (size_t line = 1; *text && !*out && has_memory; line++)
        if (!keyset_find(&lines, &(uint64_t){hash_line(&text)}, &at))
            *out = line;
    keyset_free(&lines);
    return has_memory;
}

static scast_status check_nothing_lost(const char *path, const char *source, scast_error *err)
{
    struct content old = {0};
    size_t line = 0;
    scast_status status =
        file_read(&old, strcmp(path, "-") == 0 ? "./-" : path, MAX_TABLE_BYTES, NULL, err);
    if (status == SCAST_OK && !is_remembered(old.bytes) &&
        !find_foreign_line(&line, old.bytes, source))
        status = FAIL_MEMORY(err);
    free(old.bytes);
    if (line)
        status = FAIL(err, SCAST_EINPUT,
                      "it was edited or made elsewhere, and its line %zu would be lost; choose "
                      "another name, or remove it",
                      line);
    if (status != SCAST_OK)
        error_prefix(err, "-o would overwrite %s: ", shown(path).text);
    return status;
}

scast_status save_editable(struct buffer *buffer, const struct buffer *source, const char *path,
                           scast_error *err)
{
    scast_status status = buffer->failed || source->failed ? FAIL_MEMORY(err) : SCAST_OK;
    if (status == SCAST_OK && file_has_content(path))
        status = check_nothing_lost(path, source->text, err);
    if (status == SCAST_OK)
        status = file_replace(path, buffer->text, buffer->size, err);
    if (status == SCAST_OK && !file_is_stream(path))
        remember(buffer->text);
    buffer_free(buffer);
    return status;
}
