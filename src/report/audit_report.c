#include "report/audit_listing.h"

#include <stdlib.h>

#include "base/units.h"
#include "report/fields.h"

/* Numbers in order of appearance, since a hash of a name could be guessed. */
static bool make_rows(struct row *rows, const struct audit_totals *totals, bool anonymized)
{
    struct keyset users = {.key_size = sizeof(int64_t)};
    bool has_room = true;
    for (size_t i = 0; i < totals->count && has_room; i++) {
        const struct application *application = &totals->applications[i];
        uint32_t user;
        has_room = keyset_add(&users, &application->key.user, &user);
        rows[i] = (struct row){i + 1, application->key.program, application->key.user, application};
        if (anonymized && has_room)
            rows[i] = (struct row){i + 1, phrase_of("application-%zu", i + 1), (int64_t)user + 1,
                                   application};
    }
    keyset_free(&users);
    return has_room;
}

double amount(const struct listing *l, const struct row *row, size_t sum)
{
    const double *sums = row->of->sums;
    bool is_of_nodes = sum > SUM_IN_IO && (sum - SUM_IN_IO) % 2 == 1;
    if ((is_of_nodes && sums[SUM_JOBS_WITHOUT_NODES] == sums[SUM_JOBS]) ||
        (sum >= SUM_RECOVER && !l->totals->has_model))
        return NAN;
    return sums[sum] / sum_unit((enum sum)sum);
}

const char *fix_text(const struct listing *l, const struct row *row, size_t kind, size_t text)
{
    const char *found = row->of->fixes[kind].texts[text];
    return found && !(l->report->anonymized && text >= FIX_COMMAND) ? found : "";
}

static json_t *json_row(const struct listing *l, const struct row *row)
{
    json_t *object = json_pack("{s:I, s:s, s:I}", "rank", (json_int_t)row->rank, "application",
                               row->program.text, "user", (json_int_t)row->user);
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        object = json_with(object, sum_key((enum sum)sum), json_exact(amount(l, row, sum)));
    for (size_t kind = 0; kind < FIX_KINDS; kind++) {
        const struct fix *fix = &row->of->fixes[kind];
        json_t *value = fix->texts[FIX_LOG]
                            ? json_pack("{s:o, s:o}", "priority", json_exact(fix->priority),
                                        "weight", json_exact(fix->weight))
                            : json_null();
        for (size_t text = 0; text < FIX_TEXTS && fix->texts[FIX_LOG]; text++)
            value = json_with(value, fix_text_key((enum fix_text)text),
                              json_text(fix_text(l, row, kind, text)));
        object = json_with(object, fix_kind_key((enum fix_kind)kind), value);
    }
    return object;
}

static int compare_spare(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    double difference = b->of->sums[SUM_SPARE_TARGETS] - a->of->sums[SUM_SPARE_TARGETS];
    return difference != 0 ? (difference > 0) - (difference < 0)
                           : (a->rank > b->rank) - (a->rank < b->rank);
}

size_t rank_by_spare(const struct listing *l)
{
    qsort(l->rows, l->totals->count, sizeof *l->rows, compare_spare);
    size_t count = 0;
    while (count < l->totals->count && l->rows[count].of->sums[SUM_SPARE_TARGETS] > 0)
        count++;
    return count;
}

static void write_json(struct buffer *buffer, const struct listing *l)
{
    const struct audit_totals *totals = l->totals;
    buffer_add(buffer,
               "{\"version\": %d, \"shard\": %zu, \"shards\": %zu, \"anonymized\": %s, "
               "\"has_model\": %s, \"settings\": ",
               AUDIT_VERSION, totals->shard, totals->shard_count,
               l->report->anonymized ? "true" : "false", totals->has_model ? "true" : "false");
    buffer_add_json(buffer, json_string(l->report->anonymized ? "" : totals->settings.text));
    buffer_add(buffer,
               ",\n\"logs\": %zu, \"skipped\": %zu, \"other_files\": %zu, \"ranked_by\": \"%s\",\n"
               "\"basis\": {\"io\": \"measured\", \"recover\": \"predicted\", \"spare\": "
               "\"predicted\"},\n\"applications\": [",
               totals->logs, totals->skipped, totals->other_files,
               sum_key((enum sum)((totals->has_model ? SUM_RECOVER : SUM_IN_IO) + l->by_nodes)));
    for (size_t i = 0; i < totals->count; i++) {
        buffer_add(buffer, "%s\n", i > 0 ? "," : "");
        buffer_add_json(buffer, json_row(l, &l->rows[i]));
    }
    buffer_add(buffer, "\n],\n\"by_spare_targets\": [");
    for (size_t i = 0, count = rank_by_spare(l); i < count; i++)
        buffer_add(buffer, "%s%zu", i > 0 ? ", " : "", l->rows[i].rank);
    buffer_add(buffer, "],\n\"skipped_logs\": [");
    for (size_t i = 0; i < totals->named_count; i++) {
        buffer_add(buffer, "%s\n", i > 0 ? "," : "");
        buffer_add_json(
            buffer,
            json_pack("{s:o, s:s}", "log",
                      l->report->anonymized ? json_null() : json_string(totals->named[i].path),
                      "cause", totals->named[i].cause));
    }
    buffer_add(buffer, "\n]}\n");
}

