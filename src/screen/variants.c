/* Runs of one pattern that were made with different options are no repeats of each other. They
 * become patterns of their own, which differ in a feature that names those options. */
#include "screen/variants.h"

#include <stdlib.h>
#include <string.h>

/* By how much the slowest run under one name must beat the fastest under another. */
static const double APART_WITH_REPEATS = 1.1, APART_WITHOUT = 1.5;

enum { MAX_KEYS = 128, MAX_NAMES = 8, KEY_SIZE = 48, NOT_SHOWN = 1 };

/* A run, with its word for the key in question. */
struct item {
    uint64_t group; /* its pattern, and for a name also its variant so far */
    struct striping striping;
    uint64_t word; /* a hash; 0 without one */
    double mib_s;
    uint32_t run;
};

struct splitter {
    struct screening *s;
    struct keyset keys, labels;
    struct keyset
        used;        /* of a new pattern's number and a hash of options that one of its runs has */
    uint32_t *label; /* of each run */
    struct item *items;
};

/* "fsync", "blocksize=" or "file:", padded so that keys compare as bytes. */
static void key_of(char key[KEY_SIZE], const char *word)
{
    size_t length = strcspn(word, " =:");
    length += word[length] == '=' || word[length] == ':';
    memset(key, 0, KEY_SIZE);
    memcpy(key, word, size_min(length, KEY_SIZE - 1));
}

static const char *next_word(const char *word)
{
    word += strcspn(word, " ");
    return word + strspn(word, " ");
}

/* "" if the options have none with that key. */
static struct phrase word_with(const char *options, const char *wanted)
{
    for (const char *word = options; *word; word = next_word(word)) {
        char key[KEY_SIZE];
        key_of(key, word);
        if (strcmp(key, wanted) == 0)
            return phrase_of("%.*s", (int)strcspn(word, " "), word);
    }
    return (struct phrase){""};
}

static int compare_items(const void *left, const void *right)
{
    const struct item *a = left;
    const struct item *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    int order = striping_compare(&a->striping, &b->striping);
    if (order != 0 || a->word != b->word)
        return order ? order : a->word < b->word ? -1 : 1;
    return (a->mib_s > b->mib_s) - (a->mib_s < b->mib_s);
}

static bool share_layout(const struct item *a, const struct item *b)
{
    return striping_compare(&a->striping, &b->striping) == 0;
}

/* A value that changes only with the layout, such as an alignment to the stripe size, belongs to
 * the sweep. An option that only some runs have does not. */
static bool option_divides(const struct item *begin, const struct item *end)
{
    for (const struct item *at = begin + 1; at < end; at++)
        if (at->word != at[-1].word && (!at->word || !at[-1].word || share_layout(at, at - 1)))
            return true;
    return false;
}

/* Repeats often have names of their own too. So it takes a few names that come again at other
 * layouts, and runs that are clearly faster under one of them at half of the layouts or more. */
static bool name_divides(const struct item *begin, const struct item *end)
{
    uint64_t names[MAX_NAMES];
    size_t name_count = 0;
    size_t uses = 0;
    size_t shared_layouts = 0;
    size_t apart_layouts = 0;
    for (const struct item *cell = begin, *at = begin; cell < end; cell = at) {
        double lowest_top = HUGE_VAL;
        double highest_bottom = 0;
        bool has_repeats = true;
        for (const struct item *first = at; at < end && share_layout(at, cell); first = at) {
            while (at < end && share_layout(at, cell) && at->word == first->word)
                at++;
            size_t n = 0;
            while (n < name_count && names[n] != first->word)
                n++;
            if (n == MAX_NAMES)
                return false;
            names[n] = first->word;
            name_count += n == name_count;
            uses++;
            lowest_top = smaller(lowest_top, at[-1].mib_s);
            highest_bottom = larger(highest_bottom, first->mib_s);
            has_repeats &= at[-1].mib_s > first->mib_s; /* and not only copies */
        }
        shared_layouts += cell->word != at[-1].word;
        apart_layouts +=
            highest_bottom > lowest_top * (has_repeats ? APART_WITH_REPEATS : APART_WITHOUT);
    }
    bool come_again = 2 * uses >= 3 * name_count || share_layout(begin, end - 1);
    return come_again && apart_layouts > 0 && 2 * apart_layouts >= shared_layouts;
}

