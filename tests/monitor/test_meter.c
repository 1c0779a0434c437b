#include "base/file.h"
#include "monitor/dump_reader.h"
#include "monitor/health.h"
#include "monitor/meter_state.h"
#include "monitor/polls.h"

#define JOBS(target) "obdfilter." target ".job_stats=\njob_stats:\n"
#define LINE(name, unit, calls, sum)                                                               \
    "  " name ": { samples: " #calls ", unit: " unit ", min: 1, max: 1, sum: " #sum " }\n"
#define ENTRY(id, sum)                                                                             \
    "- job_id: " id "\n" LINE("read_bytes", "bytes", 0, 0) LINE("write_bytes", "bytes", 1, sum)
#define TOTAL(target, calls, sum, busy)                                                            \
    "obdfilter." target ".stats=\nsnapshot_time 55.1 secs.nsecs\nwrite_bytes " #calls              \
    " samples [bytes] 1 1 " #sum "\nwrite " #calls " samples [usecs] 1 1 " #busy                   \
    "\nstatfs 1 samples [reqs]\n"
#define SERIES(instance, id, values)                                                               \
    "{\"metric\":{\"__name__\":\"lustre_job_write_bytes_total\",\"instance\":\"" instance          \
    "\",\"target\":\"fs-OST0000\",\"jobid\":\"" id "\"},\"values\":[" values "]}"
#define AT(second, value) "[17985200" #second ",\"" #value "\"]"
#define ANSWER(series) "{\"status\":\"success\",\"data\":{\"result\":[" series "]}}"

static uint64_t written(struct polls *polls, const char *job_id)
{
    return bytes_of(polls, "fs-OST0000", job_id)[OPERATION_WRITE];
}

static struct content fixture(const char *name)
{
    scast_error error;
    struct content file;
    REQUIRE_OK(file_read(&file, phrase_of(FIXTURES "/dumps/%s", name).text, 1 << 20, NULL, &error));
    return file;
}

static void the_load_joins_a_jobs_nodes_and_adds_no_job_to_a_total(void **state)
{
    (void)state;
    struct polls *polls = polls_new((struct meter_options){.stale_after = 25});
    const struct load *load = &polls->load;
    poll_text(polls, JOBS("fs-OST000a") ENTRY("7:2001:n1", 500) TOTAL("fs-OST000a", 5, 900, 10),
              T0);
    REQUIRE(load->target_count == 0 && load->job_count == 0 && load->time == 0);
    poll_text(polls,
              JOBS("fs-OST000a") ENTRY("dd.5", 10485760) ENTRY("7:2001:n1", 10486260)
                  ENTRY("7:2001:n2", 20971520) TOTAL("fs-OST000a", 55, 52429700, 2000010),
              T0 + 10);
    REQUIRE(load->target_count == 1 && load->job_count == 2 && load->seconds == 10);
    const struct target_load *target = load->targets;
    REQUIRE(target->index == 10 && target->mib_s[OPERATION_WRITE] == 5);
    REQUIRE(target->calls[OPERATION_WRITE] == 50 && target->busy_seconds[OPERATION_WRITE] == 2);
    assert_string_equal(load->jobs[0].job_id, "7");
    REQUIRE(load->jobs[0].user == 2001 && load->jobs[0].mib_s[OPERATION_WRITE] == 3);
    REQUIRE(load->jobs[1].user == 5 && load->jobs[1].target == 0);

    /* Without news the load is kept but grows old, and its calls are not given again. */
    end_poll(polls, T0 + 20);
    REQUIRE(load->time == T0 + 10 && load->job_count == 2 && isnan(load->targets[0].calls[0]));
    end_poll(polls, T0 + 40);
    REQUIRE(load->time == T0 + 10 && load->target_count == 0 && load->job_count == 0);
    poll_text(polls, TOTAL("fs-OST000a", 95, 94372740, 2000010), T0 + 50);
    REQUIRE(load->targets[0].mib_s[OPERATION_WRITE] == 1 && load->job_count == 0);
    polls_free(polls);
}