static void write_csv(struct buffer *buffer, const struct listing *l)
{
    csv_headings(buffer, "rank,application,user");
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        csv_text(buffer, sum_key((enum sum)sum));
    for (size_t kind = 0; kind < FIX_KINDS; kind++)
        for (size_t text = 0; text < FIX_TEXTS; text++)
            csv_text(buffer, phrase_of("%s_%s", fix_kind_key((enum fix_kind)kind),
                                       fix_text_key((enum fix_text)text))
                                 .text);
    csv_end_row(buffer);
    for (const struct row *row = l->rows; row < l->rows + l->totals->count; row++) {
        csv_number(buffer, (double)row->rank);
        csv_text(buffer, row->program.text);
        csv_number(buffer, (double)row->user);
        for (size_t sum = 0; sum < SUM_COUNT; sum++)
            csv_number(buffer, rounded(amount(l, row, sum)));
        for (size_t kind = 0; kind < FIX_KINDS; kind++)
            for (size_t text = 0; text < FIX_TEXTS; text++)
                csv_text(buffer, fix_text(l, row, kind, text));
        csv_end_row(buffer);
    }
}

struct phrase hours_shown(double hours)
{
    return hours > 0 && hours < 0.01 ? phrase_of("<0.01") : figure_shown(hours);
}

static void write_entry(struct buffer *buffer, const struct listing *l, const struct row *row,
                        size_t kind, const char *figures)
{
    double jobs = row->of->sums[SUM_JOBS];
    buffer_add(buffer, "\n%s, user %lld, %.0f job%s\n", row->program.text, (long long)row->user,
               jobs, jobs == 1 ? "" : "s");
    buffer_paragraph(buffer, 4, "%s", figures);
    if (*fix_text(l, row, kind, FIX_ADVICE))
        buffer_paragraph(buffer, 4, "%s", fix_text(l, row, kind, FIX_ADVICE));
    static const char *const labels[FIX_TEXTS] = {
        [FIX_COMMAND] = "Apply", [FIX_UNDO] = "Undo", [FIX_LOG] = "Log"};
    for (size_t text = FIX_COMMAND; text < FIX_TEXTS; text++)
        if (*fix_text(l, row, kind, text))
            buffer_add(buffer, "    %-6s %s\n", labels[text], fix_text(l, row, kind, text));
}

static void write_time_entry(struct buffer *buffer, const struct listing *l, const struct row *row)
{
    const double *sums = row->of->sums;
    size_t n = l->by_nodes;
    char figures[512] = "";
    if (sums[SUM_RECOVER + n] > 0)
        text_append(figures, sizeof figures, "%s to recover (%s to %s%s), of ",
                    hours_shown(amount(l, row, SUM_RECOVER + n)).text,
                    hours_shown(amount(l, row, SUM_RECOVER_LOW + n)).text,
                    hours_shown(amount(l, row, SUM_RECOVER_HIGH + n)).text,
                    sums[SUM_UNSURE + n] > 0
                        ? phrase_of("; %.0f%% of it unsure",
                                    100 * sums[SUM_UNSURE + n] / sums[SUM_RECOVER + n])
                              .text
                        : "");
    text_append(figures, sizeof figures, "%s in I/O on %s.",
                hours_shown(amount(l, row, SUM_IN_IO + n)).text, size_shown(sums[SUM_BYTES]).text);
    if (sums[SUM_PARTIAL_JOBS] > 0)
        text_append(figures, sizeof figures, " Partial logs: %.0f.", sums[SUM_PARTIAL_JOBS]);
    write_entry(buffer, l, row, FIX_SPEED, figures);
}

