/* Goes through IOR's output line by line. Its JSON is read in the same way, pair by pair, because a
 * strict parser would refuse what IOR 3.2 prints, what a killed run leaves, and warnings that land
 * inside the document. */
#include "ior/scan.h"

#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "base/number.h"
#include "ior/text_rows.h"

#define BANNER ": MPI Coordinated Test of Parallel I/O"

struct ior_csv {
    char separator;
    size_t width;
    struct csv_row heading, row;
};

static const char BLANKS[] = " \t";

/* Whether a line is the heading of IOR's CSV, as printed or as a spreadsheet saves it. */
static bool is_csv_heading(const char *line)
{
    struct phrase start = phrase_of("%.*s", (int)size_min(strcspn(line, "\n"), 255), line);
    struct phrase words = folded(start.text);
    return strstr(words.text, "bwmibs") && strstr(words.text, "xferkib") &&
           strstr(words.text, "numtasks") && strstr(words.text, "wrrds");
}

static bool has_csv_heading(const char *text)
{
    const char *at = strstr(text, "/rd");
    at = at ? at : strstr(text, "/RD");
    at = at ? at : strstr(text, "/Rd");
    while (at && at > text && at[-1] != '\n')
        at--;
    return at && is_csv_heading(at);
}

static bool has_more_than_rows(const char *text)
{
    for (const char *at = text; (at = strstr(at, "xfersize"));) {
        at += strlen("xfersize");
        at += strspn(at, " \t\"");
        if (*at == '=' || *at == ':')
            return strstr(text, "aggregate filesize") != NULL;
    }
    return has_csv_heading(text) || strstr(text, "(ior.c:") ||
           (strstr(text, BANNER) && strstr(text, "Command line"));
}

bool ior_recognizes(const char *text)
{
    return has_more_than_rows(text) || ior_has_rows(text);
}

