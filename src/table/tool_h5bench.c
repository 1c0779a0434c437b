/* h5bench's results of a pattern benchmark, as its CSV of metrics or as what it prints. The result
 * is the observed rate, which counts opening, flushing and closing. Its KB, MB and GB are binary.
 */
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "ior/excerpt.h"
#include "output/json.h"
#include "table/tool_runs.h"

enum { MAX_CONFIG_BYTES = 1 << 20, FOLDERS_ABOVE = 3 };

/* The settings that change the speed. The names are folded, and those of a line are one setting in
 * the configuration, the CSV and the printed output. */
static const struct {
    const char *names, *option, *usual;
} OPTIONS[] = {
    {"collectivemetadata collectivemeta collectivemetawrite collectivemetadataoperations",
     "collective_metadata", "no"},
    {"subfiling usesubfiling", "subfiling", "no"},
    {"compress usecompression", "compress", "no 0"},
    {"align", "align", "no 0"},
    {"alignlen alignlength", "align_len", "0"},
    {"alignthreshold", "align_threshold", "0"},
    {"mode", "mode", "sync"},
    {"numdims numberofdimensions", "dims", "1"},
    {"timesteps numberoftimesteps", "timesteps", ""},
    {"mempattern", "mem_pattern", "contig"},
    {"filepattern", "file_pattern", "contig strided"},
    {"readoption", "read_option", "full"},
    {"stridesize", "stride_size", "0"},
    {"blocksize", "block_size", "0"},
};

struct reading {
    struct tool_runs *runs;
    struct csv_row *row;
    struct tool_run run;
    struct phrase operation, tested, option[COUNT_OF(OPTIONS)];
};

/* A line is "KEY=VALUE", "Key: value", "key = value" or "key, value, unit". */
struct entry {
    struct phrase key, value; /* the key is folded */
};

static struct entry take_entry(struct csv_cursor *cursor, struct csv_row *row)
{
    struct text_line line = line_take(cursor);
    const char *at = line.text + ior_label_length(line.text);
    char separator = at[strcspn(at, ",;\t:=")];
    if (!separator || *at == '#' ||
        csv_read_row(row, &(struct csv_cursor){at, 1}, separator, NULL) != SCAST_OK ||
        row->used < 2)
        return (struct entry){{""}, {""}};
    return (struct entry){folded(row->cells[0]),
                          phrase_of("%s%s%s", row->cells[1], row->used > 2 ? " " : "",
                                    row->used > 2 ? row->cells[2] : "")};
}

static double binary_bytes(const char *text)
{
    struct number number;
    double value;
    if (!number_scan(&number, text))
        return NAN;
    number_resolve(&value, &number, (enum decimal_mark)number.doubtful_mark);
    double factor = unit_factor(QUANTITY_SIZE, phrase_of("%.1s", number.rest).text);
    return factor > 0 ? value * factor : NAN;
}

static void take_setting(struct reading *g, const struct entry *entry)
{
    const char *key = entry->key.text;
    const char *text = entry->value.text;
    double *value = g->run.pattern.value;
    bool is_yes = to_lower(*text) == 'y' || text_has_word(text, "on enabled");
    /* In the printed output, unlike the CSV, these words are about the metadata. */
    if (strcmp(key, "collectivewrite") == 0 && text_has_word(text, "enabled disabled"))
        key = "collectivemetadata";
    if (word_in(key, "ranks numranks totalnumberofranks"))
        value[FEATURE_PROCS] = number_after(text, "");
    else if (word_in(key, "collectivedata collectivewrite collectivebufferingfordataoperations"))
        value[FEATURE_COLLECTIVE] = is_yes;
    else if (word_in(key, "totalsize totalwritesize totalreadsize totalmodifysize"))
        value[FEATURE_TOTALDATA] = binary_bytes(text) >= 1 ? round(binary_bytes(text)) : NAN;
    else if (strcmp(key, "fileperproc") == 0)
        value[FEATURE_FILESTRATEGY] = is_yes ? FILE_PER_PROCESS : SHARED_FILE;
    else if (word_in(key, "operation iooperation"))
        g->operation = folded(text);
    else if (strcmp(key, "file") == 0)
        g->tested = entry->value;
    if (strcmp(key, "filepattern") == 0)
        value[FEATURE_SPATIALITY] = text_has_word(text, "strided") ? STRIDED : CONTIGUOUS;
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        if (word_in(key, OPTIONS[i].names))
            g->option[i] = word_in("no", OPTIONS[i].usual)
                               ? phrase_of(is_yes || strcmp(text, "1") == 0 ? "yes" : "no")
                               : folded(text);
}

