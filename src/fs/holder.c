#include "fs/holder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "fs/tool.h"

enum { MAX_PROC_FILE = 64 << 20, ALL_NODES = 1, FIELDS_BEFORE_START_TIME = 18 };

static const struct child_limits SLURM_LIMITS = {.seconds = 3, .grace = 0.1};

uint64_t name_hash(const char *text)
{
    uint64_t hash = 0xCBF29CE484222325U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
    return hash;
}

/* False if it cannot be read. */
static bool read_short_file(char *text, size_t size, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
    if (fd >= 0)
        close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* The start tells a process from a later one of the same number. It is 0 if /proc hides it. */
static uint64_t process_start(uint64_t pid, bool *is_zombie)
{
    char text[1024];
    uint64_t start = 0;
    const char *rest = read_short_file(text, sizeof text, phrase_of("/proc/%d/stat", (int)pid).text)
                           ? strrchr(text, ')')
                           : NULL;
    *is_zombie = false;
    if (!rest)
        return 0;
    rest++;
    *is_zombie = word_in(next_word(&rest).text, "Z X");
    for (int i = 0; i < FIELDS_BEFORE_START_TIME; i++)
        (void)next_word(&rest);
    return digits_parse(&start, next_word(&rest).text, UINT64_MAX) ? start : 0;
}

static uint64_t number_in_environment(const char *name)
{
    uint64_t number;
    const char *text = getenv(name);
    return text && digits_parse(&number, text, UINT32_MAX) ? number : 0;
}

struct holder holder_self(const char *state_folder, pid_t job)
{
    struct holder self = {0};
    uint64_t *field = self.field;
    char text[256] = "";
    struct stat facts;
    bool is_zombie;
    const char *cluster = getenv("SLURM_CLUSTER_NAME");
    field[HOLDER_STATE_FOLDER] = (uint32_t)name_hash(state_folder);
    field[HOLDER_USER] = geteuid();
    if (gethostname(text, sizeof text - 1) == 0 && strncmp(text, "localhost", 9) != 0)
        field[HOLDER_HOST] = name_hash(text);
    if (read_short_file(text, sizeof text, "/proc/sys/kernel/random/boot_id"))
        field[HOLDER_BOOT] = name_hash(text);
    /* In a container, /proc may number the processes of another namespace. */
    ssize_t length = readlink("/proc/self", text, sizeof text - 1);
    text[length > 0 ? length : 0] = '\0';
    if (strcmp(text, phrase_of("%d", getpid()).text) == 0 && stat("/proc/self/ns/pid", &facts) == 0)
        field[HOLDER_PID_SPACE] = facts.st_ino;
    field[HOLDER_PID] = (uint64_t)getpid();
    field[HOLDER_PID_START] = process_start(field[HOLDER_PID], &is_zombie);
    field[HOLDER_JOB_PID] = (uint64_t)job;
    field[HOLDER_JOB_PID_START] = process_start(field[HOLDER_JOB_PID], &is_zombie);
    field[HOLDER_CLUSTER] = cluster ? (uint32_t)name_hash(cluster) : 0;
    field[HOLDER_SLURM_JOB] = number_in_environment("SLURM_JOB_ID");
    field[HOLDER_SLURM_RESTARTS] = number_in_environment("SLURM_RESTART_COUNT");
    return self;
}

/* BeeGFS, OrangeFS and Lustre's localflock grant a lock that no other node sees. */
static bool has_global_locks(dev_t device)
{
    struct content mounts;
    if (file_read(&mounts, "/proc/self/mountinfo", MAX_PROC_FILE, NULL, NULL) != SCAST_OK)
        return false;
    bool is_global = false;
    char line[3 * PATH_MAX];
    for (const char *rest = mounts.bytes; next_line(line, sizeof line, &rest);) {
        const char *words = line;
        (void)next_word(&words);
        (void)next_word(&words);
        if (strcmp(next_word(&words).text, phrase_of("%u:%u", major(device), minor(device)).text) ==
            0)
            is_global = strstr(line, " - ceph ") ||
                        (strstr(line, " - lustre ") && strstr(strrchr(line, ' '), ",flock"));
    }
    free(mounts.bytes);
    return is_global;
}

uint64_t holder_lock_scope(const struct holder *self, int fd)
{
    struct stat facts;
    if (fstat(fd, &facts) != 0)
        return 0;
    if (has_global_locks(facts.st_dev))
        return ALL_NODES;
    return self->field[HOLDER_BOOT] ? self->field[HOLDER_BOOT] ^ facts.st_dev : 0;
}

struct phrase holder_name(const struct holder *holder)
{
    struct phrase name = {"job"};
    for (size_t i = 0; i < HOLDER_FIELDS; i++)
        text_append(name.text, sizeof name.text, "-%llx", (unsigned long long)holder->field[i]);
    return name;
}

const char *holder_parse(struct holder *out, const char *text)
{
    if (strncmp(text, "job", 3) != 0)
        return NULL;
    text += 3;
    for (size_t i = 0; i < HOLDER_FIELDS; i++) {
        size_t digits = *text == '-' ? strspn(text + 1, "0123456789abcdef") : 0;
        if (digits == 0 || digits > 16)
            return NULL;
        out->field[i] = strtoull(text + 1, NULL, 16);
        text += 1 + digits;
    }
    return out->field[HOLDER_PID] <= INT_MAX && out->field[HOLDER_JOB_PID] <= INT_MAX ? text : NULL;
}

static bool share(const struct holder *a, const struct holder *b, enum holder_field field)
{
    return a->field[field] != 0 && a->field[field] == b->field[field];
}

struct phrase holder_shown(const struct holder *holder, const struct holder *self)
{
    const uint64_t *field = holder->field;
    if (field[HOLDER_SLURM_JOB])
        return phrase_of("Slurm job %llu", (unsigned long long)field[HOLDER_SLURM_JOB]);
    return phrase_of("process %d%s",
                     (int)field[field[HOLDER_JOB_PID] ? HOLDER_JOB_PID : HOLDER_PID],
                     share(holder, self, HOLDER_BOOT) ? "" : " of another node");
}

static bool process_lives(uint64_t pid, uint64_t start)
{
    bool is_zombie;
    if (pid == 0 || (kill((pid_t)pid, 0) != 0 && errno == ESRCH))
        return false;
    uint64_t start_now = process_start(pid, &is_zombie);
    return !is_zombie && (!start || !start_now || start == start_now);
}

static enum liveness ask_lock(const struct holder *holder, const struct holder *self, int folder)
{
    struct flock lock = {.l_type = F_RDLCK};
    int fd = share(holder, self, HOLDER_LOCK_SCOPE)
                 ? openat(folder, holder_name(holder).text,
                          O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        return HOLDER_UNKNOWN;
    bool is_told = fcntl(fd, F_OFD_GETLK, &lock) == 0;
    close(fd);
    return !is_told ? HOLDER_UNKNOWN : lock.l_type == F_UNLCK ? HOLDER_HAS_ENDED : HOLDER_LIVES;
}

/* Without the variables by which users filter what squeue shows. NULL if it failed. */
static const char *slurm_says(struct arena *arena, const char *command)
{
    struct words words = {.arena = arena};
    struct child child;
    words_add(&words, "env");
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "SQUEUE_", 7) == 0 || strncmp(*variable, "SLURM_CLUSTERS=", 15) == 0)
            words_add(&words, "--unset=%.*s", (int)strcspn(*variable, "="), *variable);
    (void)words_split(&words, command);
    return child_run(&child, &words, SLURM_LIMITS, NULL) == SCAST_OK && child_succeeded(&child)
               ? child.output
               : NULL;
}

