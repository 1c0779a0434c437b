#include <stdlib.h>
#include <string.h>

#include "support/support.h"

struct loaded {
    struct measurements runs;
    scast_status status;
    scast_error error;
    char notices[2048], warnings[2048];
};

static void collect(void *context, enum note_level level, const char *text)
{
    struct loaded *loaded = context;
    text_append(level == NOTE_WARNING ? loaded->warnings : loaded->notices, 2048, "%s\n", text);
}

static void load_files(struct loaded *out, const char *const *paths, size_t count,
                       const struct table_options *options)
{
    static const struct table_options none;
    *out = (struct loaded){0};
    out->status = table_load_runs(&out->runs, paths, count, options ? options : &none,
                                  &(struct notes){collect, out}, &out->error);
}

static void load(struct loaded *out, const char *text, const struct table_options *options)
{
    load_files(out, &(const char *){file_with_text(text).text}, 1, options);
}

/* Every way of saving the table must give these two runs. */
static void expect_the_two_runs(struct loaded *loaded, const char *what)
{
    if (loaded->status != SCAST_OK || loaded->runs.run_count != 2)
        give_up(what, 0, loaded->error.text);
    static const double expected[2][5] = {{2, 8, 32768, 1, 1234.5}, {4, 16, 1048576, 8, 87.25}};
    for (size_t i = 0; i < 2; i++) {
        const struct run *run = &loaded->runs.runs[i];
        const double *value = measurements_pattern(&loaded->runs, run->pattern)->value;
        const double got[5] = {value[FEATURE_NODES], value[FEATURE_PROCS], value[FEATURE_REQSIZE],
                               run->striping.count, run->mib_s};
        for (size_t k = 0; k < 5; k++)
            check_near(got[k], expected[i][k], 1e-9, what, (int)i);
    }
    measurements_free(&loaded->runs);
}

static void expect_refusal(struct loaded *loaded, scast_status status, const char *cause,
                           const char *remedy)
{
    assert_int_equal(loaded->status, status);
    ASSERT_HAS(loaded->error.text, cause);
    ASSERT_HAS(loaded->error.text, remedy);
    measurements_free(&loaded->runs);
}

#define HEAD "nodes,procs,reqsize,ost_number,bandwidth\n"
#define ROW_1 "2,8,32768,1,1234.5\n"
#define ROW_2 "4,16,1048576,8,87.25\n"

static const char *const SAME_TABLE[] = {
    HEAD ROW_1 ROW_2,
    HEAD ROW_1 ROW_2 "Average,233\n",
    "rep," HEAD "1," ROW_1 "2," ROW_2 "Mean,3,12,540672,4,660\n",
    "stat," HEAD "mean," ROW_1 "mean," ROW_2,
    "status," HEAD "OK," ROW_1 "FAILED,2,8,32768,1,99999\nOK," ROW_2,
    "ExitCode," HEAD "0:0," ROW_1 "0:9,2,8,32768,1,99999\n0:0," ROW_2,
    "nodes,procs,reqsize,count,stripe "
    "width,bandwidth,unit\n2,8,32K,7,1,1.20556640625,GiB/s\n4,16,1M,7,8,87.25,MiB/s\n",
    "nodes,procs,reqsize,ost_number,totaldata,total(s)\n2,8,32K,1,2469M,2\n4,16,1M,8,7538400M,1-00:"
    "00:00\n",
    "nodes procs reqsize ost_number bandwidth\n\"4\" 2 8 32768 1 1234.5\n\"9\" 4 16 1048576 8 "
    "87.25\n",
    "\xEF\xBB\xBF" HEAD ROW_1 "4,16,1048576,8,87.25",
    "nodes,procs,reqsize,ost_number,bandwidth\r\n2,8,32768,1,1234.5\r4,16,1048576,8,87.25\r\n\x1A",
    "Bandwidth by nodes and procs and reqsize\nSite: here, \"there\n\n" HEAD ROW_1 "\n,,,,\n" ROW_2,
    "nodes,4\nprocs,16\n" HEAD ROW_1 ROW_2,
    "Job,,,Layout,Result\n" HEAD ROW_1 "# 9,9,9,9,9\n" ROW_2 "Measured in May\n",
    HEAD ROW_1 "\xEF\xBB\xBF" HEAD ROW_2,
    HEAD "-,-,-,-,-\n" ROW_1 ROW_2,
    HEAD ",,KiB,,MiB/s\n2,8,32,1,1234.5\n4,16,1024,8,87.25\n",
    "," HEAD "0," ROW_1 "1," ROW_2,
    "sep=;\nnodes;procs;reqsize;ost_number;bandwidth;\n2;8;32.768;1;1.234,5;\n4;16;1.048.576;8;87,"
    "25;\n",
    "nodes;procs;reqsize;ost_number;bandwidth\n2;8;32\xC2\xA0"
    "768;1;1\xE2\x80\xAF"
    "234,5\n4;16;1048576;8;87,25\n",
    HEAD "\"2\",\"8\",\"32,768\",\"1\",\"1,234.5\"\n4.0, 16, 1.048576e6 , \xEF\xBC\x98, 87.25\n",
    "Nodes\tTasks\tTransfer size (KiB)\tStripe Count\tBW "
    "[MiB/s]\n2\t8\t32\t1\t1234.5\n4\t16\t1024\t8\t87.25\n",
    "# nnodes  ppn  xfer  osts  throughput\n  2  4  32 KiB  1  1234.5\n  4  4  1M  8  87.25 "
    "MiB/s\n",
    "```\n| nodes | np | req_kib | stripes | bw_mib_s |\n|---|--:|---|---|---|\n| 2 | 8 | 32 | 1 | "
    "1234.5 |\n"
    "| 4 | 16 | 1024 | 8 | 87.25 |\n```\n",
    "bandwidth,note,stripe_count,reqsize,procs,nodes\n1234.5,\"a,\n\"\"b\"\"\",1,32K,8,2\n#N/"
    "A,,1,1M,1,1\n"
    "87.25,,8,1 MiB,16,4\n",
    "nodes,procs,reqsize,ost_number,totaldata,runtime\n2,8,32K,1,2469 "
    "MiB,2\n4,16,1M,8,5235M,1:00\n",
    "nodes procs reqsize ost_number bandwidth\n\"1\" 2 8 32768 1 1234.5\n\"2\" 2 8 32768 1 NA\n"
    "\"3\" 4 16 1048576 8 87.25\n",
};

