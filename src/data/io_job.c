#include "data/io_job.h"

#include <string.h>

static const double MAX_SETTING = 1e15;

static const struct {
    const char *name;
    enum quantity quantity;
} SETTINGS[JOB_SETTINGS] = {
    {"nodes", QUANTITY_NONE},          {"procs", QUANTITY_NONE},
    {"operation", QUANTITY_NONE},      {"api", QUANTITY_NONE},
    {"reqsize", QUANTITY_SIZE},        {"stripe_count", QUANTITY_NONE},
    {"stripe_size", QUANTITY_SIZE},    {"cb_nodes", QUANTITY_NONE},
    {"cb_buffer_size", QUANTITY_SIZE}, {"align_threshold", QUANTITY_SIZE},
    {"align_boundary", QUANTITY_SIZE}, {"chunk_size", QUANTITY_SIZE},
};

struct io_job io_job_blank(void)
{
    struct io_job job = {0};
    for (size_t s = 0; s < JOB_SETTINGS; s++)
        job.setting[s] = s == JOB_OPERATION ? OPERATION_WRITE : NAN;
    return job;
}

const char *job_setting_name(enum job_setting setting)
{
    return SETTINGS[setting].name;
}

enum quantity job_setting_quantity(enum job_setting setting)
{
    return SETTINGS[setting].quantity;
}

enum job_setting job_setting_named(const char *name)
{
    struct phrase word = folded(name);
    enum job_setting s = 0;
    while (s < JOB_SETTINGS && strcmp(word.text, folded(SETTINGS[s].name).text) != 0)
        s++;
    return s;
}

struct phrase job_setting_cell(enum job_setting setting, double value)
{
    static const char *const apis[] = {"posix", "mpiio", "hdf5", "other"};
    if (!is_known(value))
        return (struct phrase){""};
    if (setting == JOB_OPERATION && value == JOB_READS_AND_WRITES)
        return phrase_of("both");
    if (setting == JOB_OPERATION)
        return phrase_of("%s", value == OPERATION_READ ? "read" : "write");
    if (setting == JOB_API)
        return phrase_of("%s",
                         apis[value >= 0 && value < JOB_OTHER_API ? (size_t)value : JOB_OTHER_API]);
    return phrase_of("%.0f", value);
}

struct phrase job_setting_shown(enum job_setting setting, double value)
{
    return is_known(value) && SETTINGS[setting].quantity == QUANTITY_SIZE
               ? size_shown(value)
               : job_setting_cell(setting, value);
}

scast_status io_job_set_number(struct io_job *job, enum job_setting setting, double value,
                               scast_error *err)
{
    bool is_count = setting == JOB_STRIPE_COUNT;
    double max = is_count ? MAX_COUNT : MAX_SETTING;
    if (SETTINGS[setting].quantity == QUANTITY_SIZE)
        value = round(value);
    if (!(value >= (is_count ? -1 : 0) && value <= max && value == floor(value)))
        return FAIL(err, SCAST_EINPUT, "%g is not a whole number from 0 to %g", value, max);
    job->setting[setting] = value != 0 ? value : NAN;
    return SCAST_OK;
}

scast_status io_job_set(struct io_job *job, enum job_setting setting, const char *text,
                        scast_error *err)
{
    double value;
    if (setting == JOB_API) {
        value = standard_level(FEATURE_API, text);
        job->setting[setting] = is_known(value) ? value : JOB_OTHER_API;
        return SCAST_OK;
    }
    if (setting == JOB_OPERATION) {
        job->setting[setting] = value = text_same_but_for_case(text, "both")
                                            ? JOB_READS_AND_WRITES
                                            : standard_level(FEATURE_OPERATION, text);
        return is_known(value)
                   ? SCAST_OK
                   : FAIL(err, SCAST_EINPUT, "'%s' is neither write nor read", shown(text).text);
    }
    if (!quantity_parse(&value, SETTINGS[setting].quantity, text))
        return FAIL(err, SCAST_EINPUT, "'%s' is not a %s", shown(text).text,
                    SETTINGS[setting].quantity ? "size" : "number");
    return io_job_set_number(job, setting, value, err);
}

scast_status io_job_add_target(struct io_job *job, uint32_t *room, double target, scast_error *err)
{
    if (!(target >= 0 && target <= MAX_COUNT && target == floor(target)))
        return FAIL(err, SCAST_EINPUT, "a target is a whole number from 0 to %d, and not %g",
                    MAX_COUNT, target);
    job->targets = room;
    for (size_t i = 0; i < job->target_count; i++)
        if (room[i] == (uint32_t)target)
            return SCAST_OK; /* Lustre's overstriping */
    if (job->target_count == MAX_JOB_TARGETS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d targets", MAX_JOB_TARGETS);
    room[job->target_count++] = (uint32_t)target;
    return SCAST_OK;
}

scast_status io_job_set_targets(struct io_job *job, uint32_t *room, const char *text,
                                scast_error *err)
{
    static const char BETWEEN[] = "+,;| []";
    job->target_count = 0;
    for (const char *at = text + strspn(text, BETWEEN); *at; at += strspn(at, BETWEEN)) {
        size_t length = strcspn(at, BETWEEN);
        double target;
        if (!quantity_parse(&target, QUANTITY_NONE, phrase_of("%.*s", (int)length, at).text))
            return FAIL(err, SCAST_EINPUT, "'%s' is not a list of targets such as 2+0+3",
                        shown(text).text);
        TRY(io_job_add_target(job, room, target, err));
        at += length;
    }
    return SCAST_OK;
}

void io_job_set_application(struct io_job *job, const char *name)
{
    memset(job->application, 0, sizeof job->application);
    text_append(job->application, sizeof job->application, "%s", name);
    text_make_printable(job->application);
}

scast_status io_job_finish(struct io_job *job, size_t all_targets, scast_error *err)
{
    double *count = &job->setting[JOB_STRIPE_COUNT];
    if (!(*count > 0) && job->target_count > 0)
        *count = (double)job->target_count;
    if (*count < 0 && all_targets == 0)
        return FAIL(err, SCAST_EINPUT,
                    "a stripe_count of -1 means all targets; give their number with --targets N");
    if (*count < 0)
        *count = (double)all_targets;
    return SCAST_OK;
}
