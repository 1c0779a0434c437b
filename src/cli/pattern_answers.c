#include "cli/pattern_answers.h"

#include "advise/decide.h"
#include "base/keyset.h"
#include "base/parallel.h"
#include "cli/terminal.h"

enum { PRINT_AFTER_BYTES = 1 << 16, JOBS_A_BATCH = 64 };

/* The text of so many rows is held at once. In JSON, each takes kilobytes. */
enum { ROWS_AT_ONCE = 1 << 16, JSON_ROWS_AT_ONCE = 1 << 12 };

struct batch {
    struct buffer text;
    size_t outside;    /* rows that are outside what was measured */
    scast_error error; /* it ends the batch */
};

struct row_answer {
    size_t next;         /* the next row of the same job; 0 for none */
    struct batch *batch; /* that has its text, or the reason why it has none */
    size_t start, size;
};

/* A stretch of the list. A site's jobs repeat a few patterns, so each is decided only once. Threads
 * take the different jobs in batches. */
struct answers {
    const struct advice_report *report;
    const struct pattern_row *rows;
    size_t first, count; /* in the list */
    struct row_answer *of_row;
    struct job_rows {
        size_t first, last;
    } * jobs;
    size_t job_count;
    struct batch *batches;
};

static scast_status find_jobs(struct answers *all, scast_error *err)
{
    struct keyset patterns = {.key_size = sizeof(struct pattern)};
    bool has_memory = true;
    for (size_t row = 0; row < all->count && has_memory; row++) {
        uint32_t job;
        if (all->rows[row].is_total)
            continue;
        has_memory = keyset_add(&patterns, &all->rows[row].pattern, &job);
        if (patterns.count > all->job_count)
            all->jobs[all->job_count++] = (struct job_rows){row, row};
        else if (has_memory)
            all->jobs[job].last = all->of_row[all->jobs[job].last].next = row;
    }
    keyset_free(&patterns);
    return has_memory ? SCAST_OK : FAIL_MEMORY(err);
}

static struct advice_report report_of_row(const struct answers *all, size_t row,
                                          struct buffer *text)
{
    struct advice_report report = *all->report;
    report.line = all->rows[row].line;
    report.writer.buffer = text;
    report.writer.items = all->first + row;
    return report;
}

static scast_status answer_job(struct batch *batch, struct arena *arena, const struct answers *all,
                               size_t row, scast_error *err)
{
    const struct advisor *advisor = all->report->advisor;
    const struct pattern *pattern = &all->rows[row].pattern;
    struct advice advice;
    struct question question = advisor_question(advisor, pattern);
    all->of_row[row].batch = batch;
    TRY(decide(&advice, arena, &question, &advisor->site, advisor->model, err));
    TRY(withhold_gain(&advice, arena, all->report->current, job_file_size(pattern), err));
    do {
        struct row_answer *answer = &all->of_row[row];
        struct advice_report report = report_of_row(all, row, &batch->text);
        answer->batch = batch;
        answer->start = batch->text.size;
        advice_report_add(&batch->text, &report, &advice);
        answer->size = batch->text.size - answer->start;
        batch->outside += advice.outlier_count > 0;
        row = answer->next;
    } while (row > 0);
    return SCAST_OK;
}

/* A failure is kept for later, so that the same one is told whichever thread is first. */
static scast_status answer_batch(void *shared, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    (void)err;
    const struct answers *all = shared;
    struct batch *batch = &all->batches[index];
    size_t end = size_min((index + 1) * JOBS_A_BATCH, all->job_count);
    for (size_t job = index * JOBS_A_BATCH; job < end && batch->error.code == SCAST_OK; job++) {
        struct arena arena = {0};
        batch->error.code = answer_job(batch, &arena, all, all->jobs[job].first, &batch->error);
        arena_free(&arena);
    }
    return SCAST_OK;
}

/* Jobs are in the order of their first rows, so a failed one comes before any that it kept from
 * being answered. */
static scast_status print_answers(struct buffer *output, const struct answers *all,
                                  scast_error *err)
{
    for (size_t row = 0; row < all->count; row++) {
        const struct row_answer *answer = &all->of_row[row];
        if (all->rows[row].is_total) {
            struct advice_report report = report_of_row(all, row, output);
            advice_report_skip(output, &report);
            continue;
        }
        const struct batch *batch = answer->batch;
        TRY_MEMORY(!batch->text.failed, err);
        if (answer->size == 0)
            return FAIL(err, batch->error.code, "%s", batch->error.text);
        buffer_add_bytes(output, batch->text.text + answer->start, answer->size);
        if (output->size > PRINT_AFTER_BYTES)
            TRY(print_buffer(output, err));
    }
    return SCAST_OK;
}

static scast_status answer_stretch(struct context *context, struct answers all, size_t *outside,
                                   scast_error *err)
{
    struct arena arena = {0};
    all.of_row = ARENA_NEW(&arena, struct row_answer, all.count);
    all.jobs = ARENA_NEW(&arena, struct job_rows, all.count);
    all.batches = ARENA_NEW(&arena, struct batch, (all.count / JOBS_A_BATCH + 1));
    scast_status status = arena.failed ? FAIL_MEMORY(err) : find_jobs(&all, err);
    size_t batches = (all.job_count + JOBS_A_BATCH - 1) / JOBS_A_BATCH;
    if (status == SCAST_OK)
        status = parallel_for(batches, context->threads, answer_batch, &all, err);
    if (status == SCAST_OK)
        status = print_answers(&context->output, &all, err);
    for (size_t i = 0; i < batches; i++) {
        *outside += all.batches[i].outside;
        buffer_free(&all.batches[i].text);
    }
    arena_free(&arena);
    return status;
}

scast_status answer_patterns(struct context *context, const struct pattern_list *list,
                             const struct advice_report *report, scast_error *err)
{
    size_t at_once = report->format == FORMAT_JSON ? JSON_ROWS_AT_ONCE : ROWS_AT_ONCE;
    size_t outside = 0;
    for (size_t first = 0; first < list->count; first += at_once) {
        struct answers stretch = {.report = report,
                                  .rows = list->rows + first,
                                  .first = first,
                                  .count = size_min(at_once, list->count - first)};
        TRY(answer_stretch(context, stretch, &outside, err));
    }
    if (advisor_is_rule(report->advisor) && (report->format != FORMAT_TEXT || list->count > 1))
        note(&context->notes, NOTE_NOTICE, "%s", rule_notice(report->advisor).text);
    else if (outside > 0 && report->format != FORMAT_TEXT)
        note(&context->notes, NOTE_WARNING,
             "%zu of %zu pattern%s outside what was measured; see in_range", outside, list->count,
             plural(list->count));
    return SCAST_OK;
}