static void every_way_of_saving_gives_the_same_runs(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(SAME_TABLE); i++) {
        struct loaded loaded;
        load(&loaded, SAME_TABLE[i], NULL);
        expect_the_two_runs(&loaded, SAME_TABLE[i]);
    }
}

static void wide_encodings_need_their_name_and_may_have_a_mark(void **state)
{
    (void)state;
    static const char text[] = HEAD ROW_1 ROW_2;
    static const struct {
        const char *name;
        size_t width;
        bool is_big_endian, has_mark;
    } forms[] = {
        {"utf-16le", 2, false, false}, {"utf-16be", 2, true, false}, {"utf-16le", 2, false, true},
        {"utf-16be", 2, true, true},   {"utf-16", 2, false, true},   {"UTF-16", 2, true, true},
        {"utf-32", 4, false, true},    {"utf-32", 4, true, true},
    };
    for (size_t f = 0; f < COUNT_OF(forms); f++) {
        size_t width = forms[f].width;
        unsigned char bytes[4 * sizeof text] = {0};
        size_t size = 0;
        for (size_t i = forms[f].has_mark ? 0 : 1; i < sizeof text; i++, size += width) {
            unsigned code = i == 0 ? 0xFEFF : (unsigned char)text[i - 1];
            bytes[size + (forms[f].is_big_endian ? width - 1 : 0)] = (unsigned char)code;
            bytes[size + (forms[f].is_big_endian ? width - 2 : 1)] = (unsigned char)(code >> 8);
        }
        struct table_options named = {.encoding = forms[f].name};
        struct loaded loaded;
        load_files(&loaded, &(const char *){file_with(bytes, size).text}, 1, &named);
        expect_the_two_runs(&loaded, forms[f].name);
        load_files(&loaded, &(const char *){file_with(bytes, size).text}, 1, NULL);
        expect_refusal(&loaded, SCAST_EINPUT, "line 1 is not UTF-8 text", "--encoding NAME");
        load_files(&loaded, &(const char *){file_with(bytes, size - 1).text}, 1, &named);
        expect_refusal(&loaded, SCAST_EINPUT, "line 3 is not", forms[f].name);
    }
}

