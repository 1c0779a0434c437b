#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum { MAX_OUTPUT = 16 << 20, READ_STEP = 1 << 16, POLL_MS = 20, QUOTED_BYTES = 400 };
enum { MAX_CLOSED = 4096 };
#define MAX_OUTPUT_FILE ((rlim_t)8 << 30)

void words_add(struct words *words, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *word;
    if (words->count == MAX_WORDS || vasprintf(&word, format, args) < 0)
        words->arena->failed = true;
    else if (arena_own(words->arena, word))
        words->list[words->count++] = word;
    va_end(args);
}

bool words_split(struct words *words, const char *text)
{
    char *word = arena_text(words->arena, text);
    char quote = '\0';
    while (word && *(text += strspn(text, " \t\n"))) {
        size_t length = 0;
        for (; *text && (quote || !strchr(" \t\n", *text)); text++)
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? '\0' : *text);
            else
                word[length++] = *text;
        words_add(words, "%.*s", (int)length, word);
    }
    return !quote;
}

char *words_shown(const struct words *words)
{
    size_t size = words->directory ? 4 * strlen(words->directory) + sizeof "(cd '' && )" : 1;
    for (size_t i = 0; i < words->count; i++)
        size += 4 * strlen(words->list[i]) + 4; /* if it were all quotes */
    char *text = ARENA_NEW(words->arena, char, size);
    if (text && words->directory) {
        text_append(text, size, "(cd ");
        (void)text_shell_word(strchr(text, '\0'), size - strlen(text), words->directory);
        text_append(text, size, " && ");
    }
    for (size_t i = 0; text && i < words->count; i++) {
        text_append(text, size, "%s", i ? " " : "");
        (void)text_shell_word(strchr(text, '\0'), size - strlen(text), words->list[i]);
    }
    if (text) {
        text_append(text, size, "%s", words->directory ? ")" : "");
        text_make_printable(text);
    }
    return text;
}

enum { OUTPUT, ERRORS, START_FAILURE, PIPES };

struct child_process {
    pid_t pid, watcher;
    int to_watcher;
    struct pollfd pipes[PIPES];
    struct content got[PIPES];
    size_t capacity[PIPES];
    bool has_ended, has_failed, is_cut, lacks_memory;
};

/* So that the watcher keeps no lock taken and no reader waiting. */
static void close_all_but_input(void)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, STDIN_FILENO + 1, ~0U, 0) == 0)
        return;
#endif
    for (int fd = STDIN_FILENO + 1; fd < MAX_CLOSED; fd++)
        close(fd);
}

/* Ends the program's process group if we are killed, which the kernel would do only for the program
 * itself. `fd` gives the group's number, and ends when we do. */
_Noreturn static void watch(int fd, double grace)
{
    sigset_t all;
    pid_t group = 0;
    char more;
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_SETMASK, &all, NULL);
    (void)setpgid(0, 0);
    bool has_input = dup2(fd, STDIN_FILENO) >= 0;
    close_all_but_input();
    if (has_input && read(STDIN_FILENO, &group, sizeof group) == sizeof group && group > 1 &&
        read(STDIN_FILENO, &more, 1) == 0) {
        bool is_there = kill(-group, SIGTERM) == 0;
        for (double end = clock_steady() + grace; is_there && clock_steady() < end;) {
            (void)poll(NULL, 0, POLL_MS);
            is_there = kill(-group, 0) == 0;
        }
        if (is_there)
            (void)kill(-group, SIGKILL);
    }
    _exit(0); /* the forked child */
}

/* Returns 0 or an errno. */
static int start_watcher(struct child_process *r, double grace)
{
    int pair[2];
    if (pipe2(pair, O_CLOEXEC) != 0)
        return errno;
    r->watcher = fork();
    int failure = r->watcher < 0 ? errno : 0;
    if (r->watcher == 0)
        watch(pair[0], grace);
    if (!failure)
        (void)setpgid(r->watcher, r->watcher); /* a signal to our own group must spare it */
    close(pair[0]);
    r->to_watcher = pair[1];
    return failure;
}

static void end_watcher(const struct child_process *r)
{
    if (r->watcher > 0 && kill(r->watcher, SIGKILL) == 0)
        while (waitpid(r->watcher, NULL, 0) < 0 && errno == EINTR)
            continue;
    if (r->to_watcher >= 0)
        close(r->to_watcher);
}

