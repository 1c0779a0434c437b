#include "campaign/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "output/json.h"

enum { JOURNAL_VERSION = 1, MAX_JOURNAL_BYTES = 1 << 30 };

static const char START[] = "{\"stripecast_journal\":";
static const char *const KINDS[] = {"measure", "reference", "scan", "layout"};
static const char *const ENDS[] = {"ok", "failed", "timeout"};

const char *trial_end_name(enum trial_end end)
{
    return end < COUNT_OF(ENDS) ? ENDS[end] : "";
}

/* `count` if there is none. */
static size_t find_name(const char *name, const char *const *names, size_t count)
{
    size_t i = 0;
    while (i < count && strcmp(name, names[i]) != 0)
        i++;
    return i;
}

/* Takes over the reference to `line`. */
static scast_status append(struct journal *journal, json_t *line, scast_error *err)
{
    struct stat info;
    if (journal->is_open && fstat(journal->fd, &info) == 0 &&
        (size_t)info.st_size != journal->size) {
        json_decref(line);
        return FAIL(err, SCAST_EIO, "%s: another campaign is writing it",
                    shown(journal->path).text);
    }
    char *text = json_dumps(line, JSON_COMPACT | JSON_PRESERVE_ORDER);
    json_decref(line);
    TRY_MEMORY(text, err);
    size_t length = strlen(text);
    text[length] = '\n';
    int failure = journal->is_open ? file_append(journal->fd, text, length + 1, true) : 0;
    free(text);
    journal->size += failure ? 0 : length + 1;
    return failure ? FAIL_ERRNO(err, failure, "cannot write %s", shown(journal->path).text)
                   : SCAST_OK;
}

static const char *kept_text(struct journal *journal, const char *text)
{
    return text && *text ? arena_text(&journal->texts, text) : "";
}

static scast_status remember_trial(struct journal *journal, const struct trial *trial,
                                   scast_error *err)
{
    struct trial kept = *trial;
    kept.cause = kept_text(journal, trial->cause);
    kept.layout = kept_text(journal, trial->layout);
    kept.granted_layout = kept_text(journal, trial->granted_layout);
    if (journal->texts.failed || !array_reserve(&journal->trials, &journal->capacity,
                                                journal->count + 1, sizeof *journal->trials))
        return FAIL_MEMORY(err);
    for (size_t i = journal->count - size_min(kept.withdraws, journal->count); i < journal->count;
         i++)
        journal->trials[i].withdrawn_by = journal->count + 1;
    journal->trials[journal->count++] = kept;
    return SCAST_OK;
}

static json_t *trial_as_json(const struct trial *t, const struct schema *schema)
{
    json_t *pattern = json_object();
    for (size_t f = 0; f < STANDARD_FEATURES; f++) {
        const struct feature_type *type = &schema->features[f];
        double value = t->pattern.value[f];
        pattern = json_with(pattern, type->name,
                            type->kind == KIND_CATEGORY ? json_string(type->levels[(size_t)value])
                                                        : json_integer((json_int_t)value));
    }
    json_t *run = json_pack(
        "{s:s, s:o, s:[I,I], s:I, s:s, s:[I,I], s:f, s:f, s:f, s:b, s:f, s:s}", "kind",
        KINDS[t->kind], "pattern", pattern, "asked", (json_int_t)t->asked.count,
        (json_int_t)t->asked.stripe_size, "target", (json_int_t)t->target, "status", ENDS[t->end],
        "granted", (json_int_t)t->granted.count, (json_int_t)t->granted.stripe_size, "mib_s",
        t->result.mib_s, "bytes", t->result.bytes, "seconds", t->result.seconds, "complete",
        t->result.is_complete, "time", t->time, "cause", t->cause);
    if (t->is_busy)
        run = json_with(run, "busy", json_pack("{s:I}", "withdraws", (json_int_t)t->withdraws));
    if (t->kind != TRIAL_LAYOUT)
        return run;
    run = json_with(run, "layout", json_string(t->layout));
    return json_with(run, "granted_layout", json_string(t->granted_layout));
}

static bool pattern_from_json(struct pattern *out, const json_t *object,
                              const struct schema *schema)
{
    *out = pattern_unknown();
    for (size_t f = 0; f < STANDARD_FEATURES; f++) {
        const struct feature_type *type = &schema->features[f];
        const json_t *value = json_object_get(object, type->name);
        for (size_t level = 0; level < type->level_count && json_is_string(value); level++)
            if (strcmp(type->levels[level], json_string_value(value)) == 0)
                out->value[f] = (double)level;
        if (type->kind != KIND_CATEGORY && json_integer_value(value) > 0)
            out->value[f] = (double)json_integer_value(value);
        if (!is_known(out->value[f]))
            return false;
    }
    return true;
}