static void windows_1252_is_read_only_by_its_name(void **state)
{
    (void)state;
    /* With an e acute, a no-break space between thousands, and an en dash for a failed run. */
    static const char text[] = "fs;nodes;procs;reqsize;ost_number;bandwidth\r\n"
                               "donn\351es;2;8;32\240768;1;1\240234,5\r\n"
                               "donn\351es;2;8;32768;2;\226\r\n"
                               "donn\351es;4;16;1048576;8;87,25\r\n";
    struct loaded loaded;
    load(&loaded, text, &(struct table_options){.encoding = "windows-1252"});
    assert_string_equal(loaded.runs.platform.origin[ORIGIN_FILESYSTEM], "donn\303\251es");
    assert_int_equal(loaded.runs.failed_runs, 1);
    expect_the_two_runs(&loaded, "windows-1252");
    load(&loaded, text, NULL);
    expect_refusal(&loaded, SCAST_EINPUT, "line 2 is not UTF-8 text", "windows-1252");
    static const char *const wrong[] = {"klingon", "utf-8//IGNORE", "ascii//TRANSLIT", "", " "};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        load(&loaded, HEAD ROW_1, &(struct table_options){.encoding = wrong[i]});
        expect_refusal(&loaded, SCAST_EINVAL, "--encoding", phrase_of("'%s'", wrong[i]).text);
    }
}

static void flags_settle_what_a_table_leaves_open(void **state)
{
    (void)state;
    struct loaded loaded;
    load(
        &loaded,
        "Knoten;procs;Block;Ziele;Tempo;fs\n2;4;32;1;1.234,5;a\n4;4;1024;-1;87,25;a\n1;1;1;1;1;b\n",
        &(struct table_options){.rule_count = 6,
                                .rules = {{RULE_COLUMN, "nodes=knoten"},
                                          {RULE_COLUMN, "ppn=procs"},
                                          {RULE_COLUMN, "reqsize=Block:KiB"},
                                          {RULE_COLUMN, "ost_number=4"},
                                          {RULE_COLUMN, "bandwidth=Tempo"},
                                          {RULE_ONLY, "filesystem=a"}},
                                .all_targets = 8});
    assert_string_equal(loaded.runs.platform.origin[ORIGIN_FILESYSTEM], "a");
    expect_the_two_runs(&loaded, "columns");
    load(&loaded, "2,x,32768,0,1234.5,7\n4,x,1048576,8,87.25,7\n",
         &(struct table_options){.rule_count = 2,
                                 .rules = {{RULE_SET, "ppn=4"}, {RULE_VALUE, "ost_number:0=1"}},
                                 .header = "nodes,,reqsize,ost_number,bandwidth"});
    expect_the_two_runs(&loaded, "header");
}

static void several_files_may_each_have_their_own_form(void **state)
{
    (void)state;
    struct phrase first = file_with_text(HEAD ROW_1);
    struct phrase second = file_with_text("bw;osts;xfer;np;nodes\n87,25;8;1M;16;4\n");
    struct phrase third = file_with_text("io_nodes,bandwidth\n1,50\n");
    const char *paths[] = {first.text, second.text, third.text};
    struct loaded loaded;
    load_files(&loaded, paths, 2, NULL);
    expect_the_two_runs(&loaded, "two files");
    load_files(&loaded, paths, 3, NULL);
    ASSERT_HAS(loaded.error.text, "counts I/O nodes, but an earlier file counts targets");
    measurements_free(&loaded.runs);
}