/* Only calls that are safe between fork and exec. */
_Noreturn static void become(const struct words *words, const int ends[PIPES], int to_watcher)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    pid_t group = getpid();
    sigset_t none;
    if (words->output) /* it fails only where the limit is already lower */
        (void)setrlimit(RLIMIT_FSIZE, &(struct rlimit){MAX_OUTPUT_FILE, MAX_OUTPUT_FILE});
    if (sigemptyset(&none) == 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
        setpgid(0, 0) == 0 && write(to_watcher, &group, sizeof group) == sizeof group &&
        dup2(nothing, STDIN_FILENO) >= 0 &&
        dup2(words->output ? words->output : ends[OUTPUT], STDOUT_FILENO) >= 0 &&
        dup2(ends[ERRORS], STDERR_FILENO) >= 0 &&
        (!words->directory || chdir(words->directory) == 0))
        execvp(words->list[0], words->list);
    int failure = errno;
    (void)!write(ends[START_FAILURE], &failure, sizeof failure);
    _exit(127); /* the forked child */
}

/* Returns 0 or an errno. */
static int start(struct child_process *r, const struct words *words, double grace)
{
    int ends[PIPES];
    int failure = start_watcher(r, grace);
    for (size_t i = 0; i < PIPES; i++) {
        int pair[2] = {-1, -1};
        if (pipe2(pair, O_CLOEXEC) != 0)
            failure = errno;
        r->pipes[i] = (struct pollfd){.fd = pair[0], .events = POLLIN};
        ends[i] = pair[1];
    }
    if (!failure && (r->pid = fork()) < 0)
        failure = errno;
    if (!failure && r->pid == 0)
        become(words, ends, r->to_watcher);
    if (!failure)
        (void)setpgid(r->pid, r->pid); /* whichever of the two comes first */
    for (size_t i = 0; i < PIPES; i++)
        if (ends[i] >= 0)
            close(ends[i]);
    return failure;
}

/* Returns whether any pipe had something. */
static bool collect(struct child_process *r, int wait_ms)
{
    bool is_open = r->pipes[OUTPUT].fd >= 0 || r->pipes[ERRORS].fd >= 0;
    struct pollfd ready[PIPES]; /* a copy, as GCC 12 misjudges the size of the member */
    memcpy(ready, r->pipes, sizeof ready);
    if (poll(ready, PIPES, is_open ? wait_ms : wait_ms > 0) <= 0)
        return false;
    for (size_t i = 0; i < PIPES; i++) {
        struct content *got = &r->got[i];
        if (r->pipes[i].fd < 0 || !ready[i].revents)
            continue;
        bool fits = got->size < MAX_OUTPUT &&
                    array_reserve(&got->bytes, &r->capacity[i], got->size + READ_STEP + 1, 1);
        ssize_t size = fits ? read(r->pipes[i].fd, got->bytes + got->size, READ_STEP) : 0;
        r->is_cut |= got->size >= MAX_OUTPUT;
        r->lacks_memory |= !fits;
        if (size > 0) {
            got->size += (size_t)size;
        } else if (size == 0 || errno != EINTR) {
            close(r->pipes[i].fd);
            r->pipes[i].fd = -1;
        }
    }
    return true;
}

