#include "table/tool_elbencho_phase.h"

#include <string.h>

/* Flags that change the speed and have no column. */
static const char SWITCHES[] = "--backward --mmap --norandalign --preallocfile --trunctosize --gds "
                               "--cufile --dirsharing --nofdsharing --statinline --verifydirect";
static const char SETTINGS[] = "--limitwrite --limitread --fadv --madv --flock --blockvarpct "
                               "--verify --randalgo --sharesize";
static const char FLAGS_WITH_PATH[] =
    "--csvfile --resfile --jsonfile --livecsv --livejson --opslog "
    "--hostsfile --configfile -c --treefile --svcpwfile --label";

/* The words stand in quotes, of which a reader of CSV has taken away the first pair. */
void elbencho_set_command(struct phase *p, const char *command)
{
    *p->command = '\0';
    text_append(p->command, sizeof p->command, "%s", command);
    p->word_count = 0;
    char *rest = NULL;
    for (char *word = strtok_r(p->command, "\"", &rest);
         word && p->word_count + 1 < MAX_COMMAND_WORDS; word = strtok_r(NULL, "\"", &rest)) {
        if (word[strspn(word, " ")])
            p->words[p->word_count++] = word;
        char *equals = word[0] == '-' ? strchr(word, '=') : NULL;
        if (equals) {
            *equals = '\0';
            p->words[p->word_count++] = equals + 1;
        }
    }
}

const char *elbencho_flag(const struct phase *p, const char *flags)
{
    const char *value = NULL;
    for (size_t i = 0; i < p->word_count; i++) {
        const char *word = p->words[i];
        if (word_in(word, flags))
            value = i + 1 < p->word_count ? p->words[i + 1] : "";
        else if (word[0] == '-' && word[1] && is_digit(word[2]) &&
                 word_in(phrase_of("%.2s", word).text, flags))
            value = word + 2;
    }
    return value;
}

/* elbencho's sizes are binary, whatever follows their letter. */
static double number_in(const struct phase *p, enum field field)
{
    const char *text = p->field[field].text;
    double value;
    if (word_in(text, "true false"))
        return *text == 't';
    int length = (int)strspn(text, "0123456789.");
    length += is_letter(text[length]);
    return quantity_parse(&value, QUANTITY_NONE, text) ||
                   quantity_parse(&value, QUANTITY_SIZE, phrase_of("%.*s", length, text).text)
               ? value
               : NAN;
}

size_t elbencho_paths(const char **last, const struct phase *p)
{
    size_t count = 0;
    for (size_t i = 1; i < p->word_count; i++)
        if (strchr(p->words[i], '/') && !word_in(p->words[i - 1], FLAGS_WITH_PATH)) {
            *last = p->words[i];
            count++;
        }
    return count;
}

static void list_options(char *options, const struct phase *p, double files_each)
{
    if (number_in(p, DIRECT) == 1)
        tool_option_add(options, "direct", "");
    if (number_in(p, DEPTH) > 1)
        tool_option_add(options, "iodepth=", p->field[DEPTH].text);
    if (number_in(p, TRUNCATE) == 1 && *p->field[PHASE].text == 'W')
        tool_option_add(options, "trunc", "");
    if (number_in(p, SHARED) == 0)
        tool_option_add(options, "nosvcshare", "");
    if (files_each > 1)
        tool_option_add(options, "files=", phrase_of("%.0f", files_each).text);
    for (size_t i = 0; i < p->word_count; i++)
        if (word_in(p->words[i], SWITCHES))
            tool_option_add(options, p->words[i] + 2, "");
        else if (word_in(p->words[i], SETTINGS))
            tool_option_add(options, phrase_of("%s=", p->words[i] + 2).text,
                            elbencho_flag(p, p->words[i]));
    if (*p->field[LABEL].text)
        tool_option_add(options, "label:", p->field[LABEL].text);
}

/* The size is that of one file. In a directory each thread has files of its own, while files that
 * are named are shared out among all threads. */
static void find_amount(struct tool_run *run, const struct phase *p, double files)
{
    double *total = &run->pattern.value[FEATURE_TOTALDATA];
    double moved = number_in(p, MIB_MOVED) * MIB; /* rounded down */
    double planned = files * number_in(p, FILE_SIZE);
    bool is_timed = elbencho_flag(p, "--timelimit --infloop");
    bool may_be_timed = is_timed || (p->word_count == 0 && number_in(p, RANDOM) != 1);
    if (!(planned > 0))
        *total = is_timed || p->word_count == 0 ? bytes_if_round(moved) : moved;
    else if ((moved <= planned && planned < moved + MIB) || !is_known(moved) ||
             elbencho_flag(p, "--infloop"))
        *total = planned;
    else
        *total = moved;
    run->planned = may_be_timed && *total < planned ? planned : NAN;
    *total = *total > 0 ? *total : NAN;
}

scast_status elbencho_add_phase(struct tool_runs *runs, const struct phase *p, struct tool_run run,
                                scast_error *err)
{
    const char *name = p->field[PHASE].text;
    const char *type = p->field[PATH_TYPE].text;
    runs->mixed += strstr(name, "MIX") || strstr(name, "+r");
    if (!word_in(name, "WRITE READ WRITE+s READ+s") || number_in(p, FILE_SIZE) == 0)
        return SCAST_OK; /* a phase that moves no data */
    double *value = run.pattern.value;
    value[FEATURE_OPERATION] = *name == 'R' ? OPERATION_READ : OPERATION_WRITE;
    value[FEATURE_NODES] = number_in(p, HOSTS);
    double procs = value[FEATURE_PROCS] = number_in(p, HOSTS) * number_in(p, THREADS);
    value[FEATURE_REQSIZE] = number_in(p, FILE_SIZE) < number_in(p, BLOCK) ? number_in(p, FILE_SIZE)
                                                                           : number_in(p, BLOCK);
    if (is_known(number_in(p, RANDOM)))
        value[FEATURE_SPATIALITY] = number_in(p, RANDOM) == 1       ? RANDOM_ACCESS
                                    : elbencho_flag(p, "--strided") ? STRIDED
                                                                    : CONTIGUOUS;
    bool is_folder = word_in(type, "dir bucket hdfs");
    double files =
        is_folder ? procs * larger(number_in(p, DIRS), 1) * number_in(p, FILES)
                  : number_in(p, PATHS) * (number_in(p, SHARED) == 0 ? number_in(p, HOSTS) : 1);
    files = elbencho_flag(p, "--treefile") ? NAN : files;
    files = is_folder || word_in(type, "file object blockdev") ? files : NAN;
    bool is_shared = !is_folder && (files < procs || files == 1);
    if (is_folder || is_known(files))
        value[FEATURE_FILESTRATEGY] = is_shared ? SHARED_FILE : FILE_PER_PROCESS;
    find_amount(&run, p, files);
    char options[MAX_TOOL_OPTION_BYTES] = "";
    list_options(options, p, is_shared ? files : files / procs);
    (void)elbencho_paths(&run.tested, p);
    run.options = options;
    run.api = word_in(type, "bucket object") ? "s3" : strcmp(type, "hdfs") == 0 ? "hdfs" : "posix";
    run.time = p->field[DATE].text;
    run.mib_s = number_in(p, MIB_S);
    return tool_runs_add(runs, run, err);
}
