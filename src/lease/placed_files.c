#include "lease/placed_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define RANK "{rank"

enum { MAX_SHOWN_TARGETS = 16 };

/* A name as the text before the rank, the rank's least digits, and the text after it. */
struct name_parts {
    int head, width;
    const char *tail; /* NULL if the name has no rank */
};

static bool name_split(struct name_parts *out, const char *name)
{
    const char *mark = strstr(name, RANK);
    *out = (struct name_parts){.head = (int)(mark ? (size_t)(mark - name) : strlen(name))};
    if (!mark)
        return true;
    const char *at = mark + strlen(RANK);
    if (at[0] == ':' && is_digit(at[1])) {
        out->width = at[1] - '0';
        at += 2;
    }
    if (*at != '}')
        return false;
    out->tail = at + 1;
    return !strstr(out->tail, RANK);
}

scast_status placed_names_add(struct placed_names *names, const char *name, scast_error *err)
{
    struct name_parts parts;
    if (strchr(name, '/') || strcmp(name, "..") == 0 || strcmp(name, ".") == 0 || !*name)
        return FAIL(err, SCAST_EINVAL, "it is a name in the directory, without a slash");
    if (strlen(name) > NAME_MAX)
        return FAIL(err, SCAST_EINVAL, "a name has %d bytes at most", NAME_MAX);
    if (!name_split(&parts, name))
        return FAIL(err, SCAST_EINVAL, "a name may hold one {rank}, or {rank:5} for 5 digits");
    if (names->count == MAX_PLACED_NAMES)
        return FAIL(err, SCAST_ELIMIT, "it may be given %d times at most", MAX_PLACED_NAMES);
    names->list[names->count++] = name;
    return SCAST_OK;
}

static bool is_per_rank(const char *name)
{
    return strstr(name, RANK) != NULL;
}

/* False if it is too long. */
static bool path_of(char path[PATH_MAX], const char *directory, const char *name, size_t rank)
{
    struct name_parts parts;
    (void)name_split(&parts, name); /* it was checked when it was added */
    int length = parts.tail ? snprintf(path, PATH_MAX, "%s/%.*s%0*zu%s", directory, parts.head,
                                       name, parts.width, rank, parts.tail)
                            : snprintf(path, PATH_MAX, "%s/%s", directory, name);
    return length > 0 && length < PATH_MAX;
}

/* A link counts even if it leads nowhere, since a tool would create what it points to. */
static bool exists(const char *path)
{
    return lstat(path, &(struct stat){0}) == 0;
}

/* What the directory gives to most of a file's data on targets. */
static const struct component *component_on_targets(const struct job_plan *plan)
{
    const struct component *bulk = job_plan_component(plan);
    return bulk->kind == COMPONENT_ON_MDT ? last_component(&plan->directory.now.granted) : bulk;
}

/* Whether a plain layout in the same pool keeps all else that the directory gives to a file. */
static bool allows_plain_files(const struct found_layout *directory)
{
    const struct layout *layout = &directory->layout;
    bool is_special = false;
    for (size_t i = 0; i < layout->count; i++)
        is_special |= layout->components[i].is_listed || layout->components[i].overstripes;
    return !*directory->unsupported && !layout->mirrored && !is_special;
}

void placed_files_request(struct lease_request *request, const struct placed_names *names,
                          struct job_plan *plan)
{
    struct directory *directory = &plan->directory;
    const struct component *component = component_on_targets(plan);
    char path[PATH_MAX];
    /* The service counts targets, and a file under buddy mirroring lies on groups of them. */
    if (names->count != 1 || is_per_rank(*names->list) || !directory->fs.can_place ||
        component->is_buddy_mirrored || !allows_plain_files(&directory->now) ||
        !path_of(path, directory->path, *names->list, 0) || exists(path))
        return;
    request->is_placed = !*component->pool;
    struct targets pool = {0};
    if (*component->pool &&
        fs_targets(&pool, &directory->fs, directory->path, component, NULL) == SCAST_OK) {
        uint32_t *ids = ARENA_NEW(plan->arena, uint32_t, pool.count);
        for (size_t i = 0; ids && i < pool.count && request->among_count < MAX_FILE_TARGETS; i++)
            if (pool.list[i].is_usable)
                ids[request->among_count++] = pool.list[i].id;
        request->is_placed = request->among_count > 0;
        request->among = request->is_placed ? ids : NULL;
    }
    free(pool.list);
}

struct creation {
    struct placed_files *files;
    struct directory *directory;
    struct layout layout; /* of files that get their own */
    const char *targets;  /* or NULL */
    double end;
};

/* Files get a layout of their own only where the directory's will not do, since that takes a tool
 * on most file systems. */
static scast_status choose_layout(struct creation *c, struct job_plan *plan,
                                  const struct grant *grant, scast_error *err)
{
    const struct found_layout *now = &c->directory->now;
    const struct component *component = &c->files->component;
    struct striping wanted = grant->targets ? grant->striping : plan->layout.striping;
    struct striping given = now->granted.components->striping;
    bool is_given =
        now->layout.components->striping.count == wanted.count &&
        (!wanted.stripe_size || !given.stripe_size || given.stripe_size == wanted.stripe_size);
    if (!wanted.stripe_size)
        wanted.stripe_size = component->striping.stripe_size;
    c->layout = plain_layout(wanted);
    memcpy(c->layout.components->pool, component->pool, POOL_NAME_SIZE);
    c->layout.components->is_buddy_mirrored = component->is_buddy_mirrored;
    if (grant->targets && !(c->targets = targets_list(plan->arena, grant->targets, wanted.count)))
        return FAIL_MEMORY(err);
    c->files->has_own_layout = c->targets || !(is_given || found_is_progressive(now) ||
                                               now->layout.is_composite || !c->files->may_be_plain);
    if (c->files->has_own_layout && !c->directory->fs.can_create)
        return FAIL(err, SCAST_EINPUT, "a file can have only its directory's layout here");
    return SCAST_OK;
}