/* It is not reaped here, so that its number cannot pass to another process. */
static void follow(struct child_process *r, double seconds, const volatile sig_atomic_t *stop)
{
    double end = clock_steady() + seconds;
    while (!r->has_ended && clock_steady() < end && !(stop && *stop)) {
        collect(r, POLL_MS);
        siginfo_t info = {0};
        r->has_ended = waitid(P_PID, (id_t)r->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0
                           ? info.si_pid != 0
                           : errno != EINTR;
        r->has_failed = info.si_pid != 0 && (info.si_code != CLD_EXITED || info.si_status != 0);
    }
}

static void await(struct child *out, struct child_process *r, struct child_limits limits)
{
    follow(r, limits.seconds, limits.stop);
    bool in_time = r->has_ended;
    if (!in_time) {
        (void)kill(-r->pid, SIGTERM);
        follow(r, limits.grace, NULL);
        (void)kill(-r->pid, SIGKILL);
        follow(r, limits.grace, NULL); /* one that hangs in the kernel is left behind */
    } else if (r->has_failed) {
        (void)kill(-r->pid, SIGKILL); /* a wrapper's child must not finish the work later */
    }
    while (collect(r, 0))
        continue;
    int status = 0;
    bool is_reaped = waitpid(r->pid, &status, WNOHANG) == r->pid;
    if (!in_time)
        out->end = limits.stop && *limits.stop ? CHILD_STOPPED : CHILD_TIMED_OUT;
    else
        out->end = is_reaped && WIFEXITED(status) ? CHILD_EXITED : CHILD_KILLED;
    out->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
}

static char *keep(struct arena *arena, const struct content *got)
{
    char *text = ARENA_NEW(arena, char, got->size + 1);
    if (text && got->size > 0)
        memcpy(text, got->bytes, got->size);
    return text;
}

scast_status child_run(struct child *out, const struct words *words, struct child_limits limits,
                       scast_error *err)
{
    if (words->count == MAX_WORDS)
        return FAIL(err, SCAST_ELIMIT, "a command has more than the limit of %d words", MAX_WORDS);
    TRY_MEMORY(!words->arena->failed, err);
    if (words->count == 0)
        return FAIL(err, SCAST_EINPUT, "the command is empty");
    struct child_process r = {.to_watcher = -1};
    int failure = start(&r, words, limits.grace);
    if (!failure)
        await(out, &r, limits);
    end_watcher(&r);
    if (r.got[START_FAILURE].size == sizeof failure)
        memcpy(&failure, r.got[START_FAILURE].bytes, sizeof failure);
    out->output = keep(words->arena, &r.got[OUTPUT]);
    out->errors = keep(words->arena, &r.got[ERRORS]);
    for (size_t i = 0; i < PIPES; i++) {
        if (r.pipes[i].fd >= 0)
            close(r.pipes[i].fd);
        free(r.got[i].bytes);
    }
    if (failure)
        return FAIL_ERRNO(err, failure, "cannot run %s", shown(words->list[0]).text);
    if (r.is_cut)
        return FAIL(err, SCAST_ELIMIT, "%s printed more than can be read",
                    shown(words->list[0]).text);
    return words->arena->failed || r.lacks_memory ? FAIL_MEMORY(err) : SCAST_OK;
}

/* The start of what it said, on one line and without rules of dashes. */
static void quote(char said[QUOTED_BYTES], const char *text)
{
    said[0] = '\0';
    while (*(text += strspn(text, " \t\r\n")) && strlen(said) + 8 < QUOTED_BYTES) {
        size_t length = strcspn(text, " \t\r\n");
        if (length < 4 || strspn(text, "-=*") < length)
            text_append(said, QUOTED_BYTES, "%s%.*s", *said ? " " : ": ", (int)length, text);
        text += length;
    }
    text_make_printable(said);
}

scast_status child_failure(const struct child *child, const struct words *words,
                           struct child_limits limits, scast_error *err)
{
    char said[QUOTED_BYTES];
    quote(said, child->errors);
    if (!*said)
        quote(said, child->output);
    struct phrase how =
        child->end == CHILD_EXITED   ? phrase_of("ended with status %d", child->code)
        : child->end == CHILD_KILLED ? phrase_of("was killed by signal %d", child->code)
        : child->end == CHILD_STOPPED
            ? phrase_of("was interrupted")
            : phrase_of("did not end within %s", duration_shown(limits.seconds).text);
    return FAIL(err, SCAST_EIO, "%s %s%s", shown(file_base_name(words->list[0])).text, how.text,
                said);
}

bool program_beside(char path[PATH_MAX], const char *name)
{
    if (!realpath("/proc/self/exe", path))
        return false;
    size_t folder = (size_t)(file_base_name(path) - path);
    return text_copy(path + folder, PATH_MAX - folder, name) && access(path, X_OK) == 0;
}

char *program_find(struct arena *arena, const char *name)
{
    for (const char *path = getenv("PATH"); path && *path;) {
        char place[PATH_MAX] = "";
        int length = (int)strcspn(path, ":");
        text_append(place, sizeof place, "%.*s/%s", length ? length : 1, length ? path : ".", name);
        if (access(place, X_OK) == 0)
            return arena_text(arena, place);
        path += length + (path[length] == ':');
    }
    return NULL;
}