static void a_server_that_is_first_read_late_brings_no_old_bytes(void **state)
{
    (void)state;
    struct polls *polls = polls_new((struct meter_options){0});
    poll_text(polls, JOBS("fs-OST0001"), T0);
    poll_text(polls, JOBS("fs-OST0000") ENTRY("a", 1000) TOTAL("fs-OST0000", 1, 5000, 1), T0 + 10);
    poll_text(polls, JOBS("fs-OST0000") ENTRY("a", 1001) TOTAL("fs-OST0000", 2, 5002, 1), T0 + 20);
    REQUIRE(written(polls, "a") == 1 && written(polls, NULL) == 2);
    polls_free(polls);

    polls = polls_new((struct meter_options){0});
    poll_text(polls, JOBS("fs-OST0000") ENTRY("a", 1) "  snapshot_time: 1798519990\n", T0);
    poll_text(polls, JOBS("fs-OST0000") ENTRY("old", 1000) "  start_time: 1798000000\n", T0 + 10);
    REQUIRE(written(polls, "old") == 0);
    polls_free(polls);
}

static void a_dump_cut_at_any_byte_changes_no_count(void **state)
{
    (void)state;
#define DUMP(a, b, total) JOBS("fs-OST0000") a b TOTAL("fs-OST0000", 1, total, 1)
    static const char CUT[] = DUMP(ENTRY("a", 2000), ENTRY("b", 30000), 40000);
    for (size_t size = strlen(JOBS("fs-OST0000")); size < sizeof CUT; size++) {
        /* Only the command's fate tells a cut between two entries from the end of the list. */
        bool is_between =
            after_prefix(CUT + size, "- job_id") || after_prefix(CUT + size, "\n- job_id");
        struct polls *polls = polls_new((struct meter_options){0});
        poll_text(polls, DUMP(ENTRY("a", 1000), ENTRY("b", 20000), 30000), T0);
        poll_source(polls,
                    (struct dump_source){.bytes = CUT, .size = size, .is_cut_short = is_between},
                    T0 + 10);
        poll_text(polls, DUMP(ENTRY("a", 3000), ENTRY("b", 40000), 60000), T0 + 20);
        if (written(polls, "a") != 2000 || written(polls, "b") != 20000 ||
            written(polls, NULL) != 30000)
            fail_msg("after a cut before: %s", CUT + size);
        polls_free(polls);
    }
}

static void ids_that_print_alike_and_an_older_dump_double_nothing(void **state)
{
    (void)state;
#define DATED(time, sum) JOBS("fs-OST0000") ENTRY("a", sum) "  snapshot_time: 17985200" #time "\n"
    struct polls *polls = polls_new((struct meter_options){0});
    poll_text(polls, DATED(00, 100) ENTRY("x?", 900) ENTRY("x?", 10), T0);
    poll_text(polls, DATED(09, 150) ENTRY("x?", 901) ENTRY("x?", 30), T0 + 10);
    poll_text(polls, DATED(00, 100), T0 + 20);
    poll_text(polls, DATED(29, 160), T0 + 30);
    REQUIRE(written(polls, "a") == 60 && written(polls, "x?") == 21);
    polls_free(polls);
}

static void prometheus_gives_first_samples_gaps_and_fail_overs_once(void **state)
{
    (void)state;
    struct polls *polls = polls_new((struct meter_options){0});
    poll_text(polls, ANSWER(SERIES("a:1", "long", AT(10, 500) "," AT(20, 600))), T0 + 20);
    /* clang-format off */
    const char *answer = ANSWER(
        SERIES("b:1", "long", AT(70, 900) "," AT(80, 901)) ","
        SERIES("a:1", "long", AT(20, 600) "," AT(30, 610) "," AT(40, 620) "," AT(50, 630)) ","
        SERIES("a:2", "long", AT(25, 590) "," AT(35, 605)) "," /* a second exporter, which lags */
        SERIES("a:1", "once", AT(30, 1000)) ","
        SERIES("a:1", "back", AT(30, 7) "," AT(50, 9)));
    /* clang-format on */
    poll_text(polls, answer, T0 + 80);
    poll_text(polls, answer, T0 + 90);
    assert_int_equal(written(polls, "long"), 130 + 901);
    REQUIRE(written(polls, "once") == 1000 && written(polls, "back") == 16);
    polls_free(polls);
}

