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
enum { MOST_WORDS = 64, START_MS = 1500, RELEASE_MS = 500, OURS = 0, KEEPERS = 1 };

static char values[OPTIONS][4096];
static int line[2] = {-1, -1}; /* while it is open, the lease is kept */

static int take_option(int option, const char *text, int is_remote)
{
    (void)is_remote;
    if (snprintf(values[option], sizeof *values, "%s", text ? text : "") >= (int)sizeof *values)
        values[option][0] = '\0';
    return 0;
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

int slurm_spank_user_init(spank_t spank, int argc, char **argv)
{
    (void)argc, (void)argv;
    uint32_t step = 0;
    bool is_wanted = *values[DIRECTORY] || *values[LIKE] || *values[FLAGS];
    if (is_wanted && spank_get_item(spank, S_JOB_STEPID, &step) == ESPANK_SUCCESS &&
        step == SLURM_BATCH_SCRIPT && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        line[OURS] = line[KEEPERS] = -1;
    return 0;
}

static void become_stripecast(char *program, char **environment, int output)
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
        dup2(line[KEEPERS], STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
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

/* In the process that is about to become the batch script. */
int slurm_spank_task_init(spank_t spank, int argc, char **argv)
{
    static char variables[1 << 16]; /* NAME=VALUE, each with a NUL */
    static char usual_program[] = "/usr/bin/stripecast";
    char **environment;
    uid_t user;
    int output[2];
    if (line[KEEPERS] < 0 || spank_get_item(spank, S_JOB_UID, &user) != ESPANK_SUCCESS ||
        getuid() != user || geteuid() != user ||
        spank_get_item(spank, S_JOB_ENV, &environment) != ESPANK_SUCCESS ||
        pipe2(output, O_CLOEXEC) != 0)
        return 0;
    pid_t child = fork();
    if (child == 0)
        become_stripecast(argc > 0 ? argv[0] : usual_program, environment, output[1]);
    close(output[1]);
    ssize_t size =
        child > 0 ? read_to_end(output[0], variables, sizeof variables - 1, START_MS) : -1;
    close(output[0]);
    int status = -1;
    if (child > 0 && size < 0)
        (void)kill(child, SIGKILL);
    for (long long end = milliseconds() + RELEASE_MS;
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

/* Before Slurm ends what is left of the job, so that the keeper can give the lease back. */
int slurm_spank_task_exit(spank_t spank, int argc, char **argv)
{
    (void)spank, (void)argc, (void)argv;
    char ignored[64];
    if (line[OURS] < 0)
        return 0;
    close(line[KEEPERS]);
    if (shutdown(line[OURS], SHUT_WR) == 0)
        (void)read_to_end(line[OURS], ignored, sizeof ignored, RELEASE_MS);
    close(line[OURS]);
    line[OURS] = line[KEEPERS] = -1;
    return 0;
}
