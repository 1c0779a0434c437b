#include "audit/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static const double MILLISECONDS_PER_HOUR = 3.6e6;

const char *audit_sum_key(size_t sum)
{
    static const char *const keys[SUM_COUNT] = {"jobs",
                                                "jobs_without_nodes",
                                                "jobs_without_model",
                                                "partial_jobs",
                                                "one_stripe_jobs",
                                                "bytes",
                                                "io_hours",
                                                "spare_target_hours",
                                                "io_proc_hours",
                                                "io_node_hours",
                                                "recover_proc_hours",
                                                "recover_node_hours",
                                                "recover_proc_hours_low",
                                                "recover_node_hours_low",
                                                "recover_proc_hours_high",
                                                "recover_node_hours_high",
                                                "unsure_proc_hours",
                                                "unsure_node_hours",
                                                "saving_proc_hours",
                                                "saving_node_hours",
                                                "saving_proc_hours_low",
                                                "saving_node_hours_low",
                                                "saving_proc_hours_high",
                                                "saving_node_hours_high",
                                                "jobs_without_diagnosis"};
    return keys[sum];
}

double audit_sum_unit(size_t sum)
{
    return sum >= SUM_IO && sum < SUM_JOBS_WITHOUT_DIAGNOSIS ? MILLISECONDS_PER_HOUR : 1;
}

void totals_init(struct audit_totals *totals)
{
    memset(totals, 0, sizeof *totals);
    totals->keys.key_size = sizeof(struct application_key);
    totals->users = (struct user_names)USER_NAMES_INIT;
    tallies_init(&totals->targets);
    totals->since = totals->until = NAN;
    totals->shard_count = 1;
}

void application_free(struct application *application)
{
    for (size_t i = 0; i < example_count(application); i++)
        example_free(example_at(application, i));
    free(application->causes);
    application->causes = NULL;
    application->cause_count = 0;
}

void totals_free(struct audit_totals *totals)
{
    for (size_t i = 0; i < totals->count; i++)
        application_free(&totals->applications[i]);
    for (size_t i = 0; i < totals->named_count; i++) {
        free(totals->named[i].path);
        free(totals->named[i].cause);
    }
    free(totals->applications);
    keyset_free(&totals->keys);
    users_free(&totals->users);
    tallies_free(&totals->targets);
}

void application_clear_sums(struct application *application)
{
    memset(application->sums, 0, sizeof application->sums);
    for (size_t i = 0; i < application->cause_count; i++) {
        struct cause_total *cause = &application->causes[i];
        *cause = (struct cause_total){.code = cause->code, .example = cause->example};
    }
}

struct cause_total *application_cause(struct application *application, enum finding code)
{
    size_t count = application->cause_count;
    for (size_t i = 0; i < count; i++)
        if (application->causes[i].code == code)
            return &application->causes[i];
    struct cause_total *causes = realloc(application->causes, (count + 1) * sizeof *causes);
    if (!causes)
        return NULL;
    causes[count] = (struct cause_total){.code = code};
    application->causes = causes;
    return &causes[application->cause_count++];
}

static void add_cause(struct cause_total *total, const struct cause_total *addition)
{
    total->jobs += addition->jobs;
    total->predicted_jobs += addition->predicted_jobs;
    for (size_t sum = 0; sum < SAVING_SUMS; sum++)
        total->saving[sum] += addition->saving[sum];
}