static void ceph_gives_its_state_space_and_service_times(void **state)
{
    (void)state;
    struct polls *polls = polls_new((struct meter_options){.stale_after = 60});
    poll_source(polls, (struct dump_source){.path = FIXTURES "/dumps/ceph-mgr.prom"}, T0);
    poll_text(polls,
              "ceph_osd_op_w_in_bytes{ceph_daemon=\"osd.0\"} 45350912.0\n"
              "ceph_osd_op_w_latency_sum{ceph_daemon=\"osd.0\"} 19.390174756\n"
              "ceph_osd_op_w_latency_count{ceph_daemon=\"osd.0\"} 77.0\n"
              "ceph_osd_up{ceph_daemon=\"osd.1\"} 1.0\nceph_osd_in{ceph_daemon=\"osd.1\"} 0.0\n",
              T0 + 10);
    const struct target_load *osd = polls->load.targets;
    REQUIRE(osd[0].index == 0 && osd[0].mib_s[OPERATION_WRITE] == 1 &&
            osd[0].health == HEALTH_GOOD);
    REQUIRE(osd[0].calls[OPERATION_WRITE] == 4 && osd[0].busy_seconds[OPERATION_WRITE] == 2);
    REQUIRE(osd[0].size == 1073741824 && osd[0].free == 1073741824 - 337960960);
    REQUIRE(osd[1].index == 1 && osd[1].health == HEALTH_DOWN);
    polls_free(polls);
}

static void a_source_shows_which_target_is_full(void **state)
{
    (void)state;
#define SPACE(target, free)                                                                        \
    "osd-zfs." target ".kbytesavail=" #free "\nosd-zfs." target ".kbytestotal=1000\n"
    struct polls *polls = polls_new((struct meter_options){0});
    poll_text(polls, SPACE("fs-OST0000", 500) SPACE("fs-OST0001", 10) SPACE("fs-MDT0000", 1), T0);
    REQUIRE(health_judge(&polls->load, &polls->arena, NULL, NULL, NULL) == SCAST_OK);
    const struct target_load *targets = polls->load.targets;
    REQUIRE(polls->load.target_count == 2);
    REQUIRE(targets[0].health == HEALTH_GOOD && targets[1].health == HEALTH_FULL);
    polls_free(polls);
}

static void a_growing_stream_of_calls_is_counted_once(void **state)
{
    (void)state;
    struct content calls = fixture("ldms.jsonl");
    struct polls *polls = polls_new((struct meter_options){.stale_after = 60});
    for (size_t size = 450; size < calls.size + 100; size += 100) /* under a new name each time */
        poll_source(
            polls,
            (struct dump_source){.path = file_with(calls.bytes, size_min(size, calls.size)).text},
            T0 + (double)size / 100);
    poll_text(polls, calls.bytes, T0 + 100);
    REQUIRE(polls->load.job_count == 0 && polls->load.time == T0 + 100);
    /* A poll fell between an MPI-IO call and its POSIX call, but the open had shown both layers. */
    REQUIRE(bytes_of(polls, NULL, "71")[OPERATION_WRITE] == 4106);
    REQUIRE(bytes_of(polls, NULL, "71")[OPERATION_READ] == 512);
    REQUIRE(bytes_of(polls, NULL, "72")[OPERATION_READ] == 700);
    polls_free(polls);
    free(calls.bytes);
}

