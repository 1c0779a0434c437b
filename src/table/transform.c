#include "table/transform.h"

#include <math.h>
#include <string.h>

static const char RESCALING[] =
    "norm normed normalized normalised standardized standardised scaled "
    "rescaled z zscore minmax relative rel ratio percent pct perc sqrt "
    "boxcox";

/* Folded, so that "log_10" and "z-score" are found too. The longest match counts. */
static const char *const WORDS[] = {
    [TRANSFORM_LOG10] = "log10",
    [TRANSFORM_LOG2] = "log2",
    [TRANSFORM_LN] = "ln loge",
    [TRANSFORM_LOG1P] = "log1p",
    [TRANSFORM_SOME_LOG] = "log lg logarithm logarithmic",
    [TRANSFORM_RESCALED] = RESCALING,
};

enum { LONGEST_WORD = 13 };

/* Words also meet as in "perfLog10" and "log10bw". */
static bool is_between_words(const char *text, const char *at)
{
    if (at == text || !(is_letter(*at) || is_digit(*at)))
        return true;
    if (!is_letter(at[-1]))
        return !is_digit(at[-1]) || !is_digit(*at);
    return is_upper(*at) && !is_upper(at[-1]);
}

static struct phrase without(const char *heading, const char *word, const char *end)
{
    const char *after = end + strspn(end, " _-.");
    const char *close = *after == '(' ? strrchr(after, ')') : NULL;
    int before = (int)(word - heading);
    while (before > 0 && strchr(" _-.", heading[before - 1]))
        before--;
    if (close && before == 0)
        return phrase_of("%.*s%s", (int)(close - after - 1), after + 1, close + 1);
    if (before > 0 && heading[before - 1] == '(' && *after == ')')
        return phrase_of("%.*s%s", before - 1, heading, after + 1);
    return phrase_of("%.*s%s%s", before, heading, before > 0 && *after ? " " : "", after);
}

enum transform transform_read(struct phrase *rest, const char *heading)
{
    for (const char *at = heading; *at; at++) {
        if (!is_letter(*at) || !is_between_words(heading, at))
            continue;
        for (int length = (int)strnlen(at, LONGEST_WORD); length > 0; length--) {
            if (!is_between_words(heading, at + length))
                continue;
            struct phrase word = folded(phrase_of("%.*s", length, at).text);
            for (size_t t = TRANSFORM_LOG10; t < COUNT_OF(WORDS); t++)
                if (word_in(word.text, WORDS[t]) &&
                    (is_letter(at[length - 1]) || is_digit(at[length - 1]))) {
                    *rest = without(heading, at, at + length);
                    return (enum transform)t;
                }
        }
    }
    *rest = phrase_of("%s", heading);
    return NOT_TRANSFORMED;
}

double transform_undo(enum transform transform, double value)
{
    switch (transform) {
    case TRANSFORM_LOG10:
        return pow(10, value);
    case TRANSFORM_LOG2:
        return exp2(value);
    case TRANSFORM_LN:
        return exp(value);
    case TRANSFORM_LOG1P:
        return expm1(value);
    default:
        return value;
    }
}
