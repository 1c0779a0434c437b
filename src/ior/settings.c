#include "ior/settings.h"

#include <string.h>

#include "base/units.h"

struct ior_label {
    const char *spellings; /* folded */
    enum ior_number number;
};

static const struct ior_label SETTINGS[] = {
    {"nodes", IOR_NODES},
    {"tasks clients", IOR_TASKS},
    {"clientspernode taskspernode", IOR_PER_NODE},
    {"repetitions", IOR_REPETITIONS},
    {"segments segmentcount", IOR_SEGMENTS},
    {"transfersize", IOR_TRANSFER},
    {"stripecount lustrestripecount", IOR_COUNT},
};

static const struct ior_label FIELDS[] = {
    {"bwmibs bwmib", IOR_MIB_S},
    {"blockkib", IOR_BLOCK_KIB},
    {"xferkib", IOR_TRANSFER_KIB},
    {"totals totaltime", IOR_SECONDS},
    {"numtasks tasks", IOR_TASKS},
    {"tpn", IOR_PER_NODE},
    {"reps", IOR_REPETITIONS},
    {"fpp", IOR_FILE_PER_PROCESS},
    {"reord", IOR_REORDERS},
    {"reordrand", IOR_REORDERS_AT_RANDOM},
    {"opens opentime", IOR_OPEN_SECONDS},
    {"closes closetime", IOR_CLOSE_SECONDS},
    {"iter", IOR_ITERATION},
    {"test testid", IOR_TEST_ID},
    {"maxmib bwmaxmib", IOR_MAX},
    {"meanmib bwmeanmib", IOR_MEAN},
    {"segcnt", IOR_SEGMENTS},
    {"blksiz", IOR_BLOCK},
    {"xsize", IOR_TRANSFER},
    {"aggsize", IOR_MOVED},
    {"aggsmib xsizemib", IOR_MOVED_MIB},
};

struct ior_facts ior_no_facts(void)
{
    struct ior_facts facts;
    for (size_t i = 0; i < IOR_NUMBERS; i++)
        facts.of[i] = NAN;
    return facts;
}

double ior_number(const char *text)
{
    double value;
    int length = (int)strspn(text, "-+.0123456789eE");
    bool read = quantity_parse(&value, QUANTITY_NONE, phrase_of("%.*s", length, text).text);
    return read && fabs(value) < 1e18 ? value : NAN;
}

static double size_of(const char *text)
{
    double bytes;
    bool read = quantity_parse(&bytes, QUANTITY_NONE, text) || /* then it is exact */
                quantity_parse(&bytes, QUANTITY_SIZE, text);
    return read && bytes >= 1 && bytes < 1e18 ? round(bytes) : NAN;
}

/* The number in "64 (8 per node)" and "strided (16 segments)". */
static double number_in_brackets(const char *text)
{
    const char *bracket = strchr(text, '(');
    return bracket ? ior_number(bracket + 1) : NAN;
}

/* IOR rounds a size to two decimals, and prints none if it is whole. */
static void take_size(double *exact, double *rough, const char *value)
{
    *rough = size_of(value);
    if (!strchr(value, '.') && !is_known(*exact))
        *exact = *rough;
}

static void take_words(double *of, const char *key, const char *value)
{
    if (strcmp(key, "access") == 0)
        of[IOR_FILE_PER_PROCESS] = strstr(value, "file-per-process") ? 1
                                   : strstr(value, "shared")         ? 0
                                                                     : NAN;
    if (word_in(key, "access type") && text_has_word(value, "collective independent"))
        of[IOR_COLLECTIVE] = text_has_word(value, "collective");
    if (strcmp(key, "orderinginafile") == 0)
        of[IOR_RANDOM] = text_has_word(value, "random");
    if (strcmp(key, "orderinginterfile") == 0)
        of[IOR_READS_OWN] = text_has_word(value, "no");
    if (strcmp(key, "pattern") == 0)
        of[IOR_SEGMENTS] = number_in_brackets(value);
    if (strcmp(key, "clients") == 0)
        of[IOR_PER_NODE] = number_in_brackets(value);
}