static const struct {
    const char *text, *cause, *remedy;
} REFUSED[] = {
    {"filestrategy,ost_number,bandwidth\n0,1,50\n1,2,60\n", "codes 0, 1",
     "--value filestrategy:0="},
    {"spatiality,ost_number,bandwidth\nodd,1,50\n", "line 2, column 'spatiality'",
     "--value spatiality:odd="},
    {HEAD "16,8,32768,1,50\n", "8 procs on 16 nodes", "--column ppn=procs"},
    {HEAD "1,1,32,1,50\n1,1,8192,2,60\n", "too small for bytes", "--column reqsize=reqsize:KiB"},
    {"totaldata,ost_number,bandwidth\n64,1,50\n", "too small for bytes",
     "--column totaldata=totaldata:"},
    {HEAD "1,1,1M,1,5000000000\n", "too large for MiB/s", ":B/s"},
    {HEAD "1,1,1M,-1,50\n", "means all", "--targets N"},
    {HEAD "1,1,1M,0,50\n", "count of 0", "--value ost_number:0=N"},
    {HEAD "1,1,1M,,50\n", "no count", "--set ost_number=N"},
    {HEAD "1,1,1M,2.5,50\n", "line 2", "not a count"},
    {HEAD "1,1,1M,100001,50\n", "limit of 100000", "line 2"},
    {HEAD "1,1,1M,1,about 50\n", "line 2, column 'bandwidth'", "not a number"},
    {HEAD "1,1,1M,1,50,5\n", "6 cells", "semicolons"},
    {HEAD ROW_1 "1,1,1M,1,\"50\n", "line 3", "quote"},
    {"ost_number,bandwidth,nodes\n1,50,2\n1,50\n", "line 3 has 2 cells", "mend"},
    {"ost_number;bandwidth\n1;1.234\n2;987\n", "'1.234'", "--decimal"},
    {"ost_number,bandwidth (IOPS)\n1,50\n", "'IOPS'", "--column"},
    {"ost_number,io_nodes,bandwidth\n1,1,50\n", "both be the count", "--column"},
    {"ost_number,bw,throughput\n1,50,60\n", "both be the bandwidth", "--column"},
    {"ost_number,bandwidth\nWrite\n1,50\nRead\n1,90\n", "line 4, 'Read'", "--set operation="},
    {"reqsize,in,ost_number,bandwidth\n8192,KiB,1,50\n8192,B,2,50\n", "'in' has units",
     "--ignore in"},
    {"ost_number,bandwidth,unit\n1,50,MB/s\n2,50,\n", "line 3", "no unit"},
    {"fpp,filesize,ost_number,bandwidth\n1,1G,1,50\n", "one file's size",
     "--column totaldata=filesize"},
    {"nodes,bandwidth\n1,50\n", "no column gives the count", "--set ost_number=N"},
    {"nodes,ost_number,time\n1,1,50\n", "no column gives the result", "--column runtime="},
    {"pool,ost_number,bandwidth\nflash,1,50\n,1,50\n", "line 3 has pool", "--only pool=flash"},
    {"stripe_size,ost_number,bandwidth\n1M,1,50\n,1,50\n", "no stripe size", "--set stripe_size="},
    {"nodes,procs,ppn,ost_number,bandwidth\n2,8,2,1,50\n", "8 procs are not 2", "--ignore"},
    {"1,16,850.4\n1,4,900.1\n", "no header", "--header"},
    {"", "empty", ""},
    {HEAD, "no rows", ""},
    {HEAD "1,1,1M,1,NA\n", "every run in it failed", ""},
    {"fs," HEAD "donn\303\251es," ROW_1 "# caf\351\n", "line 3 is not UTF-8", "--encoding NAME"},
    {"\037\213\010....", "line 1 is not UTF-8", "compressed or binary file"},
};

static void a_doubt_is_refused_with_its_cause_and_remedy(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
        struct loaded loaded;
        load(&loaded, REFUSED[i].text, NULL);
        if (loaded.status != SCAST_EINPUT && loaded.status != SCAST_ELIMIT)
            give_up(REFUSED[i].text, 0, "was not refused as bad input");
        ASSERT_HAS(loaded.error.text, REFUSED[i].cause);
        ASSERT_HAS(loaded.error.text, REFUSED[i].remedy);
        measurements_free(&loaded.runs);
    }
}

static void failed_runs_are_counted_and_reported(void **state)
{
    (void)state;
    struct loaded loaded;
    load(&loaded,
         HEAD ROW_1 "1,1,1M,1,\n1,1,1M,1,NA\n1,1,1M,1,0.0\n1,1,1M,1,#DIV/0!\n1,1,1M\n" ROW_2, NULL);
    assert_int_equal(loaded.runs.failed_runs, 5);
    ASSERT_HAS(loaded.warnings, "5 failed runs");
    ASSERT_HAS(loaded.warnings, "line 3");
    expect_the_two_runs(&loaded, "failed runs");
}

static void an_ignored_setting_is_a_warning_and_a_feature_splits_patterns(void **state)
{
    (void)state;
    static const char text[] = "app,rep,elapsed,ost_number,bandwidth\n"
                               "a,1,9.1,1,50\na,2,9.2,1,51\nb,1,5.3,1,90\nb,2,5.4,1,91\n";
    struct loaded loaded;
    load(&loaded, text, NULL);
    ASSERT_HAS(loaded.warnings, "--feature app");
    ASSERT_HAS(loaded.notices, "ignored columns: rep, elapsed");
    assert_int_equal(loaded.runs.patterns.count, 1);
    measurements_free(&loaded.runs);

    load(&loaded, text, &(struct table_options){.rule_count = 1, .rules = {{RULE_FEATURE, "app"}}});
    assert_string_equal(loaded.warnings, "");
    assert_int_equal(loaded.runs.patterns.count, 2);
    measurements_free(&loaded.runs);

    load(&loaded, text,
         &(struct table_options){.rule_count = 1, .rules = {{RULE_FEATURE, "elapsed"}}});
    ASSERT_HAS(loaded.error.text, "give the answer away");
    measurements_free(&loaded.runs);
}