static bool trial_from_json(struct trial *t, json_t *object, const struct schema *schema)
{
    const char *kind;
    const char *end;
    json_t *pattern;
    json_int_t n[5];
    int is_complete;
    if (json_unpack(object, "{s:s, s:o, s:[I,I], s:I, s:s, s:[I,I], s:F, s:F, s:F, s:b, s:F, s:s}",
                    "kind", &kind, "pattern", &pattern, "asked", &n[0], &n[1], "target", &n[2],
                    "status", &end, "granted", &n[3], &n[4], "mib_s", &t->result.mib_s, "bytes",
                    &t->result.bytes, "seconds", &t->result.seconds, "complete", &is_complete,
                    "time", &t->time, "cause", &t->cause) != 0)
        return false;
    t->kind = (enum trial_kind)find_name(kind, KINDS, COUNT_OF(KINDS));
    t->end = (enum trial_end)find_name(end, ENDS, COUNT_OF(ENDS));
    t->asked = (struct striping){(uint32_t)n[0], (uint64_t)n[1]};
    t->target = (uint32_t)n[2];
    t->granted = (struct striping){(uint32_t)n[3], (uint64_t)n[4]};
    t->result.is_complete = is_complete;
    const json_t *busy = json_object_get(object, "busy");
    json_int_t withdraws = json_integer_value(json_object_get(busy, "withdraws"));
    t->is_busy = busy != NULL;
    t->withdraws = withdraws > 0 ? (size_t)withdraws : 0;
    if (t->kind == TRIAL_LAYOUT && (json_unpack(object, "{s:s, s:s}", "layout", &t->layout,
                                                "granted_layout", &t->granted_layout) != 0 ||
                                    !text_is_printable(t->granted_layout)))
        return false;
    return t->kind < COUNT_OF(KINDS) && t->end < COUNT_OF(ENDS) &&
           pattern_from_json(&t->pattern, pattern, schema) && text_is_printable(t->cause) &&
           (t->end != TRIAL_OK || t->result.mib_s > 0);
}

static scast_status read_header(struct journal *journal, const json_t *line, const json_t *wanted,
                                scast_error *err)
{
    static const char *const KEYS[] = {"directory", "method",    "filesystem",
                                       "pool",      "mechanism", "resource"};
    if (json_integer_value(json_object_get(line, "stripecast_journal")) > JOURNAL_VERSION)
        return FAIL(err, SCAST_EVERSION, "it is from a newer release");
    const char *name = json_string_value(json_object_get(line, "scratch"));
    if (!name || !scratch_dir_name_is_valid(name))
        return FAIL(err, SCAST_EINPUT, "line 1 is damaged");
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const char *was = json_string_value(json_object_get(line, KEYS[i]));
        const char *is = json_string_value(json_object_get(wanted, KEYS[i]));
        if (!was || !is || strcmp(was, is) != 0)
            return FAIL(err, SCAST_EINPUT,
                        "it is of a campaign with %s '%s', not '%s'; choose another name with -o",
                        KEYS[i], shown(was ? was : "").text, shown(is ? is : "").text);
    }
    (void)text_copy(journal->scratch_dir, sizeof journal->scratch_dir, name);
    return SCAST_OK;
}

static bool collected_from_json(struct collection_progress *out, json_t *object)
{
    json_int_t n[6];
    if (json_unpack(object, "{s:I, s:I, s:[I,I], s:[I,I]}", "tried", &n[0], "kept", &n[1], "sizes",
                    &n[2], &n[3], "pending", &n[4], &n[5]) != 0)
        return false;
    *out = (struct collection_progress){.tried = (size_t)n[0],
                                        .kept = (size_t)n[1],
                                        .sizes = {(size_t)n[2], (size_t)n[3]},
                                        .pending = {(size_t)n[4], (size_t)n[5]}};
    return n[1] >= 0 && n[0] >= n[1] && n[2] >= 0 && n[3] >= 0 && n[4] >= n[2] && n[5] >= n[3];
}

static scast_status read_event(struct journal *journal, json_t *line, size_t number,
                               scast_error *err)
{
    json_t *run = NULL;
    json_t *traces = NULL;
    struct trial trial = {0};
    if (json_unpack(line, "{s:F, s:F, s?o, s?o}", "spent_s", &journal->seconds, "spent_bytes",
                    &journal->bytes, "run", &run, "traces", &traces) != 0 ||
        (traces && !collected_from_json(&journal->collected, traces)) ||
        (run && !trial_from_json(&trial, run, &journal->platform->schema)))
        return FAIL(err, SCAST_EINPUT, "line %zu is damaged; remove that line to go on without it",
                    number);
    journal->paused = json_number_value(json_object_get(line, "paused_s"));
    return run ? remember_trial(journal, &trial, err) : SCAST_OK;
}