bool ior_is_excerpt(const char *text)
{
    return ior_has_rows(text) && !has_more_than_rows(text);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

size_t ior_operation_named(const char *word)
{
    struct phrase name = folded(word);
    return strcmp(name.text, "write") == 0  ? OPERATION_WRITE
           : strcmp(name.text, "read") == 0 ? OPERATION_READ
                                            : NO_OPERATION;
}

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    for (char *end = strchr(text, '\0'); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

static char *without_colours(char *line)
{
    for (char *at = line; (at = strstr(at, "\x1B["));) {
        char *end = at + 2 + strspn(at + 2, "0123456789;");
        end += *end != '\0';
        memset(at, ' ', (size_t)(end - at));
    }
    return line;
}

/* Any other label, such as a host or a time, has the same number of words on each line. They are
 * counted in front of the first lines that IOR prints. */
static char *without_words_in_front(struct ior_scan *s, char *line)
{
    const char *anchor = strstr(line, BANNER) ? strstr(line, "IOR-") : strstr(line, "Command line");
    if (anchor && anchor > line && anchor[-1] == '"')
        anchor--;
    if (anchor && (anchor == line || strchr(BLANKS, anchor[-1])) && strchr(anchor, ':') &&
        line + strcspn(line, "{\"") >= anchor) {
        s->label_words = 0;
        for (const char *at = line; at < anchor; at += strspn(at, BLANKS), s->label_words++)
            at += strcspn(at, BLANKS);
    }
    for (size_t i = 0; i < s->label_words; i++) {
        line += strcspn(line, BLANKS);
        line += strspn(line, BLANKS);
    }
    return line;
}

size_t ior_split_words(char *fields[MAX_IOR_FIELDS], char *line)
{
    size_t count = 0;
    char *rest;
    for (char *field = strtok_r(line, BLANKS, &rest); field && count < MAX_IOR_FIELDS;
         field = strtok_r(NULL, BLANKS, &rest))
        fields[count++] = field;
    return count;
}

struct ior_test *ior_current_test(const struct ior_scan *s)
{
    return s->test_count > s->first_test_of_launch ? &s->tests[s->test_count - 1] : NULL;
}

void ior_begin_launch(struct ior_scan *s, const char *command)
{
    s->command = command;
    s->first_test_of_launch = s->test_count;
    s->next_test_id = 0;
    s->section = IOR_ELSEWHERE;
}

scast_status ior_begin_test(struct ior_scan *s, enum ior_section section, scast_error *err)
{
    if (s->test_count == MAX_IOR_TESTS)
        return FAIL(err, SCAST_ELIMIT, "it has more than the limit of %d tests", MAX_IOR_TESTS);
    TRY_MEMORY(array_reserve(&s->tests, &s->test_capacity, s->test_count + 1, sizeof *s->tests),
               err);
    struct ior_facts none = ior_no_facts();
    struct ior_test *test = &s->tests[s->test_count++];
    *test = (struct ior_test){.facts = none,
                              .summary = {none, none},
                              .version = s->version,
                              .command = s->command,
                              .api = "",
                              .file_name = "",
                              .began = s->began,
                              .line = s->line,
                              .first_row = s->row_count};
    ior_options_take_command(&test->options, s->command);
    test->facts.of[IOR_TEST_ID] = s->next_test_id++;
    if (s->placed_tasks > 0)
        test->facts.of[IOR_NODES] = (double)s->hosts.count;
    keyset_free(&s->hosts);
    s->placed_tasks = 0;
    s->next_row = none;
    s->section = section;
    s->json_parts = 0;
    s->json_row_is_open = s->in_passed_hints = s->in_returned_hints = false;
    return SCAST_OK;
}

scast_status ior_add_row(struct ior_scan *s, struct ior_row row, scast_error *err)
{
    if (s->row_count == MAX_IOR_ROWS)
        return FAIL(err, SCAST_ELIMIT, "it has more than the limit of %d results", MAX_IOR_ROWS);
    TRY_MEMORY(array_reserve(&s->rows, &s->row_capacity, s->row_count + 1, sizeof *s->rows), err);
    s->rows[s->row_count++] = row;
    s->tests[s->test_count - 1].row_count++;
    s->next_row.of[IOR_MOVED] = NAN; /* the hints hold until others are shown */
    return SCAST_OK;
}

/* CSV shows no settings, so only a change in its rows tells that another test has begun. */
static bool continues_csv_test(const struct ior_scan *s, const struct ior_row *row)
{
    static const enum ior_number settings[] = {IOR_TASKS, IOR_BLOCK_KIB, IOR_TRANSFER_KIB};
    for (size_t i = 0; i < COUNT_OF(settings) && s->tests[s->test_count - 1].row_count > 0; i++)
        if (islessgreater(s->rows[s->row_count - 1].facts.of[settings[i]],
                          row->facts.of[settings[i]]))
            return false;
    return true;
}

/* The number of cells, or 0 if the line cannot be split. */
static size_t split_csv(struct csv_place place, struct csv_row *row, void *context)
{
    (void)context;
    return csv_read_row(row, &place.cursor, place.separator, NULL) == SCAST_OK ? row->used : 0;
}

static scast_status take_csv_heading(struct ior_scan *s, const char *line, scast_error *err)
{
    s->csv = s->csv ? s->csv : malloc(sizeof *s->csv);
    TRY_MEMORY(s->csv, err);
    struct csv_place place = {.cursor = {line, 1}, .separator = ','};
    csv_choose_separator(&place, CSV_SEPARATORS, split_csv, &s->csv->heading, NULL);
    s->csv->separator = place.separator;
    s->csv->width = split_csv(place, &s->csv->heading, NULL);
    s->heading_count = 0;
    return ior_begin_test(s, IOR_IN_CSV, err);
}

/* A row with a garbled operation is still a row, so that it is counted as broken. */
static bool is_csv_row(struct ior_csv *csv, const char *line)
{
    return text_has_word(line, "write read") ||
           split_csv((struct csv_place){{line, 1}, csv->separator}, &csv->row, NULL) == csv->width;
}

/* A spreadsheet may have saved a number with a decimal comma, or with marks between thousands.
 * `mark` is the decimal mark to assume for such as "1,024". */
static struct phrase as_ior_prints(const char *cell, enum decimal_mark mark)
{
    struct number number;
    if (number_scan(&number, cell) && number.proves)
        mark = number.proves;
    struct phrase out = {""};
    for (size_t used = 0; *cell && used + 1 < sizeof out.text; cell++) {
        bool is_mark = *cell == '.' || *cell == ',';
        if (is_mark ? !mark || *cell == (char)mark : !strchr(" '", *cell))
            out.text[used++] = (char)(is_mark ? '.' : *cell);
    }
    return out;
}

static scast_status take_csv_line(struct ior_scan *s, char *line, bool is_whole, scast_error *err)
{
    const char **headings = s->csv->heading.cells;
    const char **cells = s->csv->row.cells;
    size_t count = split_csv((struct csv_place){{line, 1}, s->csv->separator}, &s->csv->row, NULL);
    struct number number;
    enum decimal_mark mark = MARK_UNKNOWN;
    for (size_t i = 0; i < count && !mark; i++)
        mark = number_scan(&number, cells[i]) ? number.proves : MARK_UNKNOWN;
    struct ior_row row = {NO_OPERATION, s->next_row, s->line};
    for (size_t i = 0; i < count && count == s->csv->width; i++) {
        if (text_same_but_for_case(headings[i], "access"))
            row.operation = ior_operation_named(cells[i]);
        ior_take_field(&row.facts, headings[i], as_ior_prints(cells[i], mark).text);
    }
    if (row.operation == NO_OPERATION) {
        s->broken_rows += count == 0 || count > 2 || !is_whole;
        return SCAST_OK;
    }
    if (!continues_csv_test(s, &row))
        TRY(ior_begin_test(s, IOR_IN_CSV, err));
    return ior_add_row(s, row, err);
}

/* `value` is NULL for an object or a list. */
static scast_status take_json_in_test(struct ior_scan *s, const char *key, const char *value,
                                      scast_error *err)
{
    unsigned part = strcmp(key, "Parameters") == 0 ? 1 : strcmp(key, "Options") == 0 ? 2 : 0;
    if (part && (s->section != IOR_IN_SETTINGS || s->json_parts & part))
        TRY(ior_begin_test(s, IOR_IN_SETTINGS, err));
    s->json_parts |= part;
    struct ior_test *test = ior_current_test(s);
    if (test && strcmp(key, "Results") == 0)
        s->section = IOR_ELSEWHERE;
    if (!test || !value)
        return SCAST_OK;
    if (s->section == IOR_IN_SETTINGS) {
        ior_take_setting(test, key, value);
    } else if (strcmp(key, "access") == 0) {
        s->json_row_is_open = ior_operation_named(value) != NO_OPERATION;
        if (s->json_row_is_open)
            return ior_add_row(
                s, (struct ior_row){ior_operation_named(value), s->next_row, s->line}, err);
    } else if (s->json_row_is_open) {
        ior_take_field(&s->rows[s->row_count - 1].facts, key, value);
    }
    return SCAST_OK;
}

static scast_status take_json_pair(struct ior_scan *s, const char *key, const char *value,
                                   scast_error *err)
{
    if (value && strcmp(key, "Version") == 0) {
        s->version = value;
    } else if (value && word_in(key, "Began StartTime")) {
        s->began = value;
    } else if (value && strcmp(key, "Command line") == 0) {
        ior_begin_launch(s, value);
    } else if (word_in(key, "tests summary")) {
        s->section = *key == 's' ? IOR_IN_SUMMARY : IOR_ELSEWHERE;
        s->summary.operation = NO_OPERATION;
    } else if (s->section != IOR_IN_SUMMARY) {
        return take_json_in_test(s, key, value, err);
    } else if (value && strcmp(key, "operation") == 0) {
        s->summary = (struct ior_row){ior_operation_named(value), ior_no_facts(), s->line};
    } else if (value) {
        ior_take_field(&s->summary.facts, key, value);
        struct ior_test *test =
            is_known(s->summary.facts.of[IOR_TEST_ID]) ? ior_test_of_summary(s) : NULL;
        if (test && s->summary.operation != NO_OPERATION)
            test->summary[s->summary.operation] = s->summary.facts;
    }
    return SCAST_OK;
}

/* IOR does not escape quotes, so a string ends at one that the document's punctuation follows. */
static char *end_of_string(char *text)
{
    char *quote = strchr(text, '"');
    while (quote && !strchr(",}", quote[1 + strspn(quote + 1, BLANKS)]))
        quote = strchr(quote + 1, '"');
    return quote;
}

static scast_status take_json_line(struct ior_scan *s, char *line, bool is_whole, scast_error *err)
{
    for (char *key = strchr(line, '"'); key;) {
        char *key_end = strchr(++key, '"');
        char *value = key_end ? key_end + 1 + strspn(key_end + 1, BLANKS) : NULL;
        if (!value || *value != ':')
            break;
        value += 1 + strspn(value + 1, BLANKS);
        bool is_nested = *value == '{' || *value == '[';
        bool is_string = *value == '"';
        value += is_string;
        char *end = is_string ? end_of_string(value) : value + strcspn(value, ",}]{[ \t");
        if (!end || (!*end && !is_whole))
            break; /* cut off, perhaps within a number */
        char *next = strchr(end + (*end != '\0'), '"');
        bool closes = memchr(end, '}', next ? (size_t)(next - end) : strlen(end)) != NULL;
        *key_end = *end = '\0';
        TRY(take_json_pair(s, key, is_nested ? NULL : value, err));
        s->json_row_is_open &= !closes;
        key = next;
    }
    return SCAST_OK;
}

static scast_status take_placement(struct ior_scan *s, const char *line, scast_error *err)
{
    const char *host = strstr(line, " on ");
    uint64_t hash = host ? hash_bytes(host, strlen(host)) : 0;
    uint32_t number;
    s->placed_tasks += host != NULL;
    return !host || keyset_add(&s->hosts, &hash, &number) ? SCAST_OK : FAIL_MEMORY(err);
}

/* A line "label = value" or "label : value". */
static scast_status take_labelled_line(struct ior_scan *s, char *line, scast_error *err)
{
    char *mark = strpbrk(line, strstr(line, "WARNING") ? "=" : "=:");
    if (!mark)
        return SCAST_OK;
    *mark = '\0';
    const char *label = trimmed(line);
    const char *value = trimmed(mark + 1);
    double number = ior_number(value);
    if (starts_with(label, "Command line"))
        ior_begin_launch(s, value);
    if (word_in(label, "Began StartTime") || strcmp(label, "Run began") == 0)
        s->began = value;
    if (strstr(label, "Using actual aggregate bytes moved"))
        s->next_row.of[IOR_MOVED] = number;
    if (s->in_returned_hints && word_in(label, "striping_factor striping_unit") && number >= 1)
        s->next_row.of[strstr(label, "unit") ? IOR_STRIPE_SIZE : IOR_COUNT] = number;
    if ((s->in_passed_hints || s->in_returned_hints) && ior_current_test(s) && !strchr(label, ' '))
        ior_options_take_hint(&ior_current_test(s)->options, label, value, s->in_passed_hints);
    if (strcmp(label, "api") == 0)
        TRY(ior_begin_test(s, IOR_IN_SETTINGS, err));
    if (s->section == IOR_IN_SETTINGS && !s->in_returned_hints)
        ior_take_setting(ior_current_test(s), label, value);
    return SCAST_OK;
}

static scast_status take_line(struct ior_scan *s, char *line, bool is_whole, scast_error *err)
{
    size_t prefix = ior_grep_prefix(line);
    s->grepped_file = prefix > 0 ? line : "";
    if (prefix > 0)
        line[prefix - 1] = '\0';
    line += prefix;
    struct ior_line known = ior_line_kind(line);
    char *banner = starts_with(line, "IOR-") ? strstr(line, BANNER) : NULL;
    bool in_table = s->section >= IOR_IN_ROWS && s->heading_count > 0;
    if (banner) {
        *banner = '\0';
        s->version = line + strlen("IOR-");
        s->began = "";
        ior_begin_launch(s, "");
    } else if (strchr(line, '/') && is_csv_heading(line)) {
        return take_csv_heading(s, line, err);
    } else if (s->section == IOR_IN_CSV && !known.kind && is_csv_row(s->csv, line)) {
        return take_csv_line(s, line, is_whole, err);
    } else if (line[strspn(line, " \t,[]{}")] == '"') {
        return take_json_line(s, line, is_whole, err);
    } else if ((starts_with(line, "access") && strstr(line, "bw(MiB/s)")) ||
               (starts_with(line, "Operation") && strstr(line, "(MiB)"))) {
        s->section = *line == 'a' ? IOR_IN_ROWS : IOR_IN_SUMMARY;
        s->heading_count = ior_split_words(s->headings, line);
        if (s->section == IOR_IN_ROWS && ior_current_test(s) && !ior_current_test(s)->is_excerpt)
            ior_current_test(s)->tables++;
    } else if (known.kind ||
               (in_table && (starts_with(line, "write") || starts_with(line, "read")))) {
        return ior_take_table_line(s, line, known, err);
    } else if (starts_with(line, "hints ") || *line == '}') {
        s->in_returned_hints = starts_with(line, "hints returned");
        s->in_passed_hints = starts_with(line, "hints passed");
        s->json_row_is_open = false;
    } else if (starts_with(line, "task ") && is_digit(line[strlen("task ")])) {
        return take_placement(s, line, err);
    } else {
        return take_labelled_line(s, line, err);
    }
    return SCAST_OK;
}

scast_status ior_scan(struct ior_scan *out, char *text, scast_error *err)
{
    *out = (struct ior_scan){
        .version = "", .command = "", .began = "", .hosts.key_size = sizeof(uint64_t)};
    out->next_row = out->summary.facts = ior_no_facts();
    for (char *line = text, *next; *line; line = next) {
        char *end = strchrnul(line, '\n');
        bool is_whole = *end == '\n';
        next = end + is_whole;
        *end = '\0';
        out->line++;
        line += ior_label_length(without_colours(line));
        line = without_words_in_front(out, trimmed(line));
        TRY(take_line(out, line, is_whole, err));
    }
    return SCAST_OK;
}

void ior_scan_free(struct ior_scan *scan)
{
    free(scan->tests);
    free(scan->rows);
    free(scan->csv);
    keyset_free(&scan->hosts);
}
