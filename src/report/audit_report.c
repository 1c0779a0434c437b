#include "report/audit_listing.h"

#include <stdlib.h>

#include "base/units.h"
#include "report/fields.h"

/* Numbers in order of appearance, since a hash of a name could be guessed. */
static bool make_rows(struct row *rows, const struct ledger *ledger, bool anonymized)
{
    struct keyset users = {.key_size = sizeof(int64_t)};
    bool has_room = true;
    for (size_t i = 0; i < ledger->count && has_room; i++) {
        const struct application *application = &ledger->applications[i];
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
        (sum >= SUM_RECOVER && !l->ledger->has_model))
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
    qsort(l->rows, l->ledger->count, sizeof *l->rows, compare_spare);
    size_t count = 0;
    while (count < l->ledger->count && l->rows[count].of->sums[SUM_SPARE_TARGETS] > 0)
        count++;
    return count;
}

static void write_json(struct page *page, const struct listing *l)
{
    const struct ledger *ledger = l->ledger;
    page_add(page,
             "{\"version\": %d, \"shard\": %zu, \"shards\": %zu, \"anonymized\": %s, "
             "\"has_model\": %s, \"settings\": ",
             AUDIT_VERSION, ledger->shard, ledger->shard_count,
             l->report->anonymized ? "true" : "false", ledger->has_model ? "true" : "false");
    page_add_json(page, json_string(l->report->anonymized ? "" : ledger->settings.text));
    page_add(page,
             ",\n\"logs\": %zu, \"skipped\": %zu, \"other_files\": %zu, \"ranked_by\": \"%s\",\n"
             "\"basis\": {\"io\": \"measured\", \"recover\": \"predicted\", \"spare\": "
             "\"predicted\"},\n\"applications\": [",
             ledger->logs, ledger->skipped, ledger->other_files,
             sum_key((enum sum)((ledger->has_model ? SUM_RECOVER : SUM_IN_IO) + l->by_nodes)));
    for (size_t i = 0; i < ledger->count; i++) {
        page_add(page, "%s\n", i > 0 ? "," : "");
        page_add_json(page, json_row(l, &l->rows[i]));
    }
    page_add(page, "\n],\n\"by_spare_targets\": [");
    for (size_t i = 0, count = rank_by_spare(l); i < count; i++)
        page_add(page, "%s%zu", i > 0 ? ", " : "", l->rows[i].rank);
    page_add(page, "],\n\"skipped_logs\": [");
    for (size_t i = 0; i < ledger->named_count; i++) {
        page_add(page, "%s\n", i > 0 ? "," : "");
        page_add_json(page, json_pack("{s:o, s:s}", "log",
                                      l->report->anonymized ? json_null()
                                                            : json_string(ledger->named[i].path),
                                      "cause", ledger->named[i].cause));
    }
    page_add(page, "\n]}\n");
}

static void write_csv(struct page *page, const struct listing *l)
{
    csv_headings(page, "rank,application,user");
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        csv_text(page, sum_key((enum sum)sum));
    for (size_t kind = 0; kind < FIX_KINDS; kind++)
        for (size_t text = 0; text < FIX_TEXTS; text++)
            csv_text(page, phrase_of("%s_%s", fix_kind_key((enum fix_kind)kind),
                                     fix_text_key((enum fix_text)text))
                               .text);
    csv_end_row(page);
    for (const struct row *row = l->rows; row < l->rows + l->ledger->count; row++) {
        csv_number(page, (double)row->rank);
        csv_text(page, row->program.text);
        csv_number(page, (double)row->user);
        for (size_t sum = 0; sum < SUM_COUNT; sum++)
            csv_number(page, rounded(amount(l, row, sum)));
        for (size_t kind = 0; kind < FIX_KINDS; kind++)
            for (size_t text = 0; text < FIX_TEXTS; text++)
                csv_text(page, fix_text(l, row, kind, text));
        csv_end_row(page);
    }
}

struct phrase hours_shown(double hours)
{
    return hours > 0 && hours < 0.01 ? phrase_of("<0.01") : figure_shown(hours);
}

static void write_entry(struct page *page, const struct listing *l, const struct row *row,
                        size_t kind, const char *figures)
{
    double jobs = row->of->sums[SUM_JOBS];
    page_add(page, "\n%s, user %lld, %.0f job%s\n", row->program.text, (long long)row->user, jobs,
             jobs == 1 ? "" : "s");
    page_paragraph(page, 4, "%s", figures);
    if (*fix_text(l, row, kind, FIX_ADVICE))
        page_paragraph(page, 4, "%s", fix_text(l, row, kind, FIX_ADVICE));
    static const char *const labels[FIX_TEXTS] = {
        [FIX_COMMAND] = "Apply", [FIX_UNDO] = "Undo", [FIX_LOG] = "Log"};
    for (size_t text = FIX_COMMAND; text < FIX_TEXTS; text++)
        if (*fix_text(l, row, kind, text))
            page_add(page, "    %-6s %s\n", labels[text], fix_text(l, row, kind, text));
}

