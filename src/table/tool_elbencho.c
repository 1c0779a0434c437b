/* elbencho's results as CSV, as JSON and as text. A phase ends when its last thread does, so the
 * figures are those of "last done". */
#include <string.h>

#include "output/json.h"
#include "table/header.h"
#include "table/tool_elbencho_phase.h"

static const struct {
    const char *heading, *key; /* in CSV, and in JSON or its "config" */
    const char *flags, *usual; /* on the command line, and the value without them */
} NAMES[FIELDS] = {
    [PHASE] = {"operation", "phase_type", "", ""},
    [DATE] = {"ISO date", "iso_start_date", "", ""},
    [LABEL] = {"label", "label", "--label", ""},
    [COMMAND] = {"command", "command", "", ""},
    [PATH_TYPE] = {"path type", "path_type", "", ""},
    [PATHS] = {"paths", "paths", "", ""},
    [HOSTS] = {"hosts", "hosts", "--numhosts", ""},
    [THREADS] = {"threads", "threads", "--threads -t", "1"},
    [DIRS] = {"dirs", "dirs", "--dirs -n", "1"},
    [FILES] = {"files", "files", "--files -N", "1"},
    [FILE_SIZE] = {"file size", "file_size", "--size -s", ""},
    [BLOCK] = {"block size", "block_size", "--block -b", "1M"},
    [DIRECT] = {"direct IO", "direct_io", "", ""},
    [RANDOM] = {"random", "random_offsets", "", ""},
    [DEPTH] = {"IO depth", "io_depth", "--iodepth", "1"},
    [SHARED] = {"shared paths", "shared_service_paths", "", ""},
    [TRUNCATE] = {"truncate", "truncate_files", "", ""},
    [MIB_S] = {"MiB/s [last]", "", "", ""},
    [MIB_MOVED] = {"MiB [last]", "", "", ""},
};

static const char USED_HEADINGS[] = "operation mibslast miblast";

/* Its own headings are those of NAMES, those of a figure, which end in a bracket, and a few more.
 */
static bool is_users_column(const char *heading, const struct rules *rules)
{
    /* A flag may name one of its own too. Those that a run is made of have their roles already. */
    for (size_t i = 0; i < rules->count; i++)
        if (heading_matches(heading, rules->list[i].name.text) &&
            !word_in(folded(heading).text, USED_HEADINGS))
            return true;
    bool is_own = !*heading || strchr(heading, '[') ||
                  word_in(folded(heading).text, "randomaligned randomamount version");
    for (size_t f = 0; f < FIELDS; f++)
        is_own |= f != LABEL && text_same_but_for_case(heading, NAMES[f].heading);
    return !is_own;
}

struct csv_layout {
    int column[FIELDS];
    bool is_users[MAX_CELLS];
    size_t width;
};

static const char *users_cells(struct arena *arena, const struct csv_layout *layout,
                               const struct csv_row *row)
{
    char cells[sizeof(struct text_line)] = "";
    for (size_t i = 0; i < layout->width; i++)
        if (layout->is_users[i])
            text_append(cells, sizeof cells, "\t%s",
                        i >= row->count || strchr(row->cells[i], '"') ? ""
                                                                      : shown(row->cells[i]).text);
    return arena_text(arena, cells);
}

static size_t judge_header(struct csv_place place, struct csv_row *row, void *unused)
{
    (void)unused;
    bool is_found = false;
    if (csv_read_row(row, &place.cursor, place.separator, NULL) == SCAST_OK)
        for (size_t i = 0; i < row->used; i++)
            is_found |= text_same_but_for_case(row->cells[i], NAMES[MIB_S].heading);
    return is_found ? row->used : 0;
}

static scast_status take_header(struct csv_layout *layout, struct tool_runs *runs,
                                const struct csv_row *row, scast_error *err)
{
    bool is_first = layout->width == 0;
    *layout = (struct csv_layout){.width = row->used};
    for (size_t f = 0; f < FIELDS; f++)
        layout->column[f] = -1;
    for (size_t i = 0; i < row->used; i++) {
        layout->is_users[i] = is_users_column(row->cells[i], runs->rules);
        for (size_t f = 0; f < FIELDS; f++)
            if (text_same_but_for_case(row->cells[i], NAMES[f].heading))
                layout->column[f] = (int)i;
    }
    const char *headings = users_cells(runs->arena, layout, row);
    TRY_MEMORY(headings, err);
    if (layout->column[PHASE] < 0)
        return FAIL(err, SCAST_EINPUT, "line %zu: elbencho's column 'operation' is missing",
                    row->line);
    if (!is_first && strcmp(headings, runs->own_headings) != 0)
        return FAIL(err, SCAST_EINPUT,
                    "line %zu begins a table with other columns; give it as a file of its own",
                    row->line);
    runs->own_headings = headings;
    return SCAST_OK;
}

