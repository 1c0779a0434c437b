#include "table/wide_heading.h"

#include <string.h>

static const char BREAKS[] = " \t\n_,;:=()[]|\"#*";
static const char BANDWIDTHS[] = "bandwidth bandwidths bw throughput";
static const char TIMES[] = "time times runtime elapsed duration seconds";
static const char OTHERS[] = "std stdev stddev deviation variance speedup iops ops latency";
static const char REPEATS[] = "run rep repeat repetition iter iteration trial try sample";

/* A longer line is a sentence, which may well speak of the bandwidth above a table of times. */
enum { MAX_WORDS_OF_TITLE = 6 };

/* The next word, which `*text` then moves past; "" at the end. */
static struct phrase next_word(const char **text)
{
    const char *start = *text + strspn(*text, BREAKS);
    *text = start + strcspn(start, BREAKS);
    return phrase_of("%.*s", (int)size_min((size_t)(*text - start), NAME_SIZE - 1), start);
}

/* "ms" is a time here, though it could be spelled from a size and seconds. */
static size_t role_of_unit(const char *word)
{
    if (unit_factor(QUANTITY_TIME, word) > 0)
        return ROLE_RUNTIME;
    return unit_factor(QUANTITY_BANDWIDTH, word) > 0 && unit_factor(QUANTITY_SIZE, word) == 0
               ? ROLE_BANDWIDTH
               : NO_ROLE;
}

struct result_claim claims_joined(struct result_claim a, struct result_claim b)
{
    struct result_claim joined = *a.unit || (!*b.unit && a.role != NO_ROLE) ? a : b;
    bool are_as_sure = a.role != NO_ROLE && b.role != NO_ROLE && !*a.unit == !*b.unit;
    joined.is_doubtful = a.is_doubtful || b.is_doubtful ||
                         (are_as_sure && (a.role != b.role || strcmp(a.unit, b.unit) != 0));
    return joined;
}

/* A unit counts only where it cannot be about something else, as in "min of 3 runs" or "100 Gb/s
 * links": in brackets, after "in", or at the end, and a rate also beside the word for it. */
struct result_claim claim_in(const char *text)
{
    struct phrase rest;
    bool is_rate = text_has_word(text, BANDWIDTHS);
    bool is_time = text_has_word(text, TIMES);
    struct result_claim claim = {.role = is_rate   ? ROLE_BANDWIDTH
                                         : is_time ? ROLE_RUNTIME
                                                   : NO_ROLE};
    struct phrase before = {""};
    const char *at = text;
    size_t words = 0;
    for (struct phrase word; *(word = next_word(&at)).text; before = word, words++) {
        struct result_claim unit = {.role = role_of_unit(word.text)};
        bool is_bracketed = (*at == ')' || *at == ']') && at - strlen(word.text) > text &&
                            strchr("([", *(at - strlen(word.text) - 1));
        bool follows_in = strcmp(before.text, "in") == 0;
        bool follows_rate = word_in(folded(before.text).text, BANDWIDTHS);
        if ((is_bracketed ? follows_rate : follows_in && is_rate) &&
            unit_factor(QUANTITY_SIZE, word.text) > 0)
            unit.role = ROLE_BANDWIDTH; /* "Bandwidth (MB)", "bandwidth in GiB per second" */
        claim.is_doubtful |= strcmp(word.text, "per") == 0 && /* "bandwidth per node" */
                             (follows_rate || role_of_unit(before.text) == ROLE_BANDWIDTH);
        bool is_last = !at[strspn(at, BREAKS)] && (unit.role == ROLE_BANDWIDTH || is_time);
        bool is_placed = follows_in || is_last || (is_rate && unit.role == ROLE_BANDWIDTH);
        if (unit.role != NO_ROLE && (is_bracketed || (is_placed && !is_digit(*before.text))) &&
            text_copy(unit.unit, sizeof unit.unit, word.text))
            claim = claims_joined(claim, unit);
        else if (unit.role == ROLE_BANDWIDTH && is_rate)
            claim.is_doubtful = true; /* it must not pass for MiB/s */
    }
    claim.is_doubtful |= transform_read(&rest, text) || text_has_word(text, OTHERS) ||
                         (is_rate && claim.role == ROLE_RUNTIME) ||
                         (is_rate && is_time && !*claim.unit);
    if (!*claim.unit && words > MAX_WORDS_OF_TITLE)
        claim.role = NO_ROLE;
    return claim;
}

/* The length of the value at `at`, which is a number or a size. */
static int value_length(const char *at)
{
    int digits = (*at == '-') + (int)strspn(at + (*at == '-'), "0123456789.");
    int start = digits + (at[digits] == ' ');
    int end = start;
    while (is_letter(at[end]))
        end++;
    bool is_size = at[end] != '/' &&
                   unit_factor(QUANTITY_SIZE, phrase_of("%.*s", end - start, at + start).text) > 0;
    return is_size ? end : digits;
}

/* The words that may name the setting, without those about the results. */
static struct phrase name_in(const char *text)
{
    struct phrase name = {""};
    for (struct phrase word; *(word = next_word(&text)).text;) {
        struct phrase plain = folded(word.text);
        if (!word_in(plain.text, BANDWIDTHS) && !word_in(plain.text, TIMES) &&
            !word_in(plain.text, "write writes read reads mean avg") &&
            (role_of_unit(word.text) == NO_ROLE || (strlen(word.text) == 1 && *text != ')')))
            text_append(name.text, sizeof name.text, "%s", plain.text);
    }
    return name;
}

bool wide_heading_read(struct wide_heading *out, const char *text, const struct schema *schema)
{
    const char *at = text + strcspn(text, "0123456789");
    bool is_all = !*at && text_has_word(text, "all");
    at = is_all ? strcasestr(text, "all") : at;
    if (!*at || strlen(text) >= NAME_SIZE)
        return false;
    at -= at > text && at[-1] == '-' && (at - 1 == text || strchr(BREAKS, at[-2]));
    int length = is_all ? (int)strlen("all") : value_length(at);
    struct phrase others = phrase_of("%.*s %s", (int)(at - text), text, at + length);
    struct phrase name = name_in(others.text);
    *out = (struct wide_heading){.setting = heading_read(name.text, schema),
                                 .is_repeat = word_in(name.text, REPEATS),
                                 .operation = heading_operation(others.text),
                                 .claim = claim_in(others.text)};
    text_append(out->value, sizeof out->value, "%.*s", length, at);
    if (out->setting.role == ROLE_TARGETS && !is_all && is_letter(at[length - 1]))
        out->setting.role = ROLE_STRIPE_SIZE; /* "4M stripes" */
    if (strpbrk(others.text, "0123456789") || out->setting.transform)
        return false;
    size_t role = out->setting.role;
    if (role == NO_ROLE)
        return out->is_repeat || strlen(name.text) <= 1;
    return role < MAX_FEATURES
               ? schema->features[role].kind != KIND_CATEGORY
               : role < ROLE_FILESYSTEM || role == ROLE_TARGETS || role == ROLE_IO_NODES;
}
