#include "ior/text_rows.h"

#include <string.h>

/* IOR 3 prints one summary for all tests of a launch, with their ids. IOR 2 prints one after each
 * test, with none. NULL if the launch has no such test. */
struct ior_test *ior_test_of_summary(const struct ior_scan *s)
{
    double id = s->summary.facts.of[IOR_TEST_ID];
    for (size_t i = s->test_count; i-- > s->first_test_of_launch;)
        if (s->tests[i].tables <= 1 && (!is_known(id) || s->tests[i].facts.of[IOR_TEST_ID] == id))
            return &s->tests[i];
    return NULL;
}

static scast_status begin_excerpt(struct ior_scan *s, scast_error *err)
{
    enum ior_section section = s->section;
    /* A command line that no test has followed yet is the excerpt's. */
    if (ior_current_test(s)) {
        s->version = s->began = "";
        ior_begin_launch(s, "");
    }
    TRY(ior_begin_test(s, section == IOR_IN_CSV ? IOR_ELSEWHERE : section, err));
    struct ior_test *test = ior_current_test(s);
    test->is_excerpt = true;
    test->facts.of[IOR_TEST_ID] = NAN;
    test->file_name = s->grepped_file;
    return SCAST_OK;
}

/* Whether the summary can be that of an excerpt: of its rows, or of its other operation. */
static bool sums_up_excerpt(const struct ior_scan *s, const struct ior_test *test)
{
    static const enum ior_number settings[] = {IOR_TEST_ID,          IOR_TASKS,    IOR_PER_NODE,
                                               IOR_SEGMENTS,         IOR_BLOCK,    IOR_TRANSFER,
                                               IOR_FILE_PER_PROCESS, IOR_REORDERS, IOR_REPETITIONS};
    const double *of = s->summary.facts.of;
    bool fits = strcmp(test->file_name, s->grepped_file) == 0 &&
                !is_known(test->summary[s->summary.operation].of[IOR_MEAN]) &&
                !is_known(test->summary[OPERATION_READ].of[IOR_MEAN]);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        fits &= !islessgreater(test->summary[OPERATION_WRITE].of[settings[i]], of[settings[i]]);
    bool has_fastest = test->row_count == 0;
    for (size_t i = 0; i < test->row_count && fits; i++)
        has_fastest |= fabs(s->rows[test->first_row + i].facts.of[IOR_MIB_S] - of[IOR_MAX]) < 0.51;
    return fits && has_fastest;
}

/* A summary that is of no test above it stands for its runs. */
static scast_status take_summary(struct ior_scan *s, const char *api, scast_error *err)
{
    struct ior_test *test = ior_current_test(s);
    if (test && test->is_excerpt) {
        test = sums_up_excerpt(s, test) ? test : NULL;
    } else if (test) {
        bool has_lost_settings = test->tables > 1;
        test = ior_test_of_summary(s);
        if (!test && has_lost_settings)
            return SCAST_OK;
        if (test && islessgreater(test->summary[s->summary.operation].of[IOR_MEAN],
                                  s->summary.facts.of[IOR_MEAN]))
            test = NULL;
    }
    if (!test) {
        TRY(begin_excerpt(s, err));
        test = ior_current_test(s);
    }
    test->summary[s->summary.operation] = s->summary.facts;
    if (test->is_excerpt) {
        ior_take_summary(test, &s->summary.facts);
        test->api = api;
    }
    return SCAST_OK;
}

/* Rows without settings are of one test while they count up its repetitions. */
static bool continues_excerpt(const struct ior_scan *s, const struct ior_row *row)
{
    const struct ior_test *test = ior_current_test(s);
    if (!test || test->row_count == 0 || strcmp(test->file_name, s->grepped_file) != 0)
        return false;
    const struct ior_row *last = &s->rows[s->row_count - 1];
    double gap = row->facts.of[IOR_ITERATION] - last->facts.of[IOR_ITERATION];
    return (gap > 0 || (gap == 0 && row->operation > last->operation)) &&
           row->facts.of[IOR_BLOCK_KIB] == last->facts.of[IOR_BLOCK_KIB] &&
           row->facts.of[IOR_TRANSFER_KIB] == last->facts.of[IOR_TRANSFER_KIB];
}

/* The fields are named by their form if it is known, and else by the heading above them. */
scast_status ior_take_table_line(struct ior_scan *s, char *line, struct ior_line known,
                                 scast_error *err)
{
    char *fields[MAX_IOR_FIELDS] = {NULL};
    size_t count = ior_split_words(fields, line);
    if (count < 2 || ior_operation_named(fields[0]) == NO_OPERATION || !is_digit(*fields[1]))
        return SCAST_OK;
    bool is_summary = known.kind ? known.kind == IOR_SUMMARY_ROW : s->section == IOR_IN_SUMMARY;
    bool is_named = known.kind || !is_summary ||
                    (s->heading_count > 1 && strcmp(s->headings[1], "Max(MiB)") == 0);
    struct ior_row row = {ior_operation_named(fields[0]), is_summary ? ior_no_facts() : s->next_row,
                          s->line};
    const char *api = "";
    for (size_t i = 0; i < count && is_named && (known.kind || i < s->heading_count); i++) {
        struct phrase heading =
            known.kind ? text_next_item(&known.headings) : phrase_of("%s", s->headings[i]);
        ior_take_field(&row.facts, heading.text, fields[i]);
        api = strcmp(heading.text, "API") == 0 ? fields[i] : api;
    }
    struct ior_test *test = ior_current_test(s);
    if (is_summary) {
        if (count < 5 || (!known.kind && is_named && count < s->heading_count)) {
            s->broken_rows += !test || test->is_excerpt;
            return SCAST_OK;
        }
        row.facts.of[IOR_MAX] = ior_number(fields[1]);
        row.facts.of[IOR_MEAN] = ior_number(fields[3]);
        s->summary = row;
        return take_summary(s, api, err);
    }
    /* The last field counts repetitions. If it is none, the row was cut or written into. */
    const char *last = known.kind                  ? ""
                       : count >= s->heading_count ? fields[s->heading_count - 1]
                                                   : "?";
    if ((test && test->tables > 1) || last[strspn(last, "0123456789")]) {
        s->broken_rows++;
        return SCAST_OK;
    }
    bool has_settings = test && !test->is_excerpt && !*s->grepped_file &&
                        !is_known(test->summary[row.operation].of[IOR_MEAN]);
    if (!has_settings && !(test && test->is_excerpt && continues_excerpt(s, &row)))
        TRY(begin_excerpt(s, err));
    return ior_add_row(s, row, err);
}
