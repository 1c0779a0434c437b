#include "cli/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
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
static const double PREPARATION_SHARE = 0.95;
static const double RELEASE_SECONDS = 0.5;
/* Unless --timeout is longer. It is well within the 30 s that Slurm gives a cancelled job by
 * default. */
static const double CLEAN_UP_SECONDS = 10;

struct supervision {
    const struct supervisor_options *options;
    struct preparation *preparation; /* NULL if there was no preparation */
    const struct outcome *outcome;   /* with which the job starts; or NULL */
    sigset_t watched, usual_mask;
    struct sigaction usual_for_children;
    pid_t preparer, counter, keeper;
    int to_tasks, to_keeper;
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

bool preparation_reach(struct preparation *preparation, enum preparation_stage stage,
                       const struct outcome *outcome)
{
    if (outcome)
        preparation->outcomes[stage] = *outcome;
    preparation->stage = stage;
    atomic_thread_fence(memory_order_seq_cst);
    return !preparation->is_late;
}

static void tell_outcome(struct supervision *s, enum preparation_stage stage, bool has_ended)
{
    struct phrase cause =
        has_ended ? phrase_of("the preparation broke off")
                  : phrase_of("the job does not wait more than %g s", s->options->timeout);
    char line[LINE_SIZE + sizeof cause] = "";
    s->outcome = stage >= STAGE_PLACING ? &s->preparation->outcomes[stage] : NULL;
    text_append(line, sizeof line, "%s",
                s->outcome               ? s->outcome->line
                : stage == STAGE_SETTING ? LAYOUT_IN_DOUBT
                                         : NOTHING_SET);
    if (stage < STAGE_CHECKING)
        text_append(line, sizeof line, ": %s", cause.text);
    tell(s, stage < STAGE_CHECKING || s->outcome->is_warning, line);
}

static struct preparation *own_preparation; /* for the signal handler */

static void on_supervisor_death(int number)
{
    (void)number;
    own_preparation->is_late = true;
    if (own_preparation->stage == STAGE_STARTING)
        _exit(0);
}

/* So that a kill also ends the tool that is at work. */
static void stop_if_supervisor_dies(struct preparation *preparation)
{
    sigset_t death;
    struct sigaction action = {.sa_handler = on_supervisor_death, .sa_flags = SA_RESTART};
    own_preparation = preparation;
    (void)sigemptyset(&death);
    (void)sigaddset(&death, SIGRTMAX);
    (void)sigaction(SIGRTMAX, &action, NULL);
    (void)sigprocmask(SIG_UNBLOCK, &death, NULL);
    (void)prctl(PR_SET_PDEATHSIG, SIGRTMAX);
}

/* It keeps the signals blocked, so that it can still clean up when the job is cancelled. `done` is
 * closed when the work before the job is, and `job` ends when the job does. */
static _Noreturn void do_task(const struct task *task, struct preparation *preparation, int done,
                              int job)
{
    char ignored[64];
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    /* The job's input is not ours to read, under whatever name a file leads to it. */
    job = job == STDIN_FILENO ? fcntl(job, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : job;
    if (job < 0)
        _exit(0);
    (void)dup2(nothing, STDIN_FILENO);
    /* Whoever reads the job's output must not wait for us. */
    (void)dup2(nothing, STDOUT_FILENO);
    task->before(preparation);
    (void)dup2(nothing, STDERR_FILENO);
    close(done);
    while (!file_await(job, POLLIN, INFINITY) || read(job, ignored, sizeof ignored) > 0)
        continue;
    task->after(preparation);
    _exit(0);
}

static pid_t start_task(const struct supervision *s, const struct task *task, int done, int job)
{
    pid_t process = task->before ? fork() : 0;
    if (process != 0 || !task->before)
        return process;
    if (s->to_tasks >= 0) {
        close(s->to_tasks);
        /* So that it can clean up after the job's process group is killed. A terminal must not stop
         * it for its notes. */
        (void)signal(SIGTTOU, SIG_IGN);
        (void)setpgid(0, 0);
    }
    if (task == &s->options->prepare)
        stop_if_supervisor_dies(s->preparation);
    do_task(task, s->preparation, done, job);
}

/* Returns whether the work before the job has ended in time, or an errno in `*failure`. */
static bool await_tasks(struct supervision *s, int job, int *failure)
{
    int prepared[2];
    int counted[2] = {-1, -1};
    double deadline = s->preparation->deadline;
    if (pipe2(prepared, O_CLOEXEC) != 0) {
        *failure = errno;
        return false;
    }
    if (!s->options->mistake &&
        (s->preparer = start_task(s, &s->options->prepare, prepared[1], job)) < 0)
        *failure = errno;
    close(prepared[1]);
    if (pipe2(counted, O_CLOEXEC) == 0) {
        s->counter = start_task(s, &s->options->count, counted[1], job);
        close(counted[1]);
        (void)file_await(counted[0], POLLIN, deadline);
        close(counted[0]);
    }
    bool has_ended = file_await(prepared[0], POLLIN, deadline);
    close(prepared[0]);
    return has_ended;
}

/* `job` reaches its end when the job does; with -1, that is this process's to say. */
static void prepare(struct supervision *s, int job)
{
    double deadline = clock_steady() + PREPARATION_SHARE * s->options->timeout;
    int ends[2] = {-1, job};
    int failure = 0;
    bool has_ended = false;
    void *memory = mmap(NULL, sizeof *s->preparation, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED ||
        (job < 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0))
        failure = errno;
    s->to_tasks = ends[0];
    if (!failure) {
        s->preparation = memory;
        s->preparation->deadline = deadline;
        s->preparation->job = job < 0 ? getpid() : 0;
        has_ended = await_tasks(s, ends[1], &failure);
        if (job < 0)
            close(ends[1]);
    }
    if (failure || s->options->mistake) {
        const char *cause = s->options->mistake ? s->options->mistake : strerror(failure);
        tell(s, true, phrase_of(NOTHING_SET ": %.220s", cause).text);
        return;
    }
    s->preparation->is_late = true;
    atomic_thread_fence(memory_order_seq_cst);
    enum preparation_stage stage = s->preparation->stage;
    if (stage == STAGE_STARTING && s->preparer > 0)
        (void)kill(s->preparer, SIGKILL); /* it is not waited for, as it may hang in a read */
    tell_outcome(s, stage, has_ended);
}

static void finish_tasks(const struct supervision *s)
{
    if (s->to_tasks < 0 || shutdown(s->to_tasks, SHUT_WR) != 0)
        return;
    double seconds = larger(CLEAN_UP_SECONDS, s->options->timeout);
    if (file_await(s->to_tasks, POLLIN, clock_steady() + seconds)) {
        if (*s->preparation->last_warning)
            tell(s, true, s->preparation->last_warning);
        return;
    }
    const pid_t tasks[] = {s->preparer, s->counter};
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        if (tasks[i] > 0)
            (void)kill(tasks[i], SIGKILL);
    tell(s, true,
         phrase_of("cleaning up took more than %g s; the next run or undo finishes it", seconds)
             .text);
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
    if (s->to_tasks >= 0)
        close(s->to_tasks);
    /* Whoever reads the job's output must not wait for us. */
    if (dup2(nothing, STDOUT_FILENO) >= 0 && dup2(nothing, STDERR_FILENO) >= 0)
        lease_hold(&h->lease, s->outcome && s->outcome->keeps_lease ? fd : nothing);
    _exit(0);
}

static void keep_lease(struct supervision *s)
{
    int ends[2];
    if (!s->preparation || !has_lease_to_hold(&s->preparation->lease) ||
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
    for (const char *v = s->outcome ? s->outcome->variables : ""; *v; v += strlen(v) + 1) {
        char *copy = strdup(v);
        if (copy)
            (void)putenv(copy); /* the job runs without it too */
    }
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
    prepare(&s, -1);
    keep_lease(&s);
    if (!command) {
        release_lease(&s);
        finish_tasks(&s);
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
    finish_tasks(&s);
    return end_like(status);
}

void supervise_for_plugin(const struct supervisor_options *options, struct buffer *output)
{
    struct supervision s = {.options = options};
    watch_signals(&s);
    prepare(&s, STDIN_FILENO);
    if (s.preparation && has_lease_to_hold(&s.preparation->lease))
        (void)start_keeper(&s, STDIN_FILENO, -1);
    for (const char *v = s.outcome ? s.outcome->variables : ""; *v; v += strlen(v) + 1)
        buffer_add_bytes(output, v, strlen(v) + 1);
}