scast_status totals_add(struct audit_totals *totals, struct application *addition, scast_error *err)
{
    uint32_t number;
    TRY_MEMORY(users_offer(&totals->users, addition->key.user, addition->user_name.text), err);
    /* Programs whose names change with every run would otherwise fill the memory. */
    if (totals->count >= MAX_APPLICATIONS && !keyset_find(&totals->keys, &addition->key, &number))
        addition->key = (struct application_key){.program = {"(all further programs)"}, .user = -1};
    if (!array_reserve(&totals->applications, &totals->capacity, totals->count + 1,
                       sizeof *totals->applications) ||
        !keyset_add(&totals->keys, &addition->key, &number))
        return FAIL_MEMORY(err);
    if (number == totals->count)
        totals->applications[totals->count++] = (struct application){.key = addition->key};
    struct application *row = &totals->applications[number];
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        row->sums[sum] += addition->sums[sum];
    for (size_t kind = 0; kind < EXAMPLE_KINDS; kind++)
        example_offer(&row->examples[kind], &addition->examples[kind]);
    for (size_t i = 0; i < addition->cause_count; i++) {
        struct cause_total *cause = application_cause(row, addition->causes[i].code);
        TRY_MEMORY(cause, err);
        add_cause(cause, &addition->causes[i]);
        example_offer(&cause->example, &addition->causes[i].example);
    }
    return SCAST_OK;
}

scast_status totals_name_skipped(struct audit_totals *totals, const char *path, const char *cause,
                                 scast_error *err)
{
    struct skipped_log entry = {text_printable_copy(path), text_printable_copy(cause)};
    bool has_room = entry.path && entry.cause;
    size_t at = totals->named_count;
    while (has_room && at > 0 && strcmp(totals->named[at - 1].path, entry.path) > 0)
        at--;
    if (has_room && at < MAX_SKIPPED_NAMED) {
        struct skipped_log *named = totals->named;
        struct skipped_log dropped =
            named[MAX_SKIPPED_NAMED - 1]; /* empty until the list is full */
        totals->named_count = size_min(totals->named_count + 1, MAX_SKIPPED_NAMED);
        memmove(named + at + 1, named + at, (totals->named_count - at - 1) * sizeof *named);
        named[at] = entry;
        entry = dropped;
    }
    free(entry.path);
    free(entry.cause);
    return has_room ? SCAST_OK : FAIL_MEMORY(err);
}

double totals_total(const struct audit_totals *totals, size_t sum)
{
    double total = 0;
    for (size_t i = 0; i < totals->count; i++)
        total += totals->applications[i].sums[sum];
    return total;
}

double totals_sum(const struct audit_totals *totals, const struct application *row, size_t sum)
{
    bool is_of_nodes = sum > SUM_IN_IO && (sum - SUM_IN_IO) % 2 == 1;
    if ((is_of_nodes && row->sums[SUM_JOBS_WITHOUT_NODES] == row->sums[SUM_JOBS]) ||
        (sum >= SUM_RECOVER && sum < SUM_SAVING && !totals->has_model))
        return NAN;
    return row->sums[sum] / audit_sum_unit(sum);
}

static const char *basis_of(const struct cause_total *causes, size_t count, bool has_predicted)
{
    bool has_estimated = false;
    for (size_t i = 0; i < count; i++) {
        has_predicted |= causes[i].predicted_jobs > 0;
        has_estimated |= causes[i].predicted_jobs < causes[i].jobs;
    }
    if (has_estimated)
        return has_predicted ? "mixed" : "estimated";
    return has_predicted ? "predicted" : NULL;
}

const char *causes_basis(const struct cause_total *causes, size_t count)
{
    return basis_of(causes, count, false);
}

const char *application_basis(const struct application *row)
{
    return basis_of(row->causes, row->cause_count,
                    row->sums[SUM_JOBS_WITHOUT_DIAGNOSIS] > 0 && row->sums[SUM_RECOVER] > 0);
}

static int compare_causes(const void *left, const void *right, void *by_nodes)
{
    const struct cause_total *a = left;
    const struct cause_total *b = right;
    size_t sum = *(size_t *)by_nodes;
    if (a->saving[sum] != b->saving[sum])
        return a->saving[sum] > b->saving[sum] ? -1 : 1;
    return (a->code > b->code) - (a->code < b->code);
}

