#include "ior/options.h"

#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/units.h"
#include "data/pattern.h"

static const char LETTERS_WITH_VALUE[] = "aAbdDfGijJlMNoOQstTUX";

/* By IOR's own long names, folded. It prints these in JSON too. */
static const struct {
    char letter;
    const char *name;
} LETTERS[] = {
    {'B', "odirect"},
    {'C', "reordertasks"},
    {'e', "fsync"},
    {'E', "useexistingtestfile"},
    {'g', "intratestbarriers"},
    {'I', "individualdatasets"},
    {'J', "setalignment"},
    {'l', "datapackettype"},
    {'M', "memorypernode"},
    {'n', "nofill"},
    {'p', "preallocate"},
    {'P', "usesharedfilepointer"},
    {'R', "checkread"},
    {'S', "usestrideddatatype"},
    {'u', "uniquedir"},
    {'U', "hintsfilename"},
    {'V', "usefileview"},
    {'x', "singlexferattempt"},
    {'y', "dualmount"},
    {'Y', "fsyncperwrite"},
    {'Z', "reordertasksrandom"},
};

/* Any other long option or directive counts, since each backend brings its own. These give the
 * pattern, the layout, the length of the test or the form of its output. */
static const char WITHOUT_EFFECT[] =
    "api blocksize transfersize segmentcount fileperproc collective randomoffset numtasks nodes "
    "numnodes numtasksonnode0 readfile writefile testfile stripecount stripesize startost "
    "numtargets cont repetitions multifile intertestdelay deadlineforstonewalling maxtimeduration "
    "stonewallingstatusfile stonewallingwearoutiterations taskpernodeoffset reordertasksrandomseed "
    "randomoffsetseed settimestampsignature checkwrite keepfile keepfilewitherror quitonerror "
    "warningaserrors outlierthreshold summaryfile summaryformat summaryalways verbose showhints "
    "saverankperformancedetailscsv saveperopdatacsv refnum debug platform gpuid";

static const char *const FOR_ONE_OPERATION[] = {
    [OPERATION_WRITE] = "fsync fsyncperwrite useexistingtestfile preallocate nofill",
    [OPERATION_READ] = "reordertasks reordertasksrandom checkread"};

static void remove_word(struct ior_options *options, const char *key)
{
    size_t length = strlen(key);
    for (char *at = options->words; *at; at += 1 + strcspn(at + 1, " "))
        if (strncmp(at + 1, key, length) == 0 && strchr(" =:", at[1 + length])) {
            const char *next = at + 1 + strcspn(at + 1, " ");
            memmove(at, next, strlen(next) + 1);
            return;
        }
}

void ior_options_add(struct ior_options *options, const char *key, char mark, const char *value)
{
    struct phrase word = *value ? phrase_of("%s%c%s", key, mark, value) : phrase_of("%s", key);
    text_make_printable(word.text);
    for (char *at = word.text; (at = strpbrk(at, " \""));)
        *at = '_';
    remove_word(options, key);
    text_append(options->words, sizeof options->words, " %s", word.text);
}

void ior_options_add_file(struct ior_options *options, const char *key, const char *path)
{
    struct phrase name = {""};
    size_t mount = *path == '/' ? 1 + strcspn(path + 1, "/") : 0; /* /scratch2 keeps its number */
    for (size_t i = 0, used = 0; path[i] && used + 1 < sizeof name.text; i++)
        if (i < mount || !is_digit(path[i]))
            name.text[used++] = path[i];
    if (*name.text)
        ior_options_add(options, key, ':', name.text);
}

/* Brings the spellings of IOR's versions to one: -B, useO_DIRECT=1 and --posix.odirect. */
static void take_option(struct ior_options *options, const char *name, const char *value)
{
    const char *dot = strrchr(name, '.');
    struct phrase plain = folded(dot ? dot + 1 : name);
    const char *key = plain.text;
    key += strncmp(key, "lustre", 6) == 0 || strncmp(key, "beegfs", 6) == 0 ? 6 : 0;
    key = strcmp(key, "useodirect") == 0             ? "odirect"
          : strcmp(key, "reordertasksconstant") == 0 ? "reordertasks"
                                                     : key;
    if (!*key || word_in(key, WITHOUT_EFFECT) ||
        (strcmp(key, "chunksize") == 0 && strcasestr(name, "beegfs")))
        return;
    double number = NAN;
    bool is_number = quantity_parse(&number, QUANTITY_SIZE, value);
    bool is_packet_type = strcmp(key, "datapackettype") == 0;
    remove_word(options, key);
    if ((is_number && number == (strcmp(key, "setalignment") == 0)) ||
        (is_packet_type && *value == 't'))
        return; /* the default */
    if (strcmp(key, "hintsfilename") == 0) {
        ior_options_add(options, "hints", '=', "");
        ior_options_add_file(options, key, file_base_name(value));
    } else if (strcmp(key, "pool") == 0) {
        ior_options_add(options, key, ':', value);
    } else if (is_number) {
        ior_options_add(options, key, '=', number == 1 ? "" : phrase_of("%.15g", number).text);
    } else {
        ior_options_add(options, key, '=', phrase_of("%.*s", is_packet_type ? 1 : 64, value).text);
    }
}

