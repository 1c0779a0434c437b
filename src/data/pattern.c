#include "data/pattern.h"

#include <string.h>

#include "base/units.h"

enum { MAX_STANDARD_LEVELS = 4 };

static const double MAX_WHOLE = 1e9;
static const double MAX_NUMBER = 1e18;

static const struct {
    const char *name;
    enum feature_kind kind;
    struct {
        const char *name, *spellings; /* spellings are folded */
    } levels[MAX_STANDARD_LEVELS];
} STANDARD[STANDARD_FEATURES] = {
    {"nodes", KIND_WHOLE, {{0}}},
    {"procs", KIND_WHOLE, {{0}}},
    {"filestrategy",
     KIND_CATEGORY,
     {{"shared-file", "sharedfile shared singlesharedfile singleshared singlefile single ssf sf "
                      "n1 nto1 onefile"},
      {"file-per-process", "fileperprocess fileperproc fileperrank filepertask perprocess fpp nn "
                           "nton unique individual"}}},
    {"spatiality",
     KIND_CATEGORY,
     {{"contiguous", "contiguous contig cont sequential seq segmented consecutive"},
      {"strided", "strided stride 1dstrided strided1d interleaved noncontiguous noncontig"},
      {"random", "random rand rnd"}}},
    {"reqsize", KIND_SIZE, {{0}}},
    {"totaldata", KIND_SIZE, {{0}}},
    {"operation",
     KIND_CATEGORY,
     {{"write", "write writes writing w wr writeonly onlywrite onlywrites wronly owronly wo"},
      {"read", "read reads reading r rd readonly onlyread onlyreads rdonly ordonly ro"}}},
    {"api",
     KIND_CATEGORY,
     {{"posix", "posix"}, {"mpiio", "mpiio mpi"}, {"hdf5", "hdf5 phdf5 h5"}, {"stdio", "stdio"}}},
    {"collective",
     KIND_CATEGORY,
     {{"0", "no n false f off independent indep"}, {"1", "yes y true t on collective coll"}}},
};

struct pattern pattern_unknown(void)
{
    struct pattern pattern;
    for (size_t f = 0; f < MAX_FEATURES; f++)
        pattern.value[f] = NAN;
    return pattern;
}

int pattern_compare(const struct pattern *a, const struct pattern *b)
{
    for (size_t f = 0; f < MAX_FEATURES; f++) {
        double x = is_known(a->value[f]) ? a->value[f] : HUGE_VAL;
        double y = is_known(b->value[f]) ? b->value[f] : HUGE_VAL;
        if (x != y)
            return x < y ? -1 : 1;
    }
    return 0;
}

double pattern_distance(const struct schema *schema, const struct pattern *a,
                        const struct pattern *b)
{
    double squares = 0;
    for (size_t f = 0; f < schema->count; f++) {
        double x = a->value[f];
        double y = b->value[f];
        if (!islessgreater(x, y))
            continue;
        double gap = schema->features[f].kind != KIND_CATEGORY && x > 0 && y > 0 ? log2(x / y) : 1;
        squares += gap * gap;
    }
    return sqrt(squares);
}

scast_status pattern_check(const struct pattern *pattern, scast_error *err)
{
    const double *value = pattern->value;
    if (value[FEATURE_PROCS] < value[FEATURE_NODES])
        return FAIL(err, SCAST_EINVAL,
                    "%.0f procs cannot fill %.0f nodes: procs is the job's total",
                    value[FEATURE_PROCS], value[FEATURE_NODES]);
    return SCAST_OK;
}

struct pattern pattern_with(struct pattern pattern, size_t feature, double value)
{
    pattern.value[feature] = value;
    if (pattern.value[FEATURE_PROCS] < pattern.value[FEATURE_NODES])
        pattern.value[feature == FEATURE_NODES ? FEATURE_PROCS : FEATURE_NODES] = value;
    return pattern;
}

double pattern_file_size(const struct pattern *pattern)
{
    const double *value = pattern->value;
    if (!is_known(value[FEATURE_FILESTRATEGY]))
        return NAN;
    return value[FEATURE_TOTALDATA] /
           (value[FEATURE_FILESTRATEGY] == SHARED_FILE ? 1 : value[FEATURE_PROCS]);
}

double job_file_size(const struct pattern *pattern)
{
    const double *value = pattern->value;
    return value[FEATURE_TOTALDATA] /
           (value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS ? value[FEATURE_PROCS] : 1);
}

scast_status pattern_apply_ppn(struct pattern *pattern, double ppn, scast_error *err)
{
    double *nodes = &pattern->value[FEATURE_NODES];
    double *procs = &pattern->value[FEATURE_PROCS];
    if (is_known(*nodes) && !is_known(*procs)) {
        *procs = *nodes * ppn;
        return feature_check_number(procs, KIND_WHOLE, err);
    }
    if (is_known(*procs) && !is_known(*nodes))
        *nodes = ceil(*procs / ppn);
    else if (is_known(*procs) && *nodes != ceil(*procs / ppn))
        return FAIL(err, SCAST_EINVAL, "%.0f procs are not %.0f on each of %.0f nodes", *procs, ppn,
                    *nodes);
    return SCAST_OK;
}