static void write_time_entry(struct page *page, const struct listing *l, const struct row *row)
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
    write_entry(page, l, row, FIX_SPEED, figures);
}

static void write_one_stripe(struct page *page, const struct listing *l)
{
    size_t found = 0;
    for (const struct row *row = l->rows; row < l->rows + l->ledger->count; row++) {
        double jobs = row->of->sums[SUM_ONE_STRIPE_JOBS];
        if (jobs > 0 && found == 0)
            page_add(page, "\nLARGE SHARED FILES ON ONE STRIPE\n\n");
        if (jobs > 0 && found++ < l->report->top)
            page_add(page, "%s, user %lld: %.0f of %.0f jobs\n", row->program.text,
                     (long long)row->user, jobs, row->of->sums[SUM_JOBS]);
    }
    if (found > l->report->top)
        page_add(page, "and %zu more\n", found - l->report->top);
}

static void write_text(struct page *page, const struct listing *l)
{
    const struct ledger *ledger = l->ledger;
    size_t top = l->report->top;
    page_paragraph(
        page, 0,
        "Read %zu log%s of %zu application%s%s. Skipped %zu, and passed over %zu other file%s.",
        ledger->logs, plural(ledger->logs), ledger->count, plural(ledger->count),
        ledger->shard_count > 1
            ? phrase_of(", in shard %zu/%zu", ledger->shard, ledger->shard_count).text
            : "",
        ledger->skipped, ledger->other_files, plural(ledger->other_files));
    if (!l->by_nodes)
        page_paragraph(page, 0,
                       "%.0f of them do not show their nodes, so time is in process-hours. For "
                       "node-hours, give --ppn or --sacct.",
                       ledger_total(ledger, SUM_JOBS_WITHOUT_NODES));
    page_paragraph(
        page, 0, "Time in I/O is measured. %s",
        ledger->has_model
            ? "Time to recover is predicted, and unsure where the verdict is only to try."
            : "There is no 'curve' model, so no time is predicted; name one with -m.");
    if (ledger->has_model && ledger_total(ledger, SUM_JOBS_WITHOUT_MODEL) > 0)
        page_paragraph(page, 0,
                       "Nothing is predicted for %.0f of the jobs, whose main files lie on a file "
                       "system that has no model here.",
                       ledger_total(ledger, SUM_JOBS_WITHOUT_MODEL));
    page_add(page, "\nBY %s-HOURS %s\n", l->by_nodes ? "NODE" : "PROCESS",
             ledger->has_model ? "TO RECOVER" : "IN I/O");
    for (size_t i = 0; i < size_min(ledger->count, top); i++)
        write_time_entry(page, l, &l->rows[i]);
    if (ledger->count > top)
        page_add(page, "\nand %zu more; see --top, or --format csv\n", ledger->count - top);
    write_one_stripe(page, l);

    size_t holders = rank_by_spare(l);
    page_add(page, "\nBY TARGETS HELD FOR NO GAIN\n%s", holders > 0 ? "" : "\nNone found.\n");
    for (size_t i = 0; i < size_min(holders, top); i++)
        write_entry(page, l, &l->rows[i], FIX_RELEASE,
                    phrase_of("%s target-hours.",
                              hours_shown(amount(l, &l->rows[i], SUM_SPARE_TARGETS)).text)
                        .text);
    if (ledger->named_count > 0)
        page_add(page, "\nSKIPPED\n\n");
    for (size_t i = 0; i < size_min(ledger->named_count, top); i++)
        page_add(page, "%s: %s\n", l->report->anonymized ? "a log" : ledger->named[i].path,
                 ledger->named[i].cause);
    if (ledger->skipped > size_min(ledger->named_count, top))
        page_add(page, "and %zu more\n", ledger->skipped - size_min(ledger->named_count, top));
}

void report_audit(struct page *page, const struct audit_report *report, const struct ledger *ledger)
{
    struct listing listing = {report, ledger, calloc(ledger->count + 1, sizeof(struct row)),
                              ledger_by_nodes(ledger)};
    if (!listing.rows || !make_rows(listing.rows, ledger, report->anonymized))
        page->failed = true;
    else if (report->as_page)
        write_audit_page(page, &listing);
    else if (report->format == FORMAT_JSON)
        write_json(page, &listing);
    else if (report->format == FORMAT_CSV)
        write_csv(page, &listing);
    else
        write_text(page, &listing);
    free(listing.rows);
}