static void rank_causes(struct audit_totals *totals)
{
    struct cause_total by_code[CAUSE_COUNT] = {0};
    for (size_t i = 0; i < totals->count; i++) {
        struct application *row = &totals->applications[i];
        if (row->cause_count > 1)
            qsort_r(row->causes, row->cause_count, sizeof *row->causes, compare_causes,
                    &totals->by_nodes);
        for (size_t k = 0; k < row->cause_count; k++) {
            struct cause_total *total = &by_code[row->causes[k].code];
            total->code = row->causes[k].code;
            total->applications++;
            add_cause(total, &row->causes[k]);
        }
    }
    for (size_t code = 0; code < CAUSE_COUNT; code++)
        if (by_code[code].applications > 0)
            totals->causes[totals->cause_count++] = by_code[code];
    qsort_r(totals->causes, totals->cause_count, sizeof *totals->causes, compare_causes,
            &totals->by_nodes);
}

static int compare_applications(const void *left, const void *right, void *by_nodes)
{
    const struct application *a = left;
    const struct application *b = right;
    static const size_t order[] = {SUM_SAVING, SUM_RECOVER, SUM_IN_IO};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        size_t sum = order[i] + *(size_t *)by_nodes;
        if (a->sums[sum] != b->sums[sum])
            return a->sums[sum] > b->sums[sum] ? -1 : 1;
    }
    int by_name = strcmp(a->key.program.text, b->key.program.text);
    return by_name ? by_name : (a->key.user > b->key.user) - (a->key.user < b->key.user);
}

static int compare_spare(const void *left, const void *right)
{
    const struct application *a = *(const struct application *const *)left;
    const struct application *b = *(const struct application *const *)right;
    if (a->sums[SUM_SPARE_TARGETS] != b->sums[SUM_SPARE_TARGETS])
        return a->sums[SUM_SPARE_TARGETS] > b->sums[SUM_SPARE_TARGETS] ? -1 : 1;
    return (a > b) - (a < b);
}

scast_status totals_rank(struct audit_totals *totals, scast_error *err)
{
    totals->by_nodes = totals_total(totals, SUM_JOBS_WITHOUT_NODES) == 0;
    if (totals->count > 0)
        qsort_r(totals->applications, totals->count, sizeof *totals->applications,
                compare_applications, &totals->by_nodes);
    for (size_t i = 0; i < totals->count; i++)
        if (totals->applications[i].sums[SUM_SPARE_TARGETS] > 0)
            totals->by_spare[totals->spare_count++] = &totals->applications[i];
    qsort(totals->by_spare, totals->spare_count, sizeof(struct application *), compare_spare);
    rank_causes(totals);
    for (size_t i = 0; i < totals->count; i++) {
        struct application *row = &totals->applications[i];
        TRY_MEMORY(users_name(&row->user_name, &totals->users, row->key.user), err);
    }
    TRY_MEMORY(tallies_agree(&totals->targets), err);
    return SCAST_OK;
}

/* The numbers go by order of appearance, since a hash of a name could be guessed. */
scast_status totals_anonymize(struct audit_totals *totals, scast_error *err)
{
    struct keyset users = {.key_size = sizeof(int64_t)};
    bool has_room = true;
    for (size_t i = 0; i < totals->count && has_room; i++) {
        struct application *row = &totals->applications[i];
        uint32_t user = 0;
        has_room = keyset_add(&users, &row->key.user, &user);
        row->key = (struct application_key){.program = phrase_of("application-%zu", i + 1),
                                            .user = (int64_t)user + 1};
        row->user_name = (struct user_name){""};
        for (size_t k = 0; k < example_count(row); k++)
            has_room &= example_anonymize(example_at(row, k));
    }
    keyset_free(&users);
    for (size_t i = 0; i < totals->named_count; i++)
        *totals->named[i].path = '\0';
    tallies_anonymize(&totals->targets);
    totals->settings = phrase_of("%s", "");
    totals->is_anonymized = true;
    TRY_MEMORY(has_room, err);
    return SCAST_OK;
}
