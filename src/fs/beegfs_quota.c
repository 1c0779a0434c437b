/* BeeGFS's quotas of the user and the group in a pool. Its "inodes" are chunk files, of which a
 * file has one on each of its targets. */
#include <string.h>
#include <unistd.h>

#include "fs/beegfs_tool.h"
#include "fs/quota.h"
#include "fs/tool.h"

enum { LINE_SIZE = 1024 };

/* Words such as "unlimited", "-" and "?" give 0. */
static double number_at(const char *text)
{
    uint64_t number;
    return digits_parse(&number, text, INT64_MAX - 1) ? (double)number : 0;
}

static const char *after(const char *text, char separator)
{
    const char *at = strchr(text, separator);
    return at ? at + 1 : "";
}

/* `text` has the usage, and after the separator the limit. */
static void narrow_to_pair(struct allowance *allowance, const char *owner, const char *text,
                           char separator)
{
    allowance_narrow(allowance, owner, number_at(text), number_at(after(text, separator)));
}

/* A row is NAME,ID,BYTES,LIMIT,CHUNKS,LIMIT. */
static scast_status read_7(struct quota *out, struct filesystem *fs, const char *directory,
                           const char *pool, bool is_group, scast_error *err)
{
    const char *owner = is_group ? "group" : "user";
    struct words words =
        TOOL(fs, "beegfs-ctl", "--getquota", "--csv", is_group ? "--gid" : "--uid");
    words_add(&words, "%u", is_group ? group_of_new_files(directory) : geteuid());
    if (*pool)
        words_add(&words, "--storagepoolid=%s", pool);
    const char *text;
    TRY(beegfs_query(&text, fs, words, directory, NULL, err));
    for (char line[LINE_SIZE]; next_line(line, sizeof line, &text);) {
        const char *bytes = after(after(line, ','), ',');
        const char *chunks = after(after(bytes, ','), ',');
        narrow_to_pair(&out->bytes, owner, bytes, ',');
        narrow_to_pair(&out->objects, owner, chunks, ',');
    }
    return SCAST_OK;
}

/* A row is NAME ID TYPE POOL BYTES/LIMIT CHUNKS/LIMIT, for the user and for each of her groups. */
static scast_status read_8(struct quota *out, struct filesystem *fs, const char *directory,
                           const char *pool, scast_error *err)
{
    struct words words = TOOL(fs, "beegfs", "quota", "list-usage", "--raw");
    if (*pool)
        words_add(&words, "--pool=%s", pool);
    const char *text;
    TRY(beegfs_query(&text, fs, words, directory, NULL, err));
    double group = group_of_new_files(directory);
    for (char line[LINE_SIZE]; next_line(line, sizeof line, &text);) {
        const char *rest = line;
        struct phrase id = {""};
        struct phrase type = next_word(&rest);
        while (*type.text && !(is_digit(*id.text) && word_in(type.text, "user group"))) {
            id = type; /* a name may have blanks */
            type = next_word(&rest);
        }
        bool is_group = strcmp(type.text, "group") == 0;
        if (is_group && number_at(id.text) != group)
            continue;
        (void)next_word(&rest);
        const char *owner = is_group ? "group" : "user";
        narrow_to_pair(&out->bytes, owner, next_word(&rest).text, '/');
        narrow_to_pair(&out->objects, owner, next_word(&rest).text, '/');
    }
    return SCAST_OK;
}

scast_status beegfs_read_quota(struct quota *out, struct filesystem *fs, const char *directory,
                               const struct component *component, scast_error *err)
{
    if (is_beegfs8(fs))
        return read_8(out, fs, directory, component->pool, err);
    TRY(read_7(out, fs, directory, component->pool, false, err));
    return read_7(out, fs, directory, component->pool, true, err);
}
