/* Linked into a copy of the program, whose ioctls then go to tests/stand-ins/beegfs-client. The
 * user is root if $STAND_IN_ROOT is set, and may not read BeeGFS's key if $STAND_IN_NO_KEY is. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fs/beegfs_abi.h"
#include "fs/tool.h"

/* The stand-in's status is the errno. */
static int ask(char answer[PATH_MAX], const char *verb, int fd, const struct beegfs_new_file *file)
{
    struct arena arena = {0};
    struct words words = tool_words(&arena, (const char *[]){"beegfs-client", verb, NULL});
    words_add(&words, "/proc/%d/fd/%d", getpid(), fd);
    if (file) {
        words_add(&words, "%s", file->name);
        words_add(&words, "%o", file->mode);
        words_add(&words, "%u", file->count);
        words_add(&words, "%u", file->chunk_size);
    }
    struct child child;
    if (child_run(&child, &words, (struct child_limits){.seconds = 60}, NULL) != SCAST_OK)
        child = (struct child){.code = ENOTTY, .output = arena_text(&arena, "")};
    answer[0] = '\0';
    text_append(answer, PATH_MAX, "%s", child.output);
    arena_free(&arena);
    errno = child.code;
    return child.code ? -1 : 0;
}

/* The stand-in prints TYPE SIZE COUNT, and then ID PRIMARY for each target. */
static unsigned number_at(const char *answer, size_t index)
{
    for (; index > 0; index--)
        (void)next_word(&answer);
    return (unsigned)strtoul(answer, NULL, 10);
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_ioctl(int fd, unsigned long request, void *argument);
int __wrap_ioctl(int fd, unsigned long request, void *argument);
int __real_access(const char *path, int mode);
int __wrap_access(const char *path, int mode);
int __wrap_getresuid(uid_t *real, uid_t *effective, uid_t *saved);

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
    static char pattern[PATH_MAX]; /* of the file that was last asked about */
    if (request == BEEGFS_GET_CONFIG_FILE)
        return ask(((struct beegfs_config_file *)argument)->path, "config", fd, NULL);
    if (request == BEEGFS_CREATE_FILE)
        return ask(pattern, "create", fd, argument);
    if (request == BEEGFS_GET_STRIPE_INFO) {
        int result = ask(pattern, "info", fd, NULL);
        *(struct beegfs_stripe_info *)argument = (struct beegfs_stripe_info){
            number_at(pattern, 0), number_at(pattern, 1), (uint16_t)number_at(pattern, 2)};
        return result;
    }
    if (request != BEEGFS_GET_STRIPE_TARGET)
        return __real_ioctl(fd, request, argument);
    struct beegfs_stripe_target *target = argument;
    target->id = number_at(pattern, 3 + 2 * target->index);
    target->primary = number_at(pattern, 4 + 2 * target->index);
    return 0;
}

int __wrap_access(const char *path, int mode)
{
    if (!is_set("STAND_IN_NO_KEY") || !strstr(path, "connauthfile"))
        return __real_access(path, mode);
    errno = EACCES;
    return -1;
}

int __wrap_getresuid(uid_t *real, uid_t *effective, uid_t *saved)
{
    *real = *effective = *saved = is_set("STAND_IN_ROOT") ? 0 : 2001;
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