void ior_take_setting(struct ior_test *test, const char *label, const char *value)
{
    struct phrase key = folded(label);
    double *of = test->facts.of;
    double number = ior_number(value);
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        if (word_in(key.text, SETTINGS[i].spellings) &&
            (number >= 1 || (number == -1 && SETTINGS[i].number == IOR_COUNT)))
            of[SETTINGS[i].number] = number;
    take_words(of, key.text, value);
    ior_options_take_setting(&test->options, key.text, value);
    if (strcmp(key.text, "api") == 0)
        test->api = value;
    else if (strcmp(key.text, "testfilename") == 0)
        test->file_name = value;
    else if (strcmp(key.text, "xfersize") == 0)
        take_size(&of[IOR_TRANSFER], &of[IOR_ROUGH_TRANSFER], value);
    else if (strcmp(key.text, "blocksize") == 0)
        take_size(&of[IOR_BLOCK], &of[IOR_ROUGH_BLOCK], value);
    else if (strcmp(key.text, "aggregatefilesize") == 0)
        of[IOR_ROUGH_AGGREGATE] = size_of(value);
    else if (strcmp(key.text, "lustrestripesize") == 0)
        of[IOR_STRIPE_SIZE] = size_of(value);
}

void ior_take_field(struct ior_facts *facts, const char *label, const char *value)
{
    struct phrase key = folded(label);
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
        if (!word_in(key.text, FIELDS[i].spellings))
            continue;
        facts->of[FIELDS[i].number] = ior_number(value);
        const char *point = strchr(value, '.');
        if (FIELDS[i].number == IOR_SECONDS)
            facts->of[IOR_SECONDS_ROUNDING] = pow(10, point ? -(double)strlen(point + 1) : 0) / 2;
    }
}

void ior_take_summary(struct ior_test *test, const struct ior_facts *summary)
{
    static const enum ior_number shared[] = {IOR_TEST_ID, IOR_TASKS, IOR_PER_NODE, IOR_REPETITIONS,
                                             IOR_FILE_PER_PROCESS};
    const double *of = summary->of;
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        test->facts.of[shared[i]] = of[shared[i]];
    if (!is_known(of[IOR_REORDERS]))
        return;
    test->facts.of[IOR_READS_OWN] = of[IOR_REORDERS] == 0 && of[IOR_REORDERS_AT_RANDOM] == 0;
    ior_options_take_setting(&test->options, "orderinginterfile",
                             of[IOR_REORDERS] > 0             ? "constant"
                             : of[IOR_REORDERS_AT_RANDOM] > 0 ? "random"
                                                              : "no");
}

/* The value of the last option that ends in `name`, in any case; or "". */
static struct phrase option_value(const char *command, const char *name)
{
    struct phrase value = {""};
    for (const char *at = command; (at = strcasestr(at, name));) {
        at += strlen(name);
        const char *start = at + strspn(at, "= ");
        if (start > at)
            value = phrase_of("%.*s", (int)strcspn(start, " "), start);
    }
    return value;
}

void ior_take_command(struct ior_facts *facts, const struct ior_test *test)
{
    double *of = facts->of;
    bool is_posix = text_has_word(test->api, "posix");
    bool is_scripted = word_in("-f", test->command) || strcasestr(test->command, "collective");
    if (!is_known(of[IOR_COLLECTIVE]) && *test->api && (is_posix || *test->command))
        of[IOR_COLLECTIVE] = is_posix                       ? 0
                             : word_in("-c", test->command) ? 1
                             : is_scripted                  ? NAN
                                                            : 0;
    if (!is_known(of[IOR_RANDOM]) && word_in("-z", test->command))
        of[IOR_RANDOM] = 1;
    /* From 4.0 on IOR prints no layout. These options act on its POSIX backend alone. */
    static const char *const options[][2] = {{".lustre.stripecount", ".lustre.stripesize"},
                                             {".beegfs.numtargets", ".beegfs.chunksize"}};
    for (size_t i = 0; i < COUNT_OF(options) && is_posix; i++) {
        double count = ior_number(option_value(test->command, options[i][0]).text);
        struct phrase size = option_value(test->command, options[i][1]);
        size.text[strspn(size.text, "0123456789") + (*size.text != '\0')] = '\0'; /* 1MB is 1m */
        if (!is_known(of[IOR_COUNT]) && (count >= 1 || count == -1))
            of[IOR_COUNT] = count;
        if (!is_known(of[IOR_STRIPE_SIZE]))
            of[IOR_STRIPE_SIZE] = size_of(size.text);
    }
}
