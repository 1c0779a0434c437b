/* Each process has an empty file in the folder, named by holder_name, and keeps a lock on it. Its
 * other files add a suffix to that name. No link is followed here, because root may be at work in a
 * user's directory. */
#include "fs/holds.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "fs/lock.h"
#include "fs/tool.h"
#include "output/json.h"

enum { JOIN_TRIES = 100, MAX_RECORD = 1 << 20, RECORD_VERSION = 1 };
enum { FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

static const char LOCK[] = "lock";
static const char RECORD[] = "layout.json";
static const char KILLED[] = "killed"; /* a process has ended without leaving */
static const char SAMPLE_PREFIX[] = ".stripecast-sample-";
static const char HOLDING[] = ".holds";
static const char HINTS[] = ".hints";
static const char UNFINISHED[] = ".new";

static struct phrase file_of(const struct holder *holder, const char *suffix)
{
    return phrase_of("%s%s", holder_name(holder).text, suffix);
}

/* All may read it whatever the umask, as other users' jobs must. */
static int create_file(const struct holds *holds, const char *name)
{
    int fd = openat(holds->folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd >= 0)
        (void)fchmod(fd, 0644);
    return fd;
}

/* Whoever may write in the directory may write in the folder. Returns 0 or an errno. */
static int open_folder(struct holds *holds)
{
    bool is_new = mkdirat(holds->directory, HOLDS_FOLDER, 0777) == 0;
    int failure = is_new || errno == EEXIST ? 0 : errno;
    holds->folder = openat(holds->directory, HOLDS_FOLDER, FOLDER_FLAGS);
    if (holds->folder < 0)
        return failure ? failure : errno;
    if (is_new)
        folder_share_like(holds->folder, holds->directory);
    return 0;
}

/* The file gets its name once it is locked, or it could be taken for a dead process's. */
static int create_own_file(struct holds *holds)
{
    struct phrase unfinished = file_of(&holds->self, UNFINISHED);
    holds->own_file = create_file(holds, unfinished.text);
    if (holds->own_file < 0)
        return errno;
    struct holder self = holds->self;
    if (fcntl(holds->own_file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        self.field[HOLDER_LOCK_SCOPE] = holder_lock_scope(&self, holds->own_file);
    if (renameat(holds->folder, unfinished.text, holds->folder, holder_name(&self).text) == 0) {
        holds->self = self;
        return 0;
    }
    int failure = errno;
    close(holds->own_file);
    (void)unlinkat(holds->folder, unfinished.text, 0);
    return failure;
}

scast_status holds_join(struct holds *holds, const char *directory, const struct holder *self,
                        scast_error *err)
{
    *holds = (struct holds){.self = *self, .records_put = holds->records_put};
    holds->directory = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (holds->directory < 0)
        return FAIL_ERRNO(err, errno, "cannot use %s", shown(directory).text);
    int failure = ENOENT; /* the last to leave may remove the folder just as we come */
    for (int i = 0; i < JOIN_TRIES && (failure == ENOENT || failure == ESTALE); i++)
        if (!(failure = open_folder(holds)) && (failure = create_own_file(holds)))
            close(holds->folder);
    holds->is_open = holds->is_joined = !failure;
    if (holds->is_joined)
        return SCAST_OK;
    (void)unlinkat(holds->directory, HOLDS_FOLDER, AT_REMOVEDIR);
    close(holds->directory);
    return FAIL_ERRNO(err, failure, "cannot write in %s/%s", shown(directory).text, HOLDS_FOLDER);
}

void holds_watch(struct holds *holds, const char *directory, const struct holder *self)
{
    *holds = (struct holds){.self = *self};
    holds->directory = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (holds->directory < 0)
        return;
    holds->folder = openat(holds->directory, HOLDS_FOLDER, FOLDER_FLAGS);
    holds->is_open = holds->folder >= 0;
    if (holds->is_open)
        holds->self.field[HOLDER_LOCK_SCOPE] = holder_lock_scope(self, holds->folder);
    else
        close(holds->directory);
}

bool holds_is_intact(const struct holds *holds)
{
    struct stat facts;
    struct phrase name = holder_name(&holds->self);
    char path[sizeof HOLDS_FOLDER + sizeof name] = "";
    text_append(path, sizeof path, "%s/%s", HOLDS_FOLDER, name.text);
    return fstatat(holds->directory, path, &facts, AT_SYMLINK_NOFOLLOW) == 0;
}

bool holds_find_directory(const struct holds *holds, char path[PATH_MAX])
{
    char now[PATH_MAX] = "";
    struct stat held;
    struct stat named;
    (void)!readlink(phrase_of("/proc/self/fd/%d", holds->directory).text, now, sizeof now - 1);
    return fstat(holds->directory, &held) == 0 && stat(now, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino &&
           text_copy(path, PATH_MAX, now);
}

scast_status holds_lock(struct holds *holds, const volatile sig_atomic_t *stop, scast_error *err)
{
    int failure = lock_take(holds->folder, LOCK, &holds->self, stop);
    holds->is_locked = !failure;
    if (failure == EBUSY)
        return FAIL(err, SCAST_EIO, "another run, apply or undo is at work on the directory");
    return failure ? FAIL_ERRNO(err, failure, "cannot lock %s", HOLDS_FOLDER) : SCAST_OK;
}

bool holds_try_lock(struct holds *holds)
{
    return holds->is_locked = lock_try(holds->folder, LOCK, &holds->self, false) == 0;
}

void holds_unlock(struct holds *holds)
{
    if (holds->is_locked)
        lock_release(holds->folder, LOCK, &holds->self);
    holds->is_locked = false;
}

bool holds_is_busy(const struct holds *holds)
{
    return !holds->is_locked && lock_is_taken(holds->folder, LOCK);
}

scast_status holds_set_holding(struct holds *holds, bool is_holding, scast_error *err)
{
    struct phrase name = file_of(&holds->self, HOLDING);
    if (!is_holding) {
        (void)unlinkat(holds->folder, name.text, 0); /* it need not be there */
        return SCAST_OK;
    }
    int failure = empty_file_make(holds->folder, name.text);
    return failure ? FAIL_ERRNO(err, failure, "cannot write in %s", HOLDS_FOLDER) : SCAST_OK;
}

struct holders {
    struct holder *list; /* malloc'ed */
    size_t count, capacity;
};

/* The other processes that have a file with that suffix. False if they could not all be listed. */
static bool list_others(struct holders *out, const struct holds *holds, const char *suffix)
{
    DIR *listing = folder_list(holds->folder, ".");
    if (!listing)
        return errno == ENOENT || errno == ESTALE;
    bool is_whole = true;
    while (is_whole) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry) {
            is_whole = errno == 0 || errno == ENOENT;
            break;
        }
        struct holder holder;
        const char *rest = holder_parse(&holder, entry->d_name);
        if (!rest || strcmp(rest, suffix) != 0 || memcmp(&holder, &holds->self, sizeof holder) == 0)
            continue;
        is_whole = array_reserve(&out->list, &out->capacity, out->count + 1, sizeof holder);
        if (is_whole)
            out->list[out->count++] = holder;
    }
    closedir(listing);
    return is_whole;
}

static void remove_files_of(const struct holds *holds, const struct holder *holder)
{
    const char *suffixes[] = {HOLDING, HINTS, UNFINISHED, ""};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        (void)unlinkat(holds->folder, file_of(holder, suffixes[i]).text, 0);
}

static bool find_living(struct phrase *who, const struct holds *holds, const char *suffix,
                        bool is_forced)
{
    struct holders others = {0};
    struct slurm_answer slurm = {0};
    bool is_found = !list_others(&others, holds, suffix);
    *who = phrase_of("%s", is_found ? "another job" : "");
    for (size_t i = 0; i < others.count && !is_found; i++) {
        const struct holder *holder = &others.list[i];
        enum liveness liveness = holder_liveness(holder, &holds->self, holds->folder, &slurm);
        is_found = liveness == HOLDER_LIVES || (liveness == HOLDER_UNKNOWN && !is_forced);
        if (is_found) {
            *who = phrase_of("%s%s", holder_shown(holder, &holds->self).text,
                             liveness == HOLDER_LIVES
                                 ? ""
                                 : " (if it has ended, use 'stripecast undo --force')");
        } else if (holds->is_joined) {
            (void)empty_file_make(holds->folder, KILLED);
            remove_files_of(holds, holder);
        }
    }
    free(others.list);
    arena_free(&slurm.memory);
    return is_found;
}

bool holds_find_other(struct phrase *who, const struct holds *holds, bool is_forced)
{
    if (is_forced) /* also those that never came to hold it */
        (void)find_living(who, holds, "", true);
    return find_living(who, holds, HOLDING, is_forced);
}

bool holds_share_state(const struct holds *holds)
{
    struct holders others = {0};
    const uint64_t *own = holds->self.field;
    bool is_shared = !list_others(&others, holds, "");
    for (size_t i = 0; i < others.count; i++)
        is_shared |= others.list[i].field[HOLDER_USER] == own[HOLDER_USER] &&
                     others.list[i].field[HOLDER_STATE_FOLDER] == own[HOLDER_STATE_FOLDER];
    free(others.list);
    return is_shared;
}

/* Those who share a directory can harm each other's files anyway, unless it is sticky. */
static enum record_author author_of(const struct holds *holds, uid_t writer)
{
    struct stat directory;
    if (writer == geteuid())
        return AUTHOR_SELF;
    bool is_trusted =
        writer == 0 ||
        (fstat(holds->directory, &directory) == 0 &&
         (writer == directory.st_uid || (geteuid() != 0 && !(directory.st_mode & S_ISVTX))));
    return is_trusted ? AUTHOR_TRUSTED : AUTHOR_STRANGER;
}

scast_status holds_get_record(json_t **out, enum record_author *author, const struct holds *holds,
                              scast_error *err)
{
    *out = NULL;
    *author = AUTHOR_SELF;
    int fd = openat(holds->folder, RECORD, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == ESTALE
                   ? SCAST_OK
                   : FAIL_ERRNO(err, errno, "cannot read %s/%s", HOLDS_FOLDER, RECORD);
    struct stat facts;
    char *text = NULL;
    errno = 0;
    if (fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size <= MAX_RECORD &&
        (text = malloc((size_t)facts.st_size + 1)) &&
        read(fd, text, (size_t)facts.st_size) == facts.st_size) {
        *out = json_loadb(text, (size_t)facts.st_size, 0, NULL);
        *author = author_of(holds, facts.st_uid);
    }
    bool lacks_memory = !*out && errno == ENOMEM;
    free(text);
    close(fd);
    TRY_MEMORY(!lacks_memory, err);
    if (json_integer_value(json_object_get(*out, "version")) == RECORD_VERSION)
        return SCAST_OK;
    json_decref(*out);
    *out = NULL;
    return FAIL(err, SCAST_EINPUT, "%s/%s cannot be read, or is from a newer release", HOLDS_FOLDER,
                RECORD);
}

static scast_status put_file(const struct holds *holds, const char *name, const char *text,
                             bool is_durable, scast_error *err)
{
    struct phrase unfinished = file_of(&holds->self, UNFINISHED);
    int fd = create_file(holds, unfinished.text);
    int failure = fd < 0 ? errno : file_finish(fd, text, strlen(text), is_durable);
    if (!failure && renameat(holds->folder, unfinished.text, holds->folder, name) != 0)
        failure = errno;
    if (!failure)
        return SCAST_OK;
    (void)unlinkat(holds->folder, unfinished.text, 0);
    return FAIL_ERRNO(err, failure, "cannot write in %s", HOLDS_FOLDER);
}

scast_status holds_put_record(struct holds *holds, json_t *record, scast_error *err)
{
    struct phrase writer = phrase_of("%s.%u", holder_name(&holds->self).text, ++holds->records_put);
    json_t *whole = json_with(record ? json_copy(record) : json_object(), "version",
                              json_integer(RECORD_VERSION));
    whole = json_with(whole, "writer", json_string(writer.text));
    char *text = whole ? json_dumps(whole, JSON_INDENT(1)) : NULL;
    json_decref(whole);
    scast_status status =
        text ? put_file(holds, RECORD, text, record != NULL, err) : FAIL_MEMORY(err);
    free(text);
    /* A job may have filled the quota, and a record that is out of date must go all the same. */
    return status != SCAST_OK && !record && unlinkat(holds->folder, RECORD, 0) == 0 ? SCAST_OK
                                                                                    : status;
}

scast_status holds_put_hints(struct phrase *name, const struct holds *holds, const char *text,
                             scast_error *err)
{
    *name = file_of(&holds->self, HINTS);
    return put_file(holds, name->text, text, false, err);
}

static void remove_samples(int directory)
{
    DIR *listing = folder_list(directory, ".");
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (strncmp(entry->d_name, SAMPLE_PREFIX, strlen(SAMPLE_PREFIX)) == 0)
            (void)unlinkat(directory, entry->d_name, 0);
    if (listing)
        closedir(listing);
}

/* With the lock, and nobody else in the folder. One who is just joining tries again. */
static void remove_leftovers(const struct holds *holds)
{
    json_t *record;
    enum record_author author;
    struct holders unfinished = {0};
    if (holds_get_record(&record, &author, holds, NULL) == SCAST_OK &&
        !json_object_get(record, "change"))
        (void)unlinkat(holds->folder, RECORD, 0);
    json_decref(record);
    (void)list_others(&unfinished, holds, UNFINISHED);
    for (size_t i = 0; i < unfinished.count; i++)
        (void)unlinkat(holds->folder, file_of(&unfinished.list[i], UNFINISHED).text, 0);
    free(unfinished.list);
    if (unlinkat(holds->folder, KILLED, 0) == 0)
        remove_samples(holds->directory);
}

static void remove_own_files(struct holds *holds)
{
    struct phrase who;
    holds_unlock(holds);
    close(holds->own_file);
    remove_files_of(holds, &holds->self);
    if (!find_living(&who, holds, "", false) && holds_lock(holds, NULL, NULL) == SCAST_OK) {
        if (!find_living(&who, holds, "", false))
            remove_leftovers(holds);
        holds_unlock(holds);
    }
    (void)unlinkat(holds->directory, HOLDS_FOLDER, AT_REMOVEDIR); /* if it is empty */
}

void holds_leave(struct holds *holds)
{
    if (holds->is_joined)
        remove_own_files(holds);
    if (holds->is_open) {
        close(holds->folder);
        close(holds->directory);
    }
    holds->is_open = holds->is_joined = false;
}