static void write_one_stripe(struct buffer *buffer, const struct listing *l)
{
    size_t found = 0;
    for (const struct row *row = l->rows; row < l->rows + l->totals->count; row++) {
        double jobs = row->of->sums[SUM_ONE_STRIPE_JOBS];
        if (jobs > 0 && found == 0)
            buffer_add(buffer, "\nLARGE SHARED FILES ON ONE STRIPE\n\n");
        if (jobs > 0 && found++ < l->report->top)
            buffer_add(buffer, "%s, user %lld: %.0f of %.0f jobs\n", row->program.text,
                       (long long)row->user, jobs, row->of->sums[SUM_JOBS]);
    }
    if (found > l->report->top)
        buffer_add(buffer, "and %zu more\n", found - l->report->top);
}

static void write_text(struct buffer *buffer, const struct listing *l)
{
    const struct audit_totals *totals = l->totals;
    size_t top = l->report->top;
    buffer_paragraph(
        buffer, 0,
        "Read %zu log%s of %zu application%s%s. Skipped %zu, and passed over %zu other file%s.",
        totals->logs, plural(totals->logs), totals->count, plural(totals->count),
        totals->shard_count > 1
            ? phrase_of(", in shard %zu/%zu", totals->shard, totals->shard_count).text
            : "",
        totals->skipped, totals->other_files, plural(totals->other_files));
    if (!l->by_nodes)
        buffer_paragraph(buffer, 0,
                         "%.0f of them do not show their nodes, so time is in process-hours. For "
                         "node-hours, give --ppn or --sacct.",
                         totals_total(totals, SUM_JOBS_WITHOUT_NODES));
    buffer_paragraph(
        buffer, 0, "Time in I/O is measured. %s",
        totals->has_model
            ? "Time to recover is predicted, and unsure where the verdict is only to try."
            : "There is no 'curve' model, so no time is predicted; name one with -m.");
    if (totals->has_model && totals_total(totals, SUM_JOBS_WITHOUT_MODEL) > 0)
        buffer_paragraph(
            buffer, 0,
            "Nothing is predicted for %.0f of the jobs, whose main files lie on a file "
            "system that has no model here.",
            totals_total(totals, SUM_JOBS_WITHOUT_MODEL));
    buffer_add(buffer, "\nBY %s-HOURS %s\n", l->by_nodes ? "NODE" : "PROCESS",
               totals->has_model ? "TO RECOVER" : "IN I/O");
    for (size_t i = 0; i < size_min(totals->count, top); i++)
        write_time_entry(buffer, l, &l->rows[i]);
    if (totals->count > top)
        buffer_add(buffer, "\nand %zu more; see --top, or --format csv\n", totals->count - top);
    write_one_stripe(buffer, l);

    size_t holders = rank_by_spare(l);
    buffer_add(buffer, "\nBY TARGETS HELD FOR NO GAIN\n%s", holders > 0 ? "" : "\nNone found.\n");
    for (size_t i = 0; i < size_min(holders, top); i++)
        write_entry(buffer, l, &l->rows[i], FIX_RELEASE,
                    phrase_of("%s target-hours.",
                              hours_shown(amount(l, &l->rows[i], SUM_SPARE_TARGETS)).text)
                        .text);
    if (totals->named_count > 0)
        buffer_add(buffer, "\nSKIPPED\n\n");
    for (size_t i = 0; i < size_min(totals->named_count, top); i++)
        buffer_add(buffer, "%s: %s\n", l->report->anonymized ? "a log" : totals->named[i].path,
                   totals->named[i].cause);
    if (totals->skipped > size_min(totals->named_count, top))
        buffer_add(buffer, "and %zu more\n", totals->skipped - size_min(totals->named_count, top));
}

void report_audit(struct buffer *buffer, const struct audit_report *report,
                  const struct audit_totals *totals)
{
    struct listing listing = {report, totals, calloc(totals->count + 1, sizeof(struct row)),
                              totals_by_nodes(totals)};
    if (!listing.rows || !make_rows(listing.rows, totals, report->anonymized))
        buffer->failed = true;
    else if (report->as_page)
        write_audit_page(buffer, &listing);
    else if (report->format == FORMAT_JSON)
        write_json(buffer, &listing);
    else if (report->format == FORMAT_CSV)
        write_csv(buffer, &listing);
    else
        write_text(buffer, &listing);
    free(listing.rows);
}