/* A label that is too long ends in a hash, so that it stays different from the others. */
static scast_status add_to_label(struct splitter *p, uint32_t run, const char *key,
                                 scast_error *err)
{
    struct phrase word = word_with(p->s->options[p->s->records[run].options], key);
    if (!*word.text)
        return SCAST_OK;
    const char *before = (const char *)p->labels.keys + (size_t)p->label[run] * NAME_SIZE;
    struct phrase whole = phrase_of("%s%s%s", before, *before ? "+" : "", word.text);
    char label[NAME_SIZE] = "";
    if (!text_copy(label, NAME_SIZE, whole.text)) {
        text_append(label, NAME_SIZE - 7, "%s", whole.text);
        text_append(label, NAME_SIZE, "~%06x",
                    (unsigned)hash_bytes(whole.text, strlen(whole.text)) & 0xFFFFFFU);
    }
    return keyset_add(&p->labels, label, &p->label[run]) ? SCAST_OK : FAIL_MEMORY(err);
}

/* An option that divides one pattern is named for all runs that have it, so that a model can learn
 * what it does. One that is part of the access itself is named only where it divides. */
static scast_status split_by(struct splitter *p, const char *key, uint64_t *words, scast_error *err)
{
    const struct screening *s = p->s;
    bool is_name = strchr(key, ':') != NULL;
    bool is_local = is_name || strcmp(key, "blocksize=") == 0;
    for (size_t o = 0; o < s->option_hashes.count; o++) {
        struct phrase word = word_with(s->options[o], key);
        words[o] = *word.text                          ? hash_bytes(word.text, strlen(word.text))
                   : word_in("unknown", s->options[o]) ? NOT_SHOWN
                                                       : 0;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < s->runs->run_count; i++) {
        const struct run *run = &s->runs->runs[i];
        if (words[s->records[i].options] == NOT_SHOWN)
            continue;
        p->items[count++] =
            (struct item){(uint64_t)run->pattern << 32 | (is_name ? p->label[i] : 0), run->striping,
                          words[s->records[i].options], run->mib_s, i};
    }
    qsort(p->items, count, sizeof *p->items, compare_items);
    const struct item *last = p->items + count;
    for (const struct item *begin = p->items, *end = begin; begin < last; begin = end) {
        while (end < last && end->group == begin->group)
            end++;
        if (!(is_name ? name_divides : option_divides)(begin, end))
            continue;
        end = is_local ? end : last;
        for (const struct item *at = is_local ? begin : p->items; at < end; at++)
            TRY(add_to_label(p, at->run, key, err));
    }
    return SCAST_OK;
}

static scast_status list_keys(struct splitter *p, scast_error *err)
{
    for (size_t o = 0; o < p->s->option_hashes.count; o++)
        for (const char *word = p->s->options[o]; *word; word = next_word(word)) {
            char key[KEY_SIZE];
            uint32_t number;
            key_of(key, word);
            TRY_MEMORY(keyset_add(&p->keys, key, &number), err);
            if (p->keys.count > MAX_KEYS)
                return FAIL(err, SCAST_ELIMIT, "more than the limit of %d options", MAX_KEYS);
        }
    return SCAST_OK;
}

static const char *variant_of(const struct splitter *p, size_t run)
{
    const char *label = (const char *)p->labels.keys + (size_t)p->label[run] * NAME_SIZE;
    bool is_unknown = word_in("unknown", p->s->options[p->s->records[run].options]);
    return *label ? label : is_unknown ? "unknown" : "plain";
}

/* Without the names, which may be those of one run alone. */
static uint64_t hash_options(const char *options)
{
    uint64_t hash = 0;
    for (const char *word = options; *word; word = next_word(word))
        if (word[strcspn(word, " =:")] != ':')
            hash += hash_bytes(word, strcspn(word, " "));
    return hash;
}

/* A count has failed for the variants that have the run's options, or for all if it shows none. */
static scast_status assign_failures(struct splitter *p, scast_error *err)
{
    struct measurements *runs = p->s->runs;
    const struct schema *schema = &runs->platform.schema;
    size_t feature = schema->count - 1;
    const struct failure_record *failures = p->s->failures.keys;
    for (size_t i = 0; i < p->s->failures.count; i++)
        for (size_t level = 0; level < schema->features[feature].level_count; level++) {
            struct pattern pattern = failures[i].run.pattern;
            const char *options = p->s->options[failures[i].options];
            uint32_t number;
            pattern.value[feature] = (double)level;
            if (keyset_find(&runs->patterns, &pattern, &number) &&
                (word_in("unknown", options) ||
                 keyset_find(&p->used, (uint64_t[]){number, hash_options(options)}, &number)))
                TRY(measurements_add_failure(runs, &pattern, (uint32_t)failures[i].run.count, err));
        }
    return SCAST_OK;
}

