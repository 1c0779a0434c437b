/* The meter on long series of polls whose true bytes are known: recorded, and simulated. */
#include <inttypes.h>

#include "base/csv.h"
#include "base/file.h"
#include "base/random.h"
#include "monitor/polls.h"
#include "table/dates.h"

struct sheet_file {
    struct content file;
    struct csv_cursor cursor;
    struct csv_row row;
};

static struct sheet_file *open_sheet(const char *folder, const char *name)
{
    scast_error error;
    struct sheet_file *sheet = calloc(1, sizeof *sheet);
    REQUIRE(sheet);
    REQUIRE_OK(
        file_read(&sheet->file, phrase_of("%s/%s", folder, name).text, 1 << 20, NULL, &error));
    sheet->cursor.at = sheet->file.bytes;
    csv_skip_line(&sheet->cursor);
    return sheet;
}

/* Frees the sheet after its last row. */
static bool next_row(struct sheet_file *sheet)
{
    REQUIRE(csv_read_data_row(&sheet->row, &sheet->cursor, ',', NULL) == SCAST_OK);
    if (sheet->row.used > 0)
        return true;
    free(sheet->file.bytes);
    free(sheet);
    return false;
}

/* Meters each dump twice, and takes away the bytes that the jobs logged. */
static struct polls *meter_against_truth(const char *folder, bool has_totals, double clock_ahead)
{
    struct polls *polls = polls_new((struct meter_options){0});
    for (struct sheet_file *times = open_sheet(folder, "times.csv"); next_row(times);)
        for (int again = 0; again < 2; again++)
            poll_source(
                polls,
                (struct dump_source){.path = phrase_of("%s/%s", folder, times->row.cells[0]).text},
                strtod(times->row.cells[1], NULL) + again * 0.01 + clock_ahead);
    size_t rows = 0;
    for (struct sheet_file *truth = open_sheet(folder, "truth-by-ost.csv"); next_row(truth);
         rows++) {
        const char *const *cells = truth->row.cells;
        struct phrase target = phrase_of("lustre-OST000%s", cells[1]);
        size_t operation = strcmp(cells[2], "read") == 0 ? OPERATION_READ : OPERATION_WRITE;
        bytes_of(polls, target.text, cells[0])[operation] -= strtoull(cells[3], NULL, 10);
        if (has_totals)
            bytes_of(polls, target.text, NULL)[operation] -= strtoull(cells[3], NULL, 10);
    }
    REQUIRE(rows >= 10);
    return polls;
}

static void require_no_difference(struct polls *polls)
{
    for (uint32_t i = 1; i < text_set_size(&polls->pairs); i++)
        if (polls->bytes[i][0] || polls->bytes[i][1])
            fail_msg("%s is off by %" PRId64 " and %" PRId64, text_set_at(&polls->pairs, i),
                     (int64_t)polls->bytes[i][0], (int64_t)polls->bytes[i][1]);
    polls_free(polls);
}

static void jobs_on_a_real_lustre_get_the_bytes_that_they_logged(void **state)
{
    (void)state;
    require_no_difference(meter_against_truth(FIXTURES "/polls/procname-uid", false, 0));
    for (int hours = -48; hours <= 48; hours += 16) /* by which the servers' clocks are wrong */
        require_no_difference(meter_against_truth(FIXTURES "/polls/odd-ids", true, hours * 3600));

    /* Job 4102 wrote 64 KiB eight times a second, and its entry was cleared between 0.6 and 1.5 s
     * after a poll. No dump shows the writes in between. */
    struct polls *polls = meter_against_truth(FIXTURES "/polls/slurm-job-id", false, 0);
    uint64_t *erased = &bytes_of(polls, "lustre-OST0006", "4102")[OPERATION_WRITE];
    assert_in_range(-*erased, 65536, 13 * 65536);
    *erased = 0;
    require_no_difference(polls);
}

/* The only resets in these files show as a reading of 0, so all other steps are true bytes. */
static void check_lmt(const char *folder, const char *name)
{
    struct polls *polls = polls_new((struct meter_options){0});
    struct polls *last = polls_new((struct meter_options){0});
    double now = 0;
    for (struct sheet_file *sheet = open_sheet(folder, name); next_row(sheet);) {
        const char *const *cells = sheet->row.cells;
        struct sample sample = sample_of(SAMPLE_COUNTER);
        sample.target = cells[1];
        sample.time = date_parse(cells[0], &(struct date_order){0});
        if (now > 0 && sample.time > now)
            end_poll(polls, now);
        now = sample.time;
        size_t known = text_set_size(&last->pairs);
        uint64_t *former = bytes_of(last, cells[1], NULL);
        for (size_t operation = 0; operation < 2; operation++) {
            uint64_t value = strtoull(cells[operation == OPERATION_READ ? 2 : 3], NULL, 10);
            if (known == text_set_size(&last->pairs) && value > 0)
                bytes_of(polls, cells[1], NULL)[operation] -= value - former[operation];
            sample.bytes[operation] = former[operation] = value;
            sample.has_bytes[operation] = true;
        }
        REQUIRE(meter_take(polls->meter, &sample, now, NULL) == SCAST_OK);
    }
    end_poll(polls, now);
    REQUIRE(now > 1.5e9);
    require_no_difference(polls);
    polls_free(last);
}