/* The value in scontrol's line "KEY = VALUE". */
static struct phrase setting_of(const char *config, const char *key)
{
    const char *line = strstr(config, phrase_of("\n%s ", key).text);
    return word_after(line ? line : "", "=");
}

static void list_slurm_jobs(struct slurm_answer *out, const struct holder *self, uint64_t user)
{
    bool sees_all = self->field[HOLDER_USER] == user || self->field[HOLDER_USER] == 0;
    out->is_asked = true;
    out->user = user;
    out->cluster = self->field[HOLDER_CLUSTER];
    out->jobs = NULL;
    if (!out->cluster || !sees_all) {
        const char *config = slurm_says(&out->memory, "scontrol show config");
        if (!config || (!sees_all && text_has_word(setting_of(config, "PrivateData").text, "jobs")))
            return;
        out->cluster = (uint32_t)name_hash(setting_of(config, "ClusterName").text);
    }
    out->jobs =
        slurm_says(&out->memory,
                   phrase_of("squeue --noheader --all --states=all --user=%llu '--format=%%A %%T'",
                             (unsigned long long)user)
                       .text);
}

static enum liveness ask_slurm(const struct holder *holder, const struct holder *self,
                               struct slurm_answer *slurm)
{
    const uint64_t *field = holder->field;
    if (!field[HOLDER_SLURM_JOB] || !field[HOLDER_CLUSTER])
        return HOLDER_UNKNOWN;
    if (share(holder, self, HOLDER_CLUSTER) && share(holder, self, HOLDER_SLURM_JOB))
        return field[HOLDER_SLURM_RESTARTS] < self->field[HOLDER_SLURM_RESTARTS] ? HOLDER_HAS_ENDED
                                                                                 : HOLDER_UNKNOWN;
    if (!slurm->is_asked || slurm->user != field[HOLDER_USER])
        list_slurm_jobs(slurm, self, field[HOLDER_USER]);
    if (!slurm->jobs || slurm->cluster != field[HOLDER_CLUSTER])
        return HOLDER_UNKNOWN;
    char line[128];
    for (const char *rest = slurm->jobs; next_line(line, sizeof line, &rest);) {
        const char *words = line;
        uint64_t job;
        if (digits_parse(&job, next_word(&words).text, UINT32_MAX) &&
            job == field[HOLDER_SLURM_JOB] &&
            !word_in(next_word(&words).text, "PENDING COMPLETED CANCELLED FAILED TIMEOUT NODE_FAIL "
                                             "PREEMPTED BOOT_FAIL DEADLINE OUT_OF_MEMORY"))
            return HOLDER_LIVES;
    }
    return HOLDER_HAS_ENDED;
}