void schema_init(struct schema *schema)
{
    memset(schema, 0, sizeof *schema);
    schema->count = STANDARD_FEATURES;
    for (size_t f = 0; f < STANDARD_FEATURES; f++) {
        struct feature_type *type = &schema->features[f];
        text_copy(type->name, NAME_SIZE, STANDARD[f].name);
        type->kind = STANDARD[f].kind;
        for (size_t l = 0; l < MAX_STANDARD_LEVELS && STANDARD[f].levels[l].name; l++)
            text_copy(type->levels[type->level_count++], NAME_SIZE, STANDARD[f].levels[l].name);
    }
}

static scast_status copy_name(char *name, const char *text, scast_error *err)
{
    if (!text_copy(name, NAME_SIZE, shown(text).text))
        return FAIL(err, SCAST_ELIMIT, "'%s' is longer than the limit of %d bytes",
                    shown(text).text, NAME_SIZE - 1);
    return SCAST_OK;
}

scast_status schema_add(struct schema *schema, const char *name, enum feature_kind kind,
                        scast_error *err)
{
    if (schema->count == MAX_FEATURES)
        return FAIL(err, SCAST_ELIMIT, "the limit is %d features of your own", MAX_SITE_FEATURES);
    struct feature_type *type = &schema->features[schema->count];
    *type = (struct feature_type){.kind = kind};
    TRY(copy_name(type->name, name, err));
    schema->count++;
    return SCAST_OK;
}

int schema_find(const struct schema *schema, const char *name)
{
    struct phrase wanted = folded(name);
    for (size_t f = 0; f < schema->count; f++)
        if (strcmp(folded(schema->features[f].name).text, wanted.text) == 0)
            return (int)f;
    return -1;
}

bool feature_is_open(size_t feature)
{
    return feature == FEATURE_API || feature >= STANDARD_FEATURES;
}

double standard_level(enum feature feature, const char *text)
{
    struct phrase spelling = folded(text);
    for (size_t l = 0; l < MAX_STANDARD_LEVELS && STANDARD[feature].levels[l].name; l++)
        if (word_in(spelling.text, STANDARD[feature].levels[l].spellings))
            return (double)l;
    return NAN;
}

static int find_level(const struct feature_type *type, size_t feature, const char *text)
{
    for (size_t l = 0; l < type->level_count; l++)
        if (text_same_but_for_case(type->levels[l], text))
            return (int)l;
    if (feature >= STANDARD_FEATURES)
        return -1;
    /* Folding drops signs and points, so "-1" and "1.0" must not get to the spellings. */
    double number;
    if (quantity_parse(&number, QUANTITY_NONE, text))
        return feature == FEATURE_COLLECTIVE && (number == 0 || number == 1) ? (int)number : -1;
    number = standard_level((enum feature)feature, text);
    return is_known(number) ? (int)number : -1;
}

struct phrase levels_shown(const struct feature_type *type)
{
    struct phrase list = {""};
    for (size_t l = 0; l < type->level_count; l++)
        text_list(list.text, sizeof list.text, type->levels[l]);
    return list;
}

scast_status level_parse(double *out, struct schema *schema, size_t feature, const char *text,
                         scast_error *err)
{
    struct feature_type *type = &schema->features[feature];
    struct phrase clean = shown(text);
    int level = find_level(type, feature, clean.text);
    if (level < 0 && !feature_is_open(feature))
        return FAIL(err, SCAST_EINPUT, "'%s' is none of %s", clean.text, levels_shown(type).text);
    if (level < 0) {
        if (type->level_count == MAX_LEVELS)
            return FAIL(err, SCAST_ELIMIT, "%s has more than the limit of %d different values",
                        type->name, MAX_LEVELS);
        TRY(copy_name(type->levels[type->level_count], text, err));
        level = (int)type->level_count++;
    }
    *out = level;
    return SCAST_OK;
}

scast_status feature_check_number(double *value, enum feature_kind kind, scast_error *err)
{
    double given = *value;
    if (kind == KIND_SIZE)
        *value = round(given);
    if (kind == KIND_WHOLE && !(given >= 1 && given <= MAX_WHOLE && given == floor(given)))
        return FAIL(err, SCAST_EINPUT, "%g is not a whole number from 1 to %.0f", given, MAX_WHOLE);
    if (kind == KIND_SIZE && !(*value >= 1 && *value <= MAX_NUMBER))
        return FAIL(err, SCAST_EINPUT, "%g is not a size from 1 to %g bytes", given, MAX_NUMBER);
    if (!(fabs(given) <= MAX_NUMBER))
        return FAIL(err, SCAST_EINPUT, "%g is beyond the limit of %g", given, MAX_NUMBER);
    return SCAST_OK;
}