static void take_assignment(struct ior_options *options, const char *text, const char *otherwise)
{
    size_t length = strcspn(text, "=");
    take_option(options, phrase_of("%.*s", (int)length, text).text,
                text[length] ? text + length + 1 : otherwise);
}

/* One word such as "-eC", "-J1m" or "-G=27". `next` is the word after it. */
static void take_letters(struct ior_options *options, const char *word, const char *next)
{
    for (const char *at = word + 1; is_letter(*at); at++) {
        bool has_value = strchr(LETTERS_WITH_VALUE, *at) || at[1] == '=';
        const char *value = !has_value ? "" : at[1] ? at + 1 + (at[1] == '=') : next;
        for (size_t i = 0; i < COUNT_OF(LETTERS); i++)
            if (LETTERS[i].letter == *at)
                take_option(options, LETTERS[i].name, value);
        while (*at == 'O' && *value)
            take_assignment(options, text_next_item(&value).text, "");
        if (has_value)
            return;
    }
}

static struct phrase next_argument(const char **text)
{
    *text += strspn(*text, " \t\"'");
    size_t length = strcspn(*text, " \t\"'");
    *text += length;
    return phrase_of("%.*s", (int)size_min(length, 255), *text - length);
}

void ior_options_take_command(struct ior_options *options, const char *command)
{
    struct phrase program = next_argument(&command);
    if (*program.text)
        ior_options_add(options, "program", ':', file_base_name(program.text));
    for (struct phrase word = next_argument(&command), next; *word.text; word = next) {
        next = next_argument(&command);
        const char *value = *next.text == '-' ? "" : next.text;
        if (strncmp(word.text, "--", 2) == 0)
            take_assignment(options, word.text + 2, value);
        else if (*word.text == '-')
            take_letters(options, word.text, value);
    }
}

void ior_options_take_setting(struct ior_options *options, const char *key, const char *value)
{
    if (strcmp(key, "orderinginterfile") == 0) {
        take_option(options, "reordertasks", text_has_word(value, "constant") ? "1" : "0");
        take_option(options, "reordertasksrandom", text_has_word(value, "random") ? "1" : "0");
    }
    bool counts = word_in(key, "useodirect dryrun");
    for (size_t i = 0; i < COUNT_OF(LETTERS); i++) /* those three are not printed as typed */
        counts |= strcmp(key, LETTERS[i].name) == 0 && !strchr("lMU", LETTERS[i].letter);
    if (counts && is_digit(*value))
        take_option(options, key, value);
}

void ior_options_take_hint(struct ior_options *options, const char *hint, const char *value,
                           bool was_passed)
{
    static const char TUNED[] =
        "romio_cb_write romio_cb_read romio_ds_write romio_ds_read cb_nodes "
        "cb_buffer_size cray_cb_write_lock_mode cray_cb_nodes_multiplier";
    bool is_listed = strstr(options->words, phrase_of(" %s=", hint).text) != NULL;
    if (was_passed ? *hint && !word_in(hint, "striping_factor striping_unit")
                   : word_in(hint, TUNED) && !is_listed)
        ior_options_add(options, hint, was_passed ? '=' : ':', value);
}

struct ior_options ior_options_for(const struct ior_options *options, size_t operation)
{
    struct ior_options out = {""};
    for (const char *at = options->words; *at;) {
        struct phrase word = phrase_of("%.*s", (int)strcspn(at + 1, " "), at + 1);
        at += 1 + strcspn(at + 1, " ");
        text_append(out.words, sizeof out.words, " %s%s", word.text,
                    word_in(word.text, FOR_ONE_OPERATION[!operation]) ? ":1" : "");
    }
    return out;
}
