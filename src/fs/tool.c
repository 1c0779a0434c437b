#include "fs/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

struct words tool_words(struct arena *arena, const char *const *start)
{
    struct words words = {.arena = arena};
    for (; *start; start++)
        words_add(&words, "%s", *start);
    return words;
}

scast_status tool_command(struct words *out, struct arena *arena, const struct fs_driver *driver,
                          enum fs_verb verb, const struct layout *layout, scast_error *err)
{
    *out = tool_words(arena, driver->verbs[verb]);
    if (!driver->verbs[verb][0])
        return FAIL(err, SCAST_EINPUT, "%s has no such command", driver->title);
    scast_status status = SCAST_OK;
    if (layout && is_progressive(layout) && !driver->has_components)
        status = FAIL(err, SCAST_EINPUT, "it has no progressive layouts");
    else if (layout)
        status = driver->add_options(out, layout, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s cannot take this layout: ", driver->title);
    return status;
}

struct phrase tool_size(uint64_t bytes, const char *kib, const char *mib)
{
    bool is_whole_mib = bytes % (1U << 20) == 0;
    return phrase_of("%llu%s", (unsigned long long)(bytes >> (is_whole_mib ? 20 : 10)),
                     is_whole_mib ? mib : kib);
}

scast_status tool_query(const char **output, const struct filesystem *fs, const struct words *words,
                        scast_error *err)
{
    struct child child;
    *output = "";
    TRY(child_run(&child, words, fs->limits, err));
    *output = child.end == CHILD_EXITED ? child.output : "";
    return child_succeeded(&child) ? SCAST_OK : child_failure(&child, words, fs->limits, err);
}

scast_status list_action(struct filesystem *fs, const struct words *words, scast_error *err)
{
    struct fs_action action = {.command = words_shown(words)};
    struct fs_action **end = &fs->actions;
    while (*end)
        end = &(*end)->next;
    *end = fs->memory.failed ? NULL : arena_copy(&fs->memory, &action, 1, sizeof action);
    return *end ? SCAST_OK : FAIL_MEMORY(err);
}

scast_status tool_change(struct filesystem *fs, const struct words *words, scast_error *err)
{
    const char *output;
    TRY(list_action(fs, words, err));
    return fs->is_dry ? SCAST_OK : tool_query(&output, fs, words, err);
}

scast_status attribute_get(char *value, size_t size, const char *path, const char *name,
                           scast_error *err)
{
    ssize_t length = getxattr(path, name, value, size - 1);
    value[length > 0 ? length : 0] = '\0';
    return length >= 0 || errno == ENODATA
               ? SCAST_OK
               : FAIL_ERRNO(err, errno, "cannot read %s of %s", name, shown(path).text);
}

scast_status attribute_set(struct filesystem *fs, const char *path, const char *name,
                           const char *value, enum attribute_form form, scast_error *err)
{
    struct words same = TOOL(fs, "setfattr", *value ? "-n" : "-x", name);
    if (*value) {
        words_add(&same, "-v");
        words_add(&same, form == WITH_NUL ? "\"%s\\000\"" : "%s", value);
    }
    size_t size = strlen(value) + (form == WITH_NUL);
    words_add(&same, "%s", path);
    TRY(list_action(fs, &same, err));
    if (fs->is_dry || (*value ? setxattr(path, name, value, size, 0) == 0
                              : removexattr(path, name) == 0 || errno == ENODATA))
        return SCAST_OK;
    int cause = errno;
    error_set_errno(err, cause, "cannot change %s of %s", name, shown(path).text);
    errno = cause;
    return SCAST_EIO;
}

void sample_file_name(char path[PATH_MAX], const char *directory)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_REALTIME, &now);
    path[0] = '\0';
    text_append(path, PATH_MAX, "%s/.stripecast-sample-%x-%llx-%lx", directory, (unsigned)getpid(),
                (unsigned long long)now.tv_sec, (unsigned long)now.tv_nsec);
}