static scast_status feature_parse(double *out, struct schema *schema, size_t feature,
                                  const char *text, scast_error *err)
{
    enum feature_kind kind = schema->features[feature].kind;
    if (kind == KIND_CATEGORY)
        return level_parse(out, schema, feature, text, err);
    if (!quantity_parse(out, kind == KIND_WHOLE ? QUANTITY_NONE : QUANTITY_SIZE, text))
        return FAIL(err, SCAST_EINPUT, "'%s' is not a %s", shown(text).text,
                    kind == KIND_SIZE ? "size, such as 65536, 32K or 1.5GiB" : "number");
    return feature_check_number(out, kind, err);
}

scast_status pattern_set(struct pattern *pattern, struct schema *schema, const char *name,
                         const char *text, scast_error *err)
{
    int feature = schema_find(schema, name);
    if (feature < 0) {
        char names[1024] = "";
        for (size_t f = 0; f < schema->count; f++)
            text_list(names, sizeof names, schema->features[f].name);
        return FAIL(err, SCAST_EINVAL, "the model has no feature '%s'; it has %s", shown(name).text,
                    names);
    }
    scast_error cause;
    if (feature_parse(&pattern->value[feature], schema, (size_t)feature, text, &cause) != SCAST_OK)
        return FAIL(err, SCAST_EINVAL, "%s: %s", schema->features[feature].name, cause.text);
    return SCAST_OK;
}

struct phrase feature_shown(const struct schema *schema, size_t feature, double value)
{
    const struct feature_type *type = &schema->features[feature];
    if (!is_known(value))
        return phrase_of("unknown");
    if (type->kind == KIND_CATEGORY)
        return phrase_of("%s", type->levels[(size_t)value]);
    return type->kind == KIND_SIZE ? size_shown(value) : phrase_of("%.12g", value);
}

static struct phrase feature_in_words(const struct schema *schema, size_t feature, double value)
{
    struct phrase text = feature_shown(schema, feature, value);
    switch (feature) {
    case FEATURE_NODES:
        return phrase_of("%s node%s", text.text, plural((size_t)value));
    case FEATURE_PROCS:
        return phrase_of("%s proc%s", text.text, plural((size_t)value));
    case FEATURE_REQSIZE:
        return phrase_of("%s requests", text.text);
    case FEATURE_TOTALDATA:
        return phrase_of("%s in all", text.text);
    case FEATURE_COLLECTIVE:
        return phrase_of("%s", value == 0 ? "independent" : "collective");
    default:
        return feature < STANDARD_FEATURES
                   ? text
                   : phrase_of("%s %s", schema->features[feature].name, text.text);
    }
}

struct phrase pattern_shown(const struct schema *schema, const struct pattern *pattern)
{
    struct phrase out = {""};
    for (size_t f = 0; f < schema->count; f++)
        if (is_known(pattern->value[f]))
            text_list(out.text, sizeof out.text,
                      feature_in_words(schema, f, pattern->value[f]).text);
    return out.text[0] ? out : phrase_of("any job");
}

void schema_codec(struct codec *codec, struct schema *schema)
{
    if (codec_reading(codec))
        schema_init(schema);
    size_t site_features = schema->count - STANDARD_FEATURES;
    codec_size(codec, &site_features, MAX_SITE_FEATURES);
    schema->count = STANDARD_FEATURES + site_features;
    for (size_t f = 0; f < schema->count; f++) {
        struct feature_type *type = &schema->features[f];
        if (!feature_is_open(f))
            continue;
        if (f >= STANDARD_FEATURES) {
            bool category = type->kind == KIND_CATEGORY;
            codec_text(codec, type->name, NAME_SIZE);
            codec_bool(codec, &category);
            type->kind = category ? KIND_CATEGORY : KIND_NUMBER;
        }
        codec_size(codec, &type->level_count, MAX_LEVELS);
        for (size_t l = 0; l < type->level_count; l++)
            codec_text(codec, type->levels[l], NAME_SIZE);
    }
}

void pattern_codec(struct codec *codec, const struct schema *schema, struct pattern *pattern)
{
    if (codec_reading(codec))
        *pattern = pattern_unknown();
    for (size_t f = 0; f < schema->count; f++) {
        const struct feature_type *type = &schema->features[f];
        double *value = &pattern->value[f];
        codec_double_or_nan(codec, value);
        if (is_known(*value) && type->kind == KIND_CATEGORY)
            codec_require(codec, *value >= 0 && *value < (double)type->level_count);
        else if (is_known(*value))
            codec_require(codec, feature_check_number(value, type->kind, NULL) == SCAST_OK);
    }
}