static void a_heading_can_say_what_its_codes_and_results_mean(void **state)
{
    (void)state;
    struct loaded loaded;
    load(&loaded, "fpp,forwarders,read_bw (GB/s)\n1,0,1.5\n", NULL);
    REQUIRE(loaded.status == SCAST_OK);
    const double *value = measurements_pattern(&loaded.runs, 0)->value;
    ASSERT_NEAR(value[FEATURE_FILESTRATEGY], FILE_PER_PROCESS, 0);
    ASSERT_NEAR(value[FEATURE_OPERATION], OPERATION_READ, 0);
    ASSERT_NEAR(loaded.runs.runs[0].mib_s, 1.5e9 / MIB, 1e-9);
    assert_int_equal(loaded.runs.platform.resource, RESOURCE_IO_NODES);
    measurements_free(&loaded.runs);
}

static void reads_are_never_silently_taken_for_writes(void **state)
{
    (void)state;
    struct loaded loaded;
    load(&loaded, "osts,Read (MiB/s),Write (MiB/s)\n1,90,50\n2,NA,60\n", NULL);
    REQUIRE(loaded.status == SCAST_OK && loaded.runs.run_count == 3);
    assert_int_equal(loaded.runs.failed_runs, 1);
    for (const struct run *run = loaded.runs.runs; run < loaded.runs.runs + 3; run++)
        ASSERT_NEAR(measurements_pattern(&loaded.runs, run->pattern)->value[FEATURE_OPERATION],
                    run->mib_s > 80 ? OPERATION_READ : OPERATION_WRITE, 0);
    measurements_free(&loaded.runs);

    load(&loaded, "osts,best read\n1,90\n",
         &(struct table_options){.rule_count = 1, .rules = {{RULE_COLUMN, "bandwidth=best read"}}});
    ASSERT_NEAR(measurements_pattern(&loaded.runs, 0)->value[FEATURE_OPERATION], OPERATION_READ, 0);
    measurements_free(&loaded.runs);

    load(&loaded, "Read test\nosts,stripe_size,bw\n1,1MB,90\n", NULL);
    ASSERT_NEAR(measurements_pattern(&loaded.runs, 0)->value[FEATURE_OPERATION], OPERATION_READ, 0);
    ASSERT_HAS(loaded.warnings, "1000000 bytes is no multiple of 64 KiB");
    measurements_free(&loaded.runs);

    load(&loaded, "Write and read test\nosts,bw\n1,90\n", NULL);
    ASSERT_HAS(loaded.warnings, "--set operation=read");
    measurements_free(&loaded.runs);
}

static void patterns_keep_their_order_and_their_gaps(void **state)
{
    (void)state;
    scast_error error;
    struct platform platform = {0};
    struct pattern_list list;
    schema_init(&platform.schema);
    REQUIRE_OK(table_load_patterns(
        &list, file_with_text("nodes,reqsize\n-,-\n8,13\n2,\n8,13\nNA,NA\n").text, &platform,
        &(struct table_options){0}, NULL, &error));
    assert_int_equal(list.count, 4);
    ASSERT_NEAR(list.rows[0].pattern.value[FEATURE_REQSIZE], 13, 0);
    ASSERT_NEAR(list.rows[1].pattern.value[FEATURE_NODES], 2, 0);
    assert_false(is_known(list.rows[1].pattern.value[FEATURE_REQSIZE]));
    free(list.rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_runs),
        cmocka_unit_test(wide_encodings_need_their_name_and_may_have_a_mark),
        cmocka_unit_test(windows_1252_is_read_only_by_its_name),
        cmocka_unit_test(flags_settle_what_a_table_leaves_open),
        cmocka_unit_test(several_files_may_each_have_their_own_form),
        cmocka_unit_test(a_doubt_is_refused_with_its_cause_and_remedy),
        cmocka_unit_test(failed_runs_are_counted_and_reported),
        cmocka_unit_test(an_ignored_setting_is_a_warning_and_a_feature_splits_patterns),
        cmocka_unit_test(a_heading_can_say_what_its_codes_and_results_mean),
        cmocka_unit_test(reads_are_never_silently_taken_for_writes),
        cmocka_unit_test(patterns_keep_their_order_and_their_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
