#include "table/wide_heading.h"

#include <string.h>

static const char BREAKS[] = " \n_,;:=()[]|\"#";
static const char BANDWIDTHS[] = "bandwidth bandwidths bw throughput";
static const char TIMES[] = "time times runtime elapsed duration seconds";
static const char REPEATS[] = "run rep repeat repetition iter iteration trial try sample";

/* The next word, which `*text` then moves past; "" at the end. */
static struct phrase next_word(const char **text)
{
    const char *start = *text + strspn(*text, BREAKS);
    *text = start + strcspn(start, BREAKS);
    return phrase_of("%.*s", (int)size_min((size_t)(*text - start), NAME_SIZE - 1), start);
}

static bool is_rate_unit(const char *word)
{
    return unit_factor(QUANTITY_BANDWIDTH, word) > 0 && unit_factor(QUANTITY_SIZE, word) == 0;
}

struct phrase result_named_in(const char *title)
{
    struct phrase rest;
    if (transform_read(&rest, title) ||
        text_has_word(title, "std stdev stddev deviation variance speedup"))
        return (struct phrase){""};
    bool is_rate = text_has_word(title, BANDWIDTHS);
    bool is_time = text_has_word(title, TIMES);
    bool follows_number = false; /* as in "on 100 Gb/s links" */
    for (struct phrase word; *(word = next_word(&title)).text;
         follows_number = is_digit(*word.text)) {
        if (follows_number)
            continue;
        if (is_rate_unit(word.text) ||
            (is_rate && *title == ')' && unit_factor(QUANTITY_BANDWIDTH, word.text) > 0))
            return phrase_of("bandwidth (%s)", word.text);
        if (is_time && !is_rate && unit_factor(QUANTITY_TIME, word.text) > 0)
            return phrase_of("runtime (%s)", word.text);
    }
    return phrase_of("%s", is_rate && !is_time ? "bandwidth" : "");
}

/* The length of the value at `at`, which is a whole number or a size. */
static int value_length(const char *at)
{
    int digits = (*at == '-') + (int)strspn(at + (*at == '-'), "0123456789");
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
            !word_in(plain.text, "write writes read reads mean avg") && !is_rate_unit(word.text) &&
            !(*text == ')' && unit_factor(QUANTITY_TIME, word.text) > 0))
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
    struct heading named = heading_read(name.text, schema);
    *out = (struct wide_heading){.role = named.role,
                                 .is_repeat = word_in(name.text, REPEATS),
                                 .operation = heading_operation(others.text)};
    text_append(out->value, sizeof out->value, "%.*s", length, at);
    if (out->role == ROLE_TARGETS && !is_all && is_letter(at[length - 1]))
        out->role = ROLE_STRIPE_SIZE; /* "4M stripes" */
    if (strpbrk(others.text, "0123456789") || named.transform)
        return false;
    if (out->role == NO_ROLE)
        return out->is_repeat || strlen(name.text) <= 1;
    return out->role < MAX_FEATURES ? schema->features[out->role].kind != KIND_CATEGORY
                                    : out->role < ROLE_FILESYSTEM || out->role == ROLE_TARGETS ||
                                          out->role == ROLE_IO_NODES;
}
