/* Gives sbatch the options --stripecast-dir, --stripecast-like and --stripecast-flags, which do for
 * a whole batch script what `stripecast run` does for one command. In plugstack.conf:
 *
 *     optional /usr/lib/stripecast/spank.so /usr/bin/stripecast
 *
 * Nothing here runs in slurmctld or in a prolog, every hook reports success, and each wait has a
 * limit. It links nothing of stripecast, so that no fault of ours can be one of slurmstepd. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <slurm/slurm.h>
#include <slurm/spank.h>

SPANK_PLUGIN(stripecast, 1)

enum { DIRECTORY, LIKE, FLAGS, OPTIONS };
enum { MOST_WORDS = 256, START_MS = 1500, EXIT_MS = 500, RELEASE_MS = 10000 };
enum { OURS, KEEPERS }; /* the ends of the keeper's input */
enum { STEPD, TASK };   /* the ends of the channel */

static char values[OPTIONS][4096];

/* The keeper, which `run --hold` leaves behind, works until its input ends. The task makes that
 * socket and sends the other end through this pair, where it stays open until the task has ended.
 * So slurmstepd has no copy of the keeper's end, and can see when the keeper is done. */
static int channel[2] = {-1, -1};

/* Unless all of the environment is exported, older releases of sbatch drop the variables in which
 * they send a plugin's options. They keep those that begin with SLURM_. */
static const char *const VARIABLES[OPTIONS] = {"SLURM_STRIPECAST_DIR", "SLURM_STRIPECAST_LIKE",
                                               "SLURM_STRIPECAST_FLAGS"};

static int take_option(int option, const char *text, int is_remote)
{
    (void)is_remote;
    if (snprintf(values[option], sizeof *values, "%s", text ? text : "") >= (int)sizeof *values)
        values[option][0] = '\0';
    if (spank_context() == S_CTX_ALLOCATOR)
        (void)setenv(VARIABLES[option], values[option], 1);
    return 0;
}

/* They are removed, so that a job which this one submits does not inherit them. */
static void take_variables(spank_t spank)
{
    for (int i = 0; i < OPTIONS; i++) {
        if (!*values[i] &&
            spank_getenv(spank, VARIABLES[i], values[i], sizeof *values) != ESPANK_SUCCESS)
            values[i][0] = '\0';
        (void)spank_unsetenv(spank, VARIABLES[i]);
    }
}

int slurm_spank_init(spank_t spank, int argc, char **argv)
{
    static char names[OPTIONS][3][64] = {
        {"stripecast-dir", "DIR", "give this directory the layout that suits the job"},
        {"stripecast-like", "LOG", "the Darshan log of a job like this one"},
        {"stripecast-flags", "FLAGS", "more options of 'stripecast run'"}};
    (void)argc, (void)argv;
    for (int i = 0; i < OPTIONS; i++)
        (void)spank_option_register(spank, &(struct spank_option){.name = names[i][0],
                                                                  .arginfo = names[i][1],
                                                                  .usage = names[i][2],
                                                                  .has_arg = 1,
                                                                  .val = i,
                                                                  .cb = take_option});
    return 0;
}

/* Under SlurmdParameters=contain_spank, user_init and task_exit run in a clone of slurmstepd that
 * shares its memory but not its descriptors. This hook runs in slurmstepd itself. */
int slurm_spank_init_post_opt(spank_t spank, int argc, char **argv)
{
    (void)argc, (void)argv;
    uint32_t step = 0;
    if (spank_context() != S_CTX_REMOTE)
        return 0;
    take_variables(spank);
    bool is_wanted = *values[DIRECTORY] || *values[LIKE] || *values[FLAGS];
    if (is_wanted && spank_get_item(spank, S_JOB_STEPID, &step) == ESPANK_SUCCESS &&
        step == SLURM_BATCH_SCRIPT &&
        socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, channel) != 0)
        channel[STEPD] = channel[TASK] = -1;
    return 0;
}