/* Gives the next call of a tool the time that is left. */
static scast_status limit_time(const struct creation *c, scast_error *err)
{
    double left = c->end - clock_steady();
    struct child_limits *limits = &c->directory->fs.limits;
    limits->seconds = left;
    limits->grace = 0;
    return left > 0 && !(limits->stop && *limits->stop)
               ? SCAST_OK
               : FAIL(err, SCAST_ELIMIT, "time ran out; --timeout gives more");
}

static scast_status create_empty(const char *path, scast_error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return FAIL_ERRNO(err, errno, "cannot create %s", shown(file_base_name(path)).text);
    close(fd);
    return SCAST_OK;
}

static scast_status create_file(const struct creation *c, const char *name, size_t rank,
                                scast_error *err)
{
    struct placed_files *files = c->files;
    struct filesystem *fs = &c->directory->fs;
    char path[PATH_MAX];
    if (!path_of(path, c->directory->path, name, rank))
        return FAIL(err, SCAST_ELIMIT, "the path is too long");
    TRY(limit_time(c, err));
    bool existed = exists(path);
    scast_status status = existed ? SCAST_OK
                          : files->has_own_layout
                              ? fs->driver->create(fs, path, &c->layout, c->targets, err)
                              : create_empty(path, err);
    /* Another task of an array may have come first. But a tool that was cut off, or that was
     * refused its targets, may also leave a file behind. */
    if (existed || (status != SCAST_OK && !c->targets && clock_steady() < c->end && exists(path))) {
        files->existing++;
        return SCAST_OK;
    }
    TRY(status);
    if (files->created++ > 0)
        return SCAST_OK;
    files->first = shown(file_base_name(path));
    files->is_read = files->has_own_layout && limit_time(c, NULL) == SCAST_OK &&
                     fs_read(&files->got, fs, path, false, NULL) == SCAST_OK;
    return SCAST_OK;
}

static scast_status create_files(struct creation *c, const struct placed_names *names,
                                 struct job_plan *plan, const struct grant *grant, scast_error *err)
{
    double procs = plan->question.pattern.value[FEATURE_PROCS];
    double total = 0;
    for (size_t i = 0; i < names->count; i++)
        total += is_per_rank(names->list[i]) ? procs : 1;
    if (!is_known(total))
        return FAIL(err, SCAST_EINPUT, "{rank} needs the number of processes; give --procs");
    if (total > MAX_PLACED_FILES)
        return FAIL(err, SCAST_ELIMIT, "%.0f files are more than the limit of %d", total,
                    MAX_PLACED_FILES);
    c->files->total = (size_t)total;
    TRY(choose_layout(c, plan, grant, err));
    for (size_t i = 0; i < names->count; i++)
        for (size_t rank = 0; rank < (is_per_rank(names->list[i]) ? (size_t)procs : 1); rank++)
            TRY(create_file(c, names->list[i], rank, err));
    return SCAST_OK;
}

void placed_files_plan(struct placed_files *out, const struct placed_names *names,
                       const struct job_plan *plan)
{
    memset(out, 0, sizeof *out);
    out->names = names;
    out->component = *component_on_targets(plan);
    out->may_be_plain = allows_plain_files(&plan->directory.now);
}

void placed_files_create(struct placed_files *files, struct job_plan *plan,
                         const struct grant *grant, double end)
{
    struct filesystem *fs = &plan->directory.fs;
    struct creation creation = {.files = files, .directory = &plan->directory, .end = end};
    struct child_limits limits = fs->limits;
    scast_error why;
    files->first = shown(*files->names->list);
    if (create_files(&creation, files->names, plan, grant, &why) != SCAST_OK)
        files->failure = why;
    fs->limits = limits;
}

static void describe_first(char *line, size_t size, const struct placed_files *files)
{
    const struct found_layout *got = &files->got;
    const struct component *component = got->layout.components;
    text_append(line, size, "%.80s ", files->first.text);
    if (!files->is_read) {
        text_append(line, size, "%s",
                    files->has_own_layout ? "was created, but its layout could not be read"
                                          : "has the directory's layout");
        return;
    }
    if (files->total > 1 || got->target_count == 0) {
        text_append(line, size, "has %s", layout_shown(&got->layout).text);
        return;
    }
    text_append(line, size, "is on %s%s ", component->is_buddy_mirrored ? "buddy group" : "target",
                plural(got->target_count));
    for (size_t i = 0; i < size_min(got->target_count, MAX_SHOWN_TARGETS); i++)
        text_append(line, size, "%s%u", i ? "," : "", got->targets[i]);
    text_append(line, size, "%s (%s)", got->target_count > MAX_SHOWN_TARGETS ? ",..." : "",
                layout_shown(&got->layout).text);
}

void placed_files_describe(char *line, size_t size, const struct placed_files *files)
{
    const char *failure = files->failure.text;
    if (files->total <= 1 && !files->created) {
        text_append(line, size, "%.80s was not placed: %.200s", files->first.text,
                    *failure ? failure : "it exists");
        return;
    }
    if (files->total > 1) {
        text_append(line, size, "created %zu of %zu files", files->created, files->total);
        if (files->existing)
            text_append(line, size, " (%zu existed)", files->existing);
        text_append(line, size, "%s", files->created ? ", of which " : "");
    }
    if (files->created)
        describe_first(line, size, files);
    if (*failure)
        text_append(line, size, "; the rest was not placed: %.200s", failure);
}