static void production_counters_lose_nothing_in_a_reset(void **state)
{
    (void)state;
    const char *data = getenv("STRIPECAST_PUBLIC_DATA");
    if (!data)
        skip();
    check_lmt(phrase_of("%s/monitoring/lmt", data).text, "counter-reset.csv");
    check_lmt(phrase_of("%s/monitoring/lmt", data).text, "edison-5-minutes.csv");
}

enum { TARGETS = 4, JOBS = 6, POLLS = 150 };

struct simulated_entry {
    bool exists;
    uint64_t bytes[2];
    double started, active;
};

struct simulated_target {
    int server;
    bool is_shown; /* the last poll had all of it */
    struct simulated_entry entries[JOBS];
};

/* Only what a poll has shown is erased, as no reader could count the rest. Without start times a
 * restart is seen only if the entry is missed, is smaller, or is on another server. */
static void change_target(struct simulated_target *target, struct polls *truth, const char *name,
                          struct random *random, bool has_starts, double now)
{
    bool fails_over = target->is_shown && random_below(random, 25) == 0;
    target->server += fails_over;
    for (size_t job = 0; job < JOBS; job++) {
        struct simulated_entry *entry = &target->entries[job];
        bool is_erased = fails_over || (target->is_shown && random_below(random, 8) == 0);
        if (is_erased)
            *entry = (struct simulated_entry){0};
        if (random_below(random, 2) || (is_erased && !fails_over && !has_starts))
            continue;
        entry->started = entry->exists ? entry->started : now - 9;
        entry->exists = true;
        entry->active = now - 1;
        size_t operation = random_below(random, 2);
        uint64_t bytes = 1 + random_below(random, 1 << 30);
        entry->bytes[operation] += bytes;
        if (truth)
            bytes_of(truth, name, phrase_of("job %zu", job).text)[operation] -= bytes;
    }
}

static void print_target(struct buffer *dump, const struct simulated_target *target,
                         const char *name, bool has_starts)
{
    struct phrase host = phrase_of("%s-%d: ", name, target->server);
    buffer_add(dump, "%sobdfilter.%s.job_stats=\n%sjob_stats:\n", host.text, name, host.text);
    for (size_t job = 0; job < JOBS; job++) {
        const struct simulated_entry *entry = &target->entries[job];
        if (!entry->exists)
            continue;
        buffer_add(dump, "%s- job_id: job %zu\n%s  snapshot_time: %.0f\n", host.text, job,
                   host.text, entry->active);
        if (has_starts)
            buffer_add(dump, "%s  start_time: %.9f secs.nsecs\n", host.text, entry->started);
        for (size_t i = 2; i-- > 0;)
            buffer_add(dump, "%s  %s_bytes: { samples: 1, unit: bytes, sum: %" PRIu64 " }\n",
                       host.text, i == OPERATION_READ ? "read" : "write", entry->bytes[i]);
    }
}

static void simulate_polls(uint64_t seed, bool has_starts)
{
    struct random random = random_stream(seed, 0);
    struct polls *polls = polls_new((struct meter_options){0});
    struct simulated_target targets[TARGETS] = {0};
    for (int poll = 0; poll < POLLS; poll++) {
        double now = T0 + 60 * poll;
        struct buffer dump = {0};
        bool is_cut = false;
        for (size_t i = 0; i < TARGETS; i++) {
            struct simulated_target *target = &targets[i];
            struct phrase name = phrase_of("fs-OST000%zu", i);
            bool may_fail = poll > 0 && poll < POLLS - 1 && (has_starts || poll % 4 > 1);
            target->is_shown &= has_starts || !may_fail; /* or an entry's absence could be missed */
            change_target(target, poll > 0 ? polls : NULL, name.text, &random, has_starts, now);
            target->is_shown = !may_fail || random_below(&random, 4) > 0;
            size_t start = dump.size;
            bool cuts = !target->is_shown && i == TARGETS - 1 && random_below(&random, 2);
            if (target->is_shown || cuts)
                print_target(&dump, target, name.text, has_starts);
            if (cuts)
                dump.size = start + random_below(&random, dump.size - start);
            is_cut |= cuts;
        }
        struct dump_source source = {.bytes = dump.text, .size = dump.size, .is_cut_short = is_cut};
        struct dump_facts facts;
        for (size_t times = 1 + random_below(&random, 2); dump.size > 0 && times > 0; times--) {
            REQUIRE(meter_read(&facts, polls->meter, &source, now, NULL) == SCAST_OK || is_cut);
            end_poll(polls, now);
        }
        buffer_free(&dump);
    }
    require_no_difference(polls);
}

static void simulated_resets_fail_overs_and_missed_polls_cost_no_byte(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++)
        simulate_polls(seed, seed % 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_on_a_real_lustre_get_the_bytes_that_they_logged),
        cmocka_unit_test(production_counters_lose_nothing_in_a_reset),
        cmocka_unit_test(simulated_resets_fail_overs_and_missed_polls_cost_no_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