scast_status sample_file_make(char path[PATH_MAX], const char *directory, uint64_t size,
                              scast_error *err)
{
    struct rlimit limit; /* a write past it would end the process */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return FAIL_ERRNO(err, EFBIG, "cannot create a file in %s", shown(directory).text);
    sample_file_name(path, directory);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int failure = fd < 0 || (size > 0 && pwrite(fd, "", 1, (off_t)size - 1) != 1) ? errno : 0;
    if (fd >= 0 && close(fd) != 0)
        failure = errno;
    if (fd >= 0 && failure)
        unlink(path);
    return failure ? FAIL_ERRNO(err, failure, "cannot create a file in %s", shown(directory).text)
                   : SCAST_OK;
}

struct phrase next_word(const char **text)
{
    const char *start = *text + strspn(*text, " \t\r\n");
    size_t length = strcspn(start, " \t\r\n");
    *text = start + length;
    return phrase_of("%.*s", (int)size_min(length, sizeof(struct phrase)), start);
}

bool next_line(char *line, size_t size, const char **text)
{
    if (!**text)
        return false;
    size_t length = strcspn(*text, "\n");
    size_t kept = size_min(length - (length > 0 && (*text)[length - 1] == '\r'), size - 1);
    memcpy(line, *text, kept);
    line[kept] = '\0';
    *text += length + ((*text)[length] == '\n');
    return true;
}

struct phrase word_after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    at = at ? at + strlen(label) : "";
    return next_word(&at);
}

bool digits_parse(uint64_t *out, const char *text, uint64_t most)
{
    *out = 0;
    for (const char *digit = text; is_digit(*digit); digit++) {
        uint64_t value = (uint64_t)(*digit - '0');
        if (value > most || *out > (most - value) / 10)
            return false;
        *out = *out * 10 + value;
    }
    return is_digit(*text);
}

scast_status tool_striping(struct striping *out, const char *count, const char *size,
                           scast_error *err)
{
    uint64_t number;
    if (!digits_parse(&number, count, MAX_COUNT) ||
        !digits_parse(&out->stripe_size, size, 1ULL << 40))
        return FAIL(err, SCAST_EINPUT, "it shows no count and stripe size that can be understood");
    out->count = (uint32_t)number;
    char suffix = to_lower(size[strspn(size, "0123456789")]);
    if (out->stripe_size < 1U << 30)
        out->stripe_size <<= suffix == 'k' ? 10 : suffix == 'm' ? 20 : suffix == 'g' ? 30 : 0;
    return SCAST_OK;
}

scast_status found_set_striping(struct found_layout *found, const char *count, const char *size,
                                scast_error *err)
{
    found->layout.count = 1;
    found->layout.components->end = TO_END_OF_FILE;
    return tool_striping(&found->layout.components->striping, count, size, err);
}

void name_copy(char name[NAME_SIZE], const char *text)
{
    name[0] = '\0';
    text_append(name, NAME_SIZE, "%s", text);
    text_make_printable(name);
}

scast_status targets_add(struct targets *targets, uint64_t id, bool is_usable, const char *state,
                         const char *server, scast_error *err)
{
    if (targets->count == MAX_COUNT || id > UINT32_MAX)
        return FAIL(err, SCAST_ELIMIT, "there are more than the limit of %d targets", MAX_COUNT);
    if (!array_reserve(&targets->list, &targets->capacity, targets->count + 1,
                       sizeof *targets->list))
        return FAIL_MEMORY(err);
    struct target *target = &targets->list[targets->count++];
    *target = (struct target){.id = (uint32_t)id, .is_usable = is_usable};
    name_copy(target->state, state);
    name_copy(target->server, server);
    return SCAST_OK;
}

void found_add_target(struct found_layout *found, const char *digits)
{
    uint64_t id;
    if (found->target_count < MAX_FILE_TARGETS && digits_parse(&id, digits, UINT32_MAX))
        found->targets[found->target_count++] = (uint32_t)id;
}