/* `*whole` gets the length of the whole lines. A last line without a newline was cut off by
 * a crash, and is ignored. */
static scast_status read_lines(struct journal *journal, size_t *whole,
                               const struct content *content, const json_t *header,
                               scast_error *err)
{
    if (strncmp(content->bytes, START, size_min(content->size, strlen(START))) != 0)
        return FAIL(err, SCAST_EINPUT, "it is no journal of stripecast");
    const char *end;
    for (size_t number = 1; (end = memchr(content->bytes + *whole, '\n', content->size - *whole));
         number++) {
        size_t length = (size_t)(end - content->bytes) - *whole;
        json_t *line = json_loadb(content->bytes + *whole, length, 0, NULL);
        scast_status status = number == 1 ? read_header(journal, line, header, err)
                                          : read_event(journal, line, number, err);
        *whole += length + 1;
        json_decref(line);
        TRY(status);
    }
    return SCAST_OK;
}

static scast_status resume(struct journal *journal, size_t *whole, const json_t *header,
                           bool is_dry, scast_error *err)
{
    if (is_dry && access(journal->path, F_OK) != 0)
        return SCAST_OK;
    if (!is_dry) {
        journal->fd = open(journal->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
        journal->is_open = journal->fd >= 0;
        if (!journal->is_open)
            return FAIL_ERRNO(err, errno, "cannot write it");
        if (!file_lock_byte(journal->fd, 0))
            return FAIL(err, SCAST_EIO, "another campaign is writing it");
    }
    struct content content;
    TRY(file_read(&content, journal->path, MAX_JOURNAL_BYTES, NULL, err));
    scast_status status = read_lines(journal, whole, &content, header, err);
    if (status == SCAST_OK && !is_dry && *whole < content.size &&
        ftruncate(journal->fd, (off_t)*whole) != 0)
        status = FAIL_ERRNO(err, errno, "cannot write it");
    free(content.bytes);
    return status;
}

scast_status journal_open(struct journal *journal, const char *directory, const char *method,
                          bool is_dry, scast_error *err)
{
    const struct platform *platform = journal->platform;
    scratch_dir_name(journal->scratch_dir);
    if (!journal->path)
        return SCAST_OK;
    json_t *header = json_pack(
        "{s:i, s:s, s:s, s:s, s:s, s:s, s:s, s:s}", "stripecast_journal", JOURNAL_VERSION,
        "directory", directory, "method", method, "filesystem", platform->origin[ORIGIN_FILESYSTEM],
        "pool", platform->origin[ORIGIN_POOL], "mechanism", platform->origin[ORIGIN_MECHANISM],
        "resource", resource_key(platform->resource), "scratch", journal->scratch_dir);
    size_t whole = 0;
    scast_status status = header ? resume(journal, &whole, header, is_dry, err) : FAIL_MEMORY(err);
    journal->size = whole;
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(journal->path).text);
    else if (whole == 0)
        status = append(journal, json_incref(header), err);
    json_decref(header);
    return status;
}

void journal_close(struct journal *journal)
{
    if (journal->is_open)
        close(journal->fd); /* every line was synced */
    free(journal->trials);
    arena_free(&journal->texts);
}

scast_status journal_add(struct journal *journal, const struct trial *trial, scast_error *err)
{
    json_t *line =
        json_pack("{s:f, s:f}", "spent_s", journal->seconds, "spent_bytes", journal->bytes);
    if (journal->paused > 0)
        line = json_with(line, "paused_s", json_real(journal->paused));
    if (trial)
        line = json_with(line, "run", trial_as_json(trial, &journal->platform->schema));
    TRY(append(journal, line, err));
    return trial ? remember_trial(journal, trial, err) : SCAST_OK;
}

scast_status journal_add_collected(struct journal *journal, const char *cause, scast_error *err)
{
    const struct collection_progress *c = &journal->collected;
    return append(journal,
                  json_pack("{s:f, s:f, s:{s:I, s:I, s:[I,I], s:[I,I], s:s}}", "spent_s",
                            journal->seconds, "spent_bytes", journal->bytes, "traces", "tried",
                            (json_int_t)c->tried, "kept", (json_int_t)c->kept, "sizes",
                            (json_int_t)c->sizes[0], (json_int_t)c->sizes[1], "pending",
                            (json_int_t)c->pending[0], (json_int_t)c->pending[1], "cause", cause),
                  err);
}