/* A spreadsheet may have put marks between the thousands of figures, which are all whole. */
static struct phrase whole_figure(const char *cell)
{
    struct number number;
    double value;
    if (!number_scan(&number, cell) || *number.rest)
        return phrase_of("%s", cell);
    number_resolve(&value, &number, number.doubtful_mark == '.' ? MARK_COMMA : MARK_POINT);
    return phrase_of("%.15g", value);
}

static scast_status read_csv(struct tool_runs *runs, struct phase *p, const char *text,
                             scast_error *err)
{
    struct csv_row *row = ARENA_NEW(runs->arena, struct csv_row, 1);
    TRY_MEMORY(row, err);
    struct csv_layout layout = {.width = 0};
    for (struct csv_place place = {{text, 1}, ','}; *place.cursor.at;) {
        struct csv_cursor next = place.cursor;
        struct text_line line = line_take(&next);
        bool is_header = strcasestr(line.text, NAMES[MIB_S].heading) &&
                         csv_choose_separator(&place, "\t;|,", judge_header, row, NULL) > 0;
        scast_status status = csv_read_row(row, &(struct csv_cursor){line.text, place.cursor.line},
                                           place.separator, NULL);
        place.cursor = next;
        if (is_header && status == SCAST_OK)
            TRY(take_header(&layout, runs, row, err));
        if (is_header || layout.width == 0 || *line.text == '#' ||
            (status == SCAST_OK && row->used < 2))
            continue;
        if (status != SCAST_OK || row->count < layout.width || row->used > layout.width) {
            runs->broken++;
            continue;
        }
        for (size_t f = 0; f < FIELDS; f++) {
            const char *cell = layout.column[f] < 0 ? "" : row->cells[layout.column[f]];
            p->field[f] = f >= PATHS ? whole_figure(cell) : phrase_of("%s", cell);
        }
        elbencho_set_command(p,
                             layout.column[COMMAND] < 0 ? "" : row->cells[layout.column[COMMAND]]);
        struct tool_run run = tool_run_unknown(row->line);
        TRY_MEMORY(run.own_cells = users_cells(runs->arena, &layout, row), err);
        TRY(elbencho_add_phase(runs, p, run, err));
    }
    return SCAST_OK;
}

struct json_reading {
    struct tool_runs *runs;
    struct phase *phase;
};

/* Its JSON has strings for numbers. */
static struct phrase json_field(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value)    ? phrase_of("%.15g", json_number_value(value))
           : json_is_boolean(value) ? phrase_of("%d", json_is_true(value))
                                    : phrase_of("%s", json_text_at(object, key));
}

static struct phrase in_mib(const json_t *object, const char *key)
{
    double bytes;
    return quantity_parse(&bytes, QUANTITY_NONE, json_field(object, key).text)
               ? phrase_of("%.15g", bytes / MIB)
               : (struct phrase){""};
}

static scast_status take_json(void *context, const json_t *object, size_t line, scast_error *err)
{
    struct json_reading *reading = context;
    struct phase *p = reading->phase;
    const json_t *config = json_object_get(object, "config");
    const json_t *last = json_object_get(object, "last_done");
    reading->runs->broken += !object;
    for (size_t f = 0; f < FIELDS; f++)
        p->field[f] = json_field(f <= LABEL ? object : config, NAMES[f].key);
    p->field[MIB_S] = in_mib(last, "bytes/s");
    p->field[MIB_MOVED] = in_mib(last, "bytes");
    elbencho_set_command(p, json_text_at(config, "command"));
    return elbencho_add_phase(reading->runs, p, tool_run_unknown(line), err);
}