/* One byte, with room for one descriptor. */
struct descriptor_message {
    struct msghdr header;
    struct iovec data;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void message_init(struct descriptor_message *m)
{
    *m = (struct descriptor_message){.header = {.msg_iov = &m->data,
                                                .msg_iovlen = 1,
                                                .msg_control = m->control,
                                                .msg_controllen = sizeof m->control},
                                     .data = {&m->byte, 1}};
}

static bool send_descriptor(int fd)
{
    struct descriptor_message message;
    message_init(&message);
    struct cmsghdr rights = {
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(message.control, &rights, sizeof rights);
    memcpy(message.control + CMSG_LEN(0), &fd, sizeof fd);
    return sendmsg(channel[TASK], &message.header, MSG_NOSIGNAL) == 1;
}

/* -1 if none was sent. */
static int receive_descriptor(void)
{
    struct descriptor_message message;
    int fd = -1;
    message_init(&message);
    if (recvmsg(channel[STEPD], &message.header, MSG_CMSG_CLOEXEC) == 1 &&
        message.header.msg_controllen >= CMSG_LEN(sizeof fd))
        memcpy(&fd, message.control + CMSG_LEN(0), sizeof fd);
    return fd;
}

static void become_stripecast(char *program, char **environment, int input, int output)
{
    static char fixed[][8] = {"run", "--hold", "--dir", "--like"};
    char *words[MOST_WORDS + 1] = {program, fixed[0], fixed[1]};
    size_t count = 3;
    for (size_t option = DIRECTORY; option <= LIKE; option++)
        if (*values[option]) {
            words[count++] = fixed[2 + option];
            words[count++] = values[option];
        }
    char *rest;
    for (char *word = strtok_r(values[FLAGS], " \t", &rest); word && count < MOST_WORDS;
         word = strtok_r(NULL, " \t", &rest))
        words[count++] = word;
    sigset_t none;
    if (sigemptyset(&none) == 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
        dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
        execve(program, words, environment);
    _exit(127);
}

static long long milliseconds(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* Returns the size, or -1 if the end did not come in time. */
static ssize_t read_to_end(int fd, char *buffer, size_t room, int patience)
{
    size_t size = 0;
    for (long long end = milliseconds() + patience, left = patience; left > 0;
         left = end - milliseconds()) {
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)left) <= 0)
            continue;
        ssize_t got = read(fd, buffer + size, room - size);
        if (got <= 0)
            return got < 0 ? -1 : (ssize_t)size;
        size += (size_t)got;
    }
    return -1;
}

/* Returns the process, or -1. `*output` is then what it prints. */
static pid_t start_stripecast(int *output, char *program, char **environment)
{
    int line[2];
    int printed[2];
    pid_t child = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        return -1;
    if (send_descriptor(line[OURS]) && pipe2(printed, O_CLOEXEC) == 0) {
        child = fork();
        if (child == 0)
            become_stripecast(program, environment, line[KEEPERS], printed[1]);
        close(printed[1]);
        *output = printed[0];
    }
    close(line[OURS]);
    close(line[KEEPERS]);
    return child;
}

/* In the process that is about to become the batch script. */
int slurm_spank_task_init(spank_t spank, int argc, char **argv)
{
    static char variables[1 << 16]; /* NAME=VALUE, each with a NUL */
    static char usual_program[] = "/usr/bin/stripecast";
    char **environment;
    uid_t user;
    if (channel[TASK] < 0 || spank_get_item(spank, S_JOB_UID, &user) != ESPANK_SUCCESS ||
        getuid() != user || geteuid() != user ||
        spank_get_item(spank, S_JOB_ENV, &environment) != ESPANK_SUCCESS)
        return 0;
    int output = -1;
    pid_t child = start_stripecast(&output, argc > 0 ? argv[0] : usual_program, environment);
    ssize_t size = child > 0 ? read_to_end(output, variables, sizeof variables - 1, START_MS) : -1;
    if (output >= 0)
        close(output);
    int status = -1;
    if (child > 0 && size < 0)
        (void)kill(child, SIGKILL);
    for (long long end = milliseconds() + EXIT_MS;
         size >= 0 && waitpid(child, &status, WNOHANG) == 0 && milliseconds() < end;)
        (void)poll(NULL, 0, 1);
    if (status != 0)
        (void)fputs("stripecast: warning: it failed or took too long; the job starts without "
                    "hints, and maybe without its layout\n",
                    stderr);
    for (char *name = variables; status == 0 && name < variables + size;) {
        char *next = name + strlen(name) + 1;
        char *equals = strchr(name, '=');
        if (equals) {
            *equals = '\0';
            (void)spank_setenv(spank, name, equals + 1, 1);
        }
        name = next;
    }
    return 0;
}

/* Before Slurm ends what is left of the job, so that the keeper can give the lease and the layout
 * back. */
int slurm_spank_task_exit(spank_t spank, int argc, char **argv)
{
    (void)spank, (void)argc, (void)argv;
    char ignored[64];
    int line = channel[STEPD] >= 0 ? receive_descriptor() : -1;
    if (line < 0)
        return 0;
    if (shutdown(line, SHUT_WR) == 0)
        (void)read_to_end(line, ignored, sizeof ignored, RELEASE_MS);
    close(line);
    return 0;
}