static scast_status renumber_patterns(struct splitter *p, const struct measurements *before,
                                      scast_error *err)
{
    struct measurements *runs = p->s->runs;
    struct schema *schema = &runs->platform.schema;
    size_t feature = schema->count - 1;
    for (size_t i = 0; i < runs->run_count; i++) {
        struct pattern pattern = *measurements_pattern(before, runs->runs[i].pattern);
        TRY(level_parse(&pattern.value[feature], schema, feature, variant_of(p, i), err));
        TRY_MEMORY(keyset_add(&runs->patterns, &pattern, &runs->runs[i].pattern), err);
        uint64_t use[] = {runs->runs[i].pattern,
                          hash_options(p->s->options[p->s->records[i].options])};
        uint32_t number;
        TRY_MEMORY(keyset_add(&p->used, use, &number), err);
    }
    return assign_failures(p, err);
}

static scast_status keep_wanted(struct splitter *p, scast_error *err)
{
    struct screening *s = p->s;
    for (size_t w = 0; w < s->wanted_count; w++) {
        char known[1024] = "";
        bool is_found = false;
        for (size_t i = 0; i < s->runs->run_count && !is_found; i++)
            is_found = strcmp(variant_of(p, i), s->wanted_variants[w]) == 0;
        for (size_t i = 0; i < s->runs->run_count && !is_found; i++)
            if (!word_in(variant_of(p, i), known))
                text_append(known, sizeof known, " %s", variant_of(p, i));
        if (!is_found)
            return FAIL(err, SCAST_EINPUT, "--only names the variant '%s', but the runs have:%s",
                        shown(s->wanted_variants[w]).text, known);
    }
    size_t kept = 0;
    for (size_t i = 0; i < s->runs->run_count; i++) {
        bool is_wanted = s->wanted_count == 0;
        for (size_t w = 0; w < s->wanted_count; w++)
            is_wanted |= strcmp(variant_of(p, i), s->wanted_variants[w]) == 0;
        s->runs->runs[kept] = s->runs->runs[i];
        s->records[kept] = s->records[i];
        p->label[kept] = p->label[i];
        kept += is_wanted;
    }
    s->runs->run_count = kept;
    return SCAST_OK;
}

static scast_status add_feature(struct splitter *p, struct arena *arena, scast_error *err)
{
    struct measurements *runs = p->s->runs;
    struct schema *schema = &runs->platform.schema;
    const char *name =
        schema_find(schema, VARIANT_FEATURE) < 0 ? VARIANT_FEATURE : "variant_of_options";
    TRY(schema_add(schema, name, KIND_CATEGORY, err));
    struct measurements *before = arena_copy(arena, runs, 1, sizeof *runs);
    TRY_MEMORY(before, err);
    runs->patterns = (struct keyset){.key_size = before->patterns.key_size};
    runs->failures = (struct keyset){.key_size = before->failures.key_size};
    scast_status status = renumber_patterns(p, before, err);
    keyset_free(&before->patterns);
    keyset_free(&before->failures);
    TRY(status);
    if (p->s->wanted_count == 0)
        note(p->s->notes, NOTE_NOTICE,
             "runs with different options are kept apart by the feature '%s': %s. Choose one with "
             "--only variant=NAME, or pool them with --ignore options",
             name, levels_shown(&schema->features[schema->count - 1]).text);
    return SCAST_OK;
}

static scast_status split(struct splitter *p, struct arena *arena, scast_error *err)
{
    uint64_t *words = ARENA_NEW(arena, uint64_t, p->s->option_hashes.count);
    p->label = ARENA_NEW(arena, uint32_t, p->s->runs->run_count);
    p->items = ARENA_NEW(arena, struct item, p->s->runs->run_count);
    TRY_MEMORY(!arena->failed && keyset_add(&p->labels, (char[NAME_SIZE]){""}, p->label), err);
    TRY(list_keys(p, err));
    for (int of_names = 0; of_names < 2; of_names++)
        for (size_t k = 0; k < p->keys.count; k++) {
            const char *key = (const char *)p->keys.keys + k * KEY_SIZE;
            if ((strchr(key, ':') != NULL) == of_names && strcmp(key, "unknown") != 0)
                TRY(split_by(p, key, words, err));
        }
    TRY(keep_wanted(p, err));
    return p->labels.count > 1 ? add_feature(p, arena, err) : SCAST_OK;
}

scast_status split_variants(struct screening *s, struct arena *arena, scast_error *err)
{
    if (s->option_hashes.count < 2 && s->wanted_count == 0)
        return SCAST_OK;
    struct splitter p = {.s = s,
                         .keys.key_size = KEY_SIZE,
                         .labels.key_size = NAME_SIZE,
                         .used.key_size = 2 * sizeof(uint64_t)};
    scast_status status = split(&p, arena, err);
    keyset_free(&p.keys);
    keyset_free(&p.labels);
    keyset_free(&p.used);
    if (status == SCAST_ELIMIT)
        error_prefix(err, "runs with different options cannot be kept apart; give fewer of them, "
                          "or pool them with --ignore options: ");
    return status;
}