/* Only the file of --resfile shows the command, and with it the settings. */
static void take_command(struct phase *p, const char *command)
{
    elbencho_set_command(p, command);
    bool shows_all = !elbencho_flag(p, "--configfile -c");
    for (size_t f = LABEL; f < FIELDS; f++) {
        const char *value = elbencho_flag(p, NAMES[f].flags);
        p->field[f] = phrase_of("%s", value ? value : shows_all ? NAMES[f].usual : "");
    }
    const char *hosts = elbencho_flag(p, "--hosts");
    size_t host_count = 1;
    for (const char *at = hosts; at && (at = strpbrk(at + 1, ", ")); host_count++)
        continue;
    const char *path = "";
    size_t paths = elbencho_paths(&path, p);
    if (!shows_all)
        return;
    if (!*p->field[HOSTS].text && !elbencho_flag(p, "--hostsfile") &&
        !(hosts && strchr(hosts, '[')))
        p->field[HOSTS] = phrase_of("%zu", host_count);
    if (paths > 0 && !strchr(path, '['))
        p->field[PATHS] = phrase_of("%zu", paths);
    p->field[DIRECT] = phrase_of("%d", elbencho_flag(p, "--direct") != NULL);
    p->field[RANDOM] = phrase_of("%d", elbencho_flag(p, "--rand") != NULL);
    p->field[TRUNCATE] = phrase_of("%d", elbencho_flag(p, "--trunc") != NULL);
    p->field[SHARED] = phrase_of("%d", !elbencho_flag(p, "--nosvcshare"));
}

/* A phase's name begins its first line, and each line ends in the figure of "last done". */
static scast_status read_text(struct tool_runs *runs, struct phase *p, const char *text,
                              scast_error *err)
{
    size_t first_line = 0;
    for (struct csv_cursor c = {text, 1}; *c.at;) {
        struct text_line line = line_take(&c);
        const char *colon = strchr(line.text, ':');
        size_t length = strlen(line.text);
        while (length > 0 && line.text[length - 1] == ' ')
            line.text[--length] = '\0';
        const char *last = strrchr(line.text, ' ');
        const char *start = unquoted(line.text);
        if (!colon || !last)
            continue;
        if (strncmp(start, "ISO DATE: ", 10) == 0) {
            p->field[DATE] = phrase_of("%s", last + 1);
        } else if (strncmp(start, "COMMAND LINE: ", 14) == 0) {
            take_command(p, colon + 1);
        } else if (strstr(line.text, " Elapsed ")) {
            first_line = c.line - 1;
            p->field[PHASE] = phrase_of("%.*s", (int)strcspn(start, " "), start);
            p->field[PATH_TYPE] = phrase_of("file");
            p->field[MIB_S] = (struct phrase){""};
        } else if (strstr(line.text, " Files/s")) {
            p->field[PATH_TYPE] = phrase_of("dir");
        } else if (strstr(line.text, " Throughput M")) {
            double unit = strstr(line.text, "MB/s") ? 1e6 / MIB : 1;
            p->field[MIB_S] = phrase_of("%.15g", number_after(last, " ") * unit);
        } else if (strstr(line.text, " Total MiB") || strstr(line.text, " MiB write")) {
            p->field[MIB_MOVED] = phrase_of("%s", last + 1);
            TRY(elbencho_add_phase(runs, p, tool_run_unknown(first_line), err));
        }
    }
    return SCAST_OK;
}

static char form_of(const char *text)
{
    struct csv_cursor c = {text, 1};
    while (*c.at && c.line <= MAX_LINES_ABOVE_HEADER) {
        struct text_line line = line_take(&c);
        if (strcasestr(line.text, NAMES[MIB_S].heading) && strcasestr(line.text, "operation"))
            return 'c';
    }
    if (strstr(text, "\"phase_type\"") && strstr(text, "\"last_done\""))
        return 'j';
    return strstr(text, "RESULT TYPE") && strstr(text, "LAST DONE") ? 't' : '\0';
}

static bool recognizes(const char *text)
{
    return form_of(text) != '\0';
}

static scast_status read_elbencho(struct tool_runs *out, const char *text, scast_error *err)
{
    struct phase *phase = ARENA_NEW(out->arena, struct phase, 1);
    TRY_MEMORY(phase, err);
    out->used_headings = USED_HEADINGS;
    out->form = form_of(text);
    if (out->form == 'j')
        return each_json_object(text, take_json, &(struct json_reading){out, phase}, err);
    return out->form == 'c' ? read_csv(out, phase, text, err) : read_text(out, phase, text, err);
}

const struct tool ELBENCHO_TOOL = {"elbencho", recognizes, read_elbencho};