enum liveness holder_liveness(const struct holder *holder, const struct holder *self, int folder,
                              struct slurm_answer *slurm)
{
    const uint64_t *field = holder->field;
    bool is_here = share(holder, self, HOLDER_BOOT);
    if (is_here && share(holder, self, HOLDER_PID_SPACE))
        return process_lives(field[HOLDER_PID], field[HOLDER_PID_START]) ||
                       process_lives(field[HOLDER_JOB_PID], field[HOLDER_JOB_PID_START])
                   ? HOLDER_LIVES
                   : HOLDER_HAS_ENDED;
    enum liveness by_lock = ask_lock(holder, self, folder);
    if (by_lock == HOLDER_LIVES || (by_lock == HOLDER_HAS_ENDED && is_here))
        return by_lock;
    /* A node that its servers evict loses its locks while its jobs run on, so Slurm comes first. */
    enum liveness by_slurm = slurm ? ask_slurm(holder, self, slurm) : HOLDER_UNKNOWN;
    if (by_slurm != HOLDER_UNKNOWN)
        return by_slurm;
    bool has_rebooted = share(holder, self, HOLDER_HOST) && !is_here && field[HOLDER_BOOT] &&
                        self->field[HOLDER_BOOT];
    return has_rebooted ? HOLDER_HAS_ENDED : by_lock;
}