/* Its script writes h5bench.cfg beside the results. By hand, people give both one name. */
static void read_configuration(struct reading *g)
{
    const char *path = g->runs->path;
    const char *name = file_base_name(path);
    const char *ending = strrchr(name, '.');
    const char *candidates[] = {
        arena_format(g->runs->arena, "%.*s.cfg", (int)(ending ? ending - path : (long)strlen(path)),
                     path),
        arena_format(g->runs->arena, "%.*sh5bench.cfg", (int)(name - path), path)};
    struct content config = {0};
    struct stat facts;
    for (size_t i = 0; i < COUNT_OF(candidates) && !config.bytes && strcmp(path, "-") != 0; i++)
        if (!candidates[i] || stat(candidates[i], &facts) != 0 || !S_ISREG(facts.st_mode) ||
            text_file_read(&config, candidates[i], MAX_CONFIG_BYTES, NULL, NULL) != SCAST_OK)
            config.bytes = NULL;
    if (!config.bytes)
        return;
    g->run.pattern.value[FEATURE_FILESTRATEGY] = SHARED_FILE;
    for (struct csv_cursor c = {config.bytes, 1}; *c.at;) {
        struct entry entry = take_entry(&c, g->row);
        take_setting(g, &entry);
    }
    free(config.bytes);
}

static double setting_of(const json_t *lustre, const char *key)
{
    double value = json_number_at(lustre, key);
    return is_known(value) || quantity_parse(&value, QUANTITY_SIZE, json_text_at(lustre, key))
               ? value
               : NAN;
}

/* The script's JSON sets the stripes of its "directory", and each run has a folder in that. So it
 * counts if it lies beside the results, or above them and names that directory; and only if no
 * other such file says otherwise. */
static void find_stripes(struct reading *g)
{
    char folder[PATH_MAX];
    if (strcmp(g->runs->path, "-") == 0 || !realpath(g->runs->path, folder))
        return;
    struct phrase directory = {""};
    size_t found = 0;
    struct tool_run run = g->run;
    for (int level = 0; level < FOLDERS_ABOVE && found == 0 && strrchr(folder, '/'); level++) {
        *strrchr(folder, '/') = '\0';
        directory = level == 1 ? phrase_of("%s", file_base_name(folder)) : directory;
        const char *wanted = arena_format(g->runs->arena, "%s/*.json", folder);
        glob_t files = {0};
        if (wanted && !strpbrk(folder, "*?[\\"))
            (void)glob(wanted, 0, NULL, &files); /* without a match, there are no paths */
        for (size_t i = 0; i < files.gl_pathc; i++) {
            struct stat facts;
            if (stat(files.gl_pathv[i], &facts) != 0 || !S_ISREG(facts.st_mode) ||
                facts.st_size > MAX_CONFIG_BYTES)
                continue;
            json_t *setup = json_load_file(files.gl_pathv[i], 0, NULL);
            const json_t *lustre = json_object_get(json_object_get(setup, "file-system"), "lustre");
            double count = setting_of(lustre, "stripe-count");
            if (json_object_get(setup, "benchmarks") && count != run.count &&
                (level == 0 ||
                 strcmp(file_base_name(json_text_at(setup, "directory")), directory.text) == 0)) {
                found++;
                run.count = count;
                run.stripe_size = setting_of(lustre, "stripe-size");
                g->runs->remark = arena_format(g->runs->arena, "%s sets its stripe count to %.0f",
                                               shown(files.gl_pathv[i]).text, count);
            }
            json_decref(setup);
        }
        globfree(&files);
    }
    if (found == 1 && is_known(run.count))
        g->run = run;
    else
        g->runs->remark = NULL;
}