static void beegfs_seconds_that_polls_share_count_once(void **state)
{
    (void)state;
#define HEADING " time_index write_KiB read_KiB reqs qlen bsy\n"
    struct polls *polls = polls_new((struct meter_options){0});
    poll_text(polls, HEADING "1798520001 1024 0 1 0 0\n1798520002 1024 0 1 0 0\n", T0 + 3);
    poll_text(polls, HEADING "1798520002 1024 0 1 0 0\n1798520003 4096 0 1 0 0\n", T0 + 4);
    REQUIRE(bytes_of(polls, NULL, NULL)[OPERATION_WRITE] == 6 << 20);
    poll_text(polls, HEADING "1798520033 2048 0 1 0 0\n", T0 + 34);
    REQUIRE(polls->load.targets[0].mib_s[OPERATION_WRITE] == 2);
    polls_free(polls);
}

static void targets_that_would_be_confused_are_refused(void **state)
{
    (void)state;
    scast_error error;
    struct dump_facts facts;
    static const char TWO[] = JOBS("other-OST0000") JOBS("fs-OST0000");
    static const char UNNAMED[] = "job_stats:\n" ENTRY("a", 1) "job_stats:\n" ENTRY("a", 2);
    struct polls *polls = polls_new((struct meter_options){0});
    struct dump_source source = {.bytes = TWO, .size = strlen(TWO)};
    REQUIRE(meter_read(&facts, polls->meter, &source, T0, &error) == SCAST_EINPUT);
    ASSERT_HAS(error.text, "two file systems");
    source = (struct dump_source){.bytes = UNNAMED, .size = strlen(UNNAMED)};
    REQUIRE(meter_read(&facts, polls->meter, &source, T0, &error) == SCAST_EINPUT);
    ASSERT_HAS(error.text, "without -n");
    source.size /= 2;
    REQUIRE(meter_read(&facts, polls->meter, &source, T0, &error) == SCAST_EINPUT);
    ASSERT_HAS(error.text, "another dump of this poll");
    end_poll(polls, T0);
    poll_source(polls, (struct dump_source){.path = file_with_text(ENTRY("a", 5)).text}, T0 + 10);
    REQUIRE(bytes_of(polls, NULL, "a")[OPERATION_WRITE] == 4);
    polls_free(polls);

    polls = polls_new((struct meter_options){.filesystem = "fs"});
    poll_text(polls, TWO, T0);
    poll_text(polls, TWO, T0 + 10);
    REQUIRE(polls->load.target_count == 1);
    assert_string_equal(polls->load.targets[0].name, "fs-OST0000");
    polls_free(polls);
}

static void jobs_that_are_long_gone_are_forgotten(void **state)
{
    (void)state;
    struct polls *polls = polls_new((struct meter_options){0});
    for (int i = 0; i < 200; i++)
        poll_text(
            polls,
            arena_format(&polls->arena, JOBS("fs-OST0000") ENTRY("%d", 5) ENTRY("idle", 9), i),
            T0 + 100 * i);
    REQUIRE(polls->meter->counter_keys.count < 15 && text_set_size(&polls->meter->job_ids) < 16);
    REQUIRE(written(polls, "idle") == 0 && written(polls, "150") == 5);
    polls_free(polls);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_load_joins_a_jobs_nodes_and_adds_no_job_to_a_total),
        cmocka_unit_test(a_server_that_is_first_read_late_brings_no_old_bytes),
        cmocka_unit_test(a_dump_cut_at_any_byte_changes_no_count),
        cmocka_unit_test(ids_that_print_alike_and_an_older_dump_double_nothing),
        cmocka_unit_test(prometheus_gives_first_samples_gaps_and_fail_overs_once),
        cmocka_unit_test(ceph_gives_its_state_space_and_service_times),
        cmocka_unit_test(a_source_shows_which_target_is_full),
        cmocka_unit_test(a_growing_stream_of_calls_is_counted_once),
        cmocka_unit_test(beegfs_seconds_that_polls_share_count_once),
        cmocka_unit_test(targets_that_would_be_confused_are_refused),
        cmocka_unit_test(jobs_that_are_long_gone_are_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
