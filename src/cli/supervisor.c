#include "cli/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/terminal.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL = 128 };

/* Of --timeout. The rest is for starting, before and after. */
static const double PREPARATION_SHARE = 0.9;
static const double RELEASE_SECONDS = 0.5;

struct supervision {
    const struct supervisor_options *options;
    struct preparation *preparation; /* NULL if there was no preparation */
    bool is_prepared;
    sigset_t watched, usual_mask;
    struct sigaction usual_for_children;
    pid_t keeper;
    int to_keeper;
};

static void watch_signals(struct supervision *s)
{
    static const int NUMBERS[] = {SIGHUP,  SIGINT,  SIGQUIT,   SIGTERM, SIGUSR1, SIGUSR2, SIGALRM,
                                  SIGXCPU, SIGURG,  SIGCHLD,   SIGPIPE, SIGXFSZ, SIGABRT, SIGTSTP,
                                  SIGCONT, SIGPROF, SIGVTALRM, SIGIO,   SIGPWR};
    /* With these arguments none of the calls can fail. */
    (void)sigemptyset(&s->watched);
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        (void)sigaddset(&s->watched, NUMBERS[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        (void)sigaddset(&s->watched, number);
    (void)sigprocmask(SIG_BLOCK, &s->watched, &s->usual_mask);
    (void)sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &s->usual_for_children);
}

static void tell(const struct supervision *s, bool is_warning, const char *line)
{
    const char *directory = s->options->directory;
    if (is_warning || !s->options->quiet)
        (void)fprintf(stderr, "stripecast: %s%s%s%s\n", is_warning ? "warning: " : "",
                      directory ? shown(directory).text : "", directory ? ": " : "", line);
}

static void tell_outcome(struct supervision *s, bool has_ended)
{
    const struct preparation *h = s->preparation;
    enum preparation_stage stage = h->stage;
    s->is_prepared = stage == STAGE_DONE;
    struct phrase cause =
        has_ended ? phrase_of("the preparation broke off")
                  : phrase_of("the job does not wait more than %g s", s->options->timeout);
    const char *state = stage == STAGE_DECIDING ? NOTHING_SET
                        : stage == STAGE_SET    ? "the layout was set, but no hints"
                                                : LAYOUT_IN_DOUBT;
    tell(s, !s->is_prepared || h->is_warning,
         s->is_prepared ? h->line : phrase_of("%s: %s", state, cause.text).text);
}

static void prepare(struct supervision *s)
{
    double end = clock_steady() + PREPARATION_SHARE * s->options->timeout;
    int done[2];
    void *memory = mmap(NULL, sizeof *s->preparation, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    bool has_pipe = memory != MAP_FAILED && pipe2(done, O_CLOEXEC) == 0;
    pid_t helper = has_pipe ? fork() : -1;
    int failure = errno;
    if (helper == 0) {
        (void)signal(SIGXFSZ, SIG_IGN);
        (void)sigprocmask(SIG_SETMASK, &s->usual_mask, NULL);
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
        s->options->prepare(memory);
        _exit(0);
    }
    if (has_pipe)
        close(done[1]);
    if (helper > 0) {
        bool has_ended = file_await(done[0], POLLIN, end);
        (void)kill(helper, SIGKILL); /* it is not waited for, as it may hang in the file system */
        s->preparation = memory;
        tell_outcome(s, has_ended);
    } else {
        tell(s, true, phrase_of(NOTHING_SET ": %s", strerror(failure)).text);
    }
    if (has_pipe)
        close(done[0]);
}

/* Starts the process that renews the lease, and gives it back when `fd` ends. That process keeps
 * the signals blocked, so that it can still do so when the job is cancelled. If it cannot be
 * started, the lease expires. */
static pid_t start_keeper(const struct supervision *s, int fd, int other_end)
{
    const struct preparation *h = s->preparation;
    pid_t keeper = fork();
    if (keeper != 0)
        return keeper;
    int nothing = open("/dev/null", O_RDWR);
    if (other_end >= 0)
        close(other_end);
    /* Whoever reads the job's output must not wait for us. */
    if (dup2(nothing, STDOUT_FILENO) >= 0 && dup2(nothing, STDERR_FILENO) >= 0)
        lease_hold(&h->service, h->lease, h->lease_seconds,
                   s->is_prepared && h->keeps_lease ? fd : nothing);
    _exit(0);
}

static void keep_lease(struct supervision *s)
{
    int ends[2];
    if (!s->preparation || !s->preparation->lease ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    s->keeper = start_keeper(s, ends[1], ends[0]);
    s->to_keeper = ends[0];
    close(ends[1]);
}

static void release_lease(const struct supervision *s)
{
    if (s->keeper > 0 && shutdown(s->to_keeper, SHUT_WR) == 0 &&
        !file_await(s->to_keeper, POLLIN, clock_steady() + RELEASE_SECONDS))
        (void)kill(s->keeper, SIGKILL);
}

static _Noreturn void become_job(const struct supervision *s, char **command)
{
    for (char *v = s->is_prepared ? s->preparation->variables : NULL; v && *v; v += strlen(v) + 1)
        (void)putenv(v); /* the job runs without it too */
    (void)sigaction(SIGCHLD, &s->usual_for_children, NULL);
    (void)sigprocmask(SIG_SETMASK, &s->usual_mask, NULL);
    execvp(command[0], command);
    int failure = errno;
    print_error(phrase_of("cannot run %s: %s", shown(command[0]).text, strerror(failure)).text);
    _exit(failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* Lets a signal that we block have its usual effect on this process, such as stopping or ending it.
 */
static void raise_by_default(int number)
{
    sigset_t only;
    (void)sigemptyset(&only);
    (void)sigaddset(&only, number);
    (void)sigprocmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
    (void)sigprocmask(SIG_BLOCK, &only, NULL);
}

/* Returns the job's status. `early` has the signals that came before it was there. */
static int follow(const struct supervision *s, pid_t job, sigset_t *early)
{
    for (int status = 0;;) {
        siginfo_t info;
        int number = sigwaitinfo(&s->watched, &info);
        if (number == SIGCHLD && waitpid(job, &status, WNOHANG) == job)
            return status;
        if (number < 0 || number == SIGCHLD || info.si_pid == getpid())
            continue; /* we send ourselves SIGPIPE if our line cannot be written */
        /* The keys of a terminal have reached the job already. */
        bool is_typed = info.si_code == SI_KERNEL &&
                        (number == SIGINT || number == SIGQUIT || number == SIGTSTP);
        if (!is_typed || sigismember(early, number))
            (void)kill(job, number);
        (void)sigdelset(early, number);
        if (number == SIGTSTP)
            raise_by_default(number);
    }
}

static int end_like(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* ours must not replace the job's */
    (void)signal(WTERMSIG(status), SIG_DFL);
    raise_by_default(WTERMSIG(status));
    return EXIT_SIGNAL + WTERMSIG(status);
}

int supervise_job(const struct supervisor_options *options, char **command)
{
    struct supervision s = {.options = options};
    watch_signals(&s);
    /* No pipe of ours may take the place of a closed stream. The job finds them closed again. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", O_RDWR | O_CLOEXEC);
    if (options->mistake)
        tell(&s, true, phrase_of(NOTHING_SET ": %.220s", options->mistake).text);
    else
        prepare(&s);
    keep_lease(&s);
    if (!command) {
        release_lease(&s);
        return EXIT_SUCCESS;
    }
    sigset_t early;
    (void)sigpending(&early);
    pid_t self = getpid();
    pid_t child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != self))
        _exit(EXIT_FAILURE); /* to kill this command is to kill the job */
    if (child <= 0)          /* where there can be no other process, this one becomes the job */
        become_job(&s, command);
    int status = follow(&s, child, &early);
    release_lease(&s);
    return end_like(status);
}

void supervise_for_plugin(const struct supervisor_options *options, struct buffer *output)
{
    struct supervision s = {.options = options};
    watch_signals(&s);
    prepare(&s);
    if (s.preparation && s.preparation->lease)
        (void)start_keeper(&s, STDIN_FILENO, -1);
    for (const char *v = s.preparation && s.is_prepared ? s.preparation->variables : ""; *v;
         v += strlen(v) + 1)
        buffer_add_bytes(output, v, strlen(v) + 1);
}