static scast_status add_run(const struct reading *g, const struct entry *rate, size_t line,
                            scast_error *err)
{
    struct tool_run run = g->run;
    char options[MAX_TOOL_OPTION_BYTES] = "";
    bool overwrites = strstr(rate->key.text, "modify") && strcmp(g->operation.text, "append") != 0;
    const char *operation = strstr(rate->key.text, "read") ? "read"
                            : overwrites                   ? "overwrite"
                                                           : g->operation.text;
    bool reads = strcmp(operation, "read") == 0;
    if (*operation && !word_in(operation, "read write"))
        tool_option_add(options, operation, "");
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        if (*g->option[i].text && !word_in(g->option[i].text, OPTIONS[i].usual))
            tool_option_add(options, phrase_of("%s=", OPTIONS[i].option).text, g->option[i].text);
    run.pattern.value[FEATURE_OPERATION] = reads ? OPERATION_READ : OPERATION_WRITE;
    run.line = line;
    run.mib_s = binary_bytes(rate->value.text) / MIB;
    run.api = "hdf5";
    run.options = options;
    run.tested = g->tested.text;
    return tool_runs_add(g->runs, run, err);
}

/* `kind` is "observed" or "raw". */
static bool is_rate(const char *key, const char *kind)
{
    key += strncmp(key, "sync", 4) == 0 ? 4 : strncmp(key, "async", 5) == 0 ? 5 : 0;
    return strncmp(key, kind, strlen(kind)) == 0 &&
           word_in(key + strlen(kind), "rate writerate readrate modifyrate");
}

static bool recognizes(const char *text)
{
    static const char *const marks[] = {"observed rate", "Observed write rate",
                                        "Observed read rate", "Observed modify rate",
                                        "Observed_write_rate"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *at = strstr(text, marks[i]);
        /* A number follows, unless it is a heading in somebody's own table. */
        if (at && is_digit(at[strlen(marks[i]) + strspn(at + strlen(marks[i]), " \t,;:=\"")]))
            return true;
    }
    return false;
}

static scast_status read_h5bench(struct tool_runs *out, const char *text, scast_error *err)
{
    struct reading *g = ARENA_NEW(out->arena, struct reading, 2);
    struct csv_row *row = ARENA_NEW(out->arena, struct csv_row, 1);
    TRY_MEMORY(g && row, err);
    struct reading *configured = g + 1;
    *configured = (struct reading){.runs = out, .row = row, .run = tool_run_unknown(0)};
    read_configuration(configured);
    find_stripes(configured);
    *g = *configured;
    const struct rule *named = rules_find(out->rules, RULE_COLUMN, ROLE_BANDWIDTH);
    bool is_raw = named && is_rate(folded(named->name.text).text, "raw");
    out->used_headings = is_raw ? "rawrate totalsize ranks" : "observedrate totalsize ranks";
    out->form = strcasestr(text, "Performance results") ? 't' : 'c';
    for (struct csv_cursor c = {text, 1}; *c.at;) {
        struct csv_cursor start = c;
        struct text_line line = line_take(&start);
        double ranks = number_after(line.text, "Performance measured with");
        if (number_after(line.text, "  Append") > 0) /* its results say only "modify" */
            g->operation = phrase_of("append");
        g->run.pattern.value[FEATURE_PROCS] =
            ranks > 0 ? ranks : g->run.pattern.value[FEATURE_PROCS];
        struct entry entry = take_entry(&c, row);
        take_setting(g, &entry);
        if (is_rate(entry.key.text, is_raw ? "raw" : "observed")) {
            TRY(add_run(g, &entry, c.line - 1, err));
            *g = *configured;
        }
    }
    return SCAST_OK;
}

const struct tool H5BENCH_TOOL = {"h5bench", recognizes, read_h5bench};
