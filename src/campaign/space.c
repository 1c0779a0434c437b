#include "campaign/space.h"

#include <string.h>

#include "base/ini.h"
#include "base/units.h"

/* The keys of a space file are the standard features, and then these. */
enum { PPN = STANDARD_FEATURES, COUNTS, STRIPE_SIZE, KEYS };
enum { MAX_VALUES = 2048, MAX_SECTIONS = 64, DEFAULT_COUNTS = 8, TEXT_SIZE = 1024 };

/* Table I of Bandet et al., with their file system's stripe size. */
static const char PAPER[] = "nodes = 1, 4, 8, 16\n"
                            "ppn = 1, 8, 16\n"
                            "reqsize = 32K, 8M, 16M\n"
                            "totaldata = 256M, 1G, 4G, 16G, 64G\n"
                            "counts = 1-8\n"
                            "stripe_size = 512K\n"
                            "[shared]\n"
                            "spatiality = contiguous, strided\n"
                            "[each its own]\n"
                            "filestrategy = file-per-process\n";

/* 1, `most`, and a power of two about halfway by ratio. */
static struct phrase three_steps_up_to(size_t most)
{
    size_t middle = (size_t)1 << (unsigned)lround(log2((double)most) / 2);
    return most > 2 ? phrase_of("1, %zu, %zu", middle, most)
                    : phrase_of("%s", most > 1 ? "1, 2" : "1");
}

const char *space_text(struct arena *arena, const char *name, const struct resources *resources)
{
    char *text = name ? NULL : ARENA_NEW(arena, char, TEXT_SIZE);
    if (!text)
        return name && strcmp(name, "paper") == 0 ? PAPER : NULL;
    size_t nodes = size_max(resources->nodes, 1);
    size_t middle_gib = (size_t)ceil(sqrt((double)nodes * 4));
    text_append(text, TEXT_SIZE,
                "nodes = %s\nppn = %s\nreqsize = 32K, 1M, 16M\ntotaldata = 256M, %zuG, %zuG\n"
                "operation = %s\n"
                "[shared]\nspatiality = contiguous, strided, random\n"
                "[collective]\nspatiality = contiguous, strided\napi = mpiio\ncollective = 1\n"
                "[each its own]\nfilestrategy = file-per-process\n",
                three_steps_up_to(nodes).text, three_steps_up_to(size_max(resources->ppn, 1)).text,
                middle_gib, 16 * nodes, nodes > 1 ? "write, read" : "write");
    /* These two have one data size each, so that they take few runs from the others. */
    if (nodes > 1)
        text_append(text, TEXT_SIZE,
                    "[random reads]\nfilestrategy = shared-file, file-per-process\n"
                    "spatiality = random\noperation = read\nreqsize = 4K, 1M\ntotaldata = %zuG\n",
                    middle_gib);
    if (resources->has_hdf5)
        text_append(text, TEXT_SIZE,
                    "[hdf5]\napi = hdf5\ncollective = 1\nreqsize = 1M, 16M\ntotaldata = %zuG\n",
                    middle_gib);
    return text;
}

struct space_section {
    struct phrase name;
    struct space_values {
        size_t count;
        double *list;
    } of[KEYS];
};

/* Section 0 holds the keys above any section, which every section inherits. */
struct space_reader {
    struct arena *arena;
    struct schema schema;
    const struct resources *resources;
    size_t count;
    struct space_section sections[MAX_SECTIONS + 1];
    struct measurements cells; /* one placeholder run for each, from which curves are built */
    bool is_default;
    size_t tried, left_out;
    size_t capped;        /* cells that have too many objects */
    const char *obstacle; /* why the last pattern was left out */
};

static scast_status add_value(struct space_values *values, double value, scast_error *err)
{
    for (size_t i = 0; i < values->count; i++)
        if (values->list[i] == value)
            return SCAST_OK;
    if (values->count == MAX_VALUES)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d values", MAX_VALUES);
    values->list[values->count++] = value;
    return SCAST_OK;
}

static scast_status take_item(struct space_values *values, struct space_reader *r, size_t key,
                              char *item, scast_error *err)
{
    if (key < STANDARD_FEATURES) {
        struct pattern pattern = pattern_unknown();
        TRY(pattern_set(&pattern, &r->schema, r->schema.features[key].name, item, err));
        return add_value(values, pattern.value[key], err);
    }
    uint64_t size;
    if (key == STRIPE_SIZE) {
        TRY(size_parse(&size, item, err));
        return add_value(values, (double)size, err);
    }
    char *dash = *item ? strchr(item + 1, '-') : NULL;
    if (dash)
        *dash = '\0';
    double first;
    double last;
    if (!whole_parse(&first, item, key == PPN, MAX_COUNT) ||
        !whole_parse(&last, dash ? dash + 1 : item, first, MAX_COUNT))
        return FAIL(err, SCAST_EINPUT, "'%s' is no whole number, or range such as 1-8",
                    shown(item).text);
    for (size_t value = (size_t)first; value <= (size_t)last; value++)
        TRY(add_value(values, (double)value, err));
    return SCAST_OK;
}

static scast_status take_entry(void *context, const char *section, const char *name,
                               const char *text, scast_error *err)
{
    struct space_reader *r = context;
    size_t at = 0;
    while (*section && at <= r->count && strcmp(r->sections[at].name.text, section) != 0)
        at++;
    if (at > MAX_SECTIONS)
        return FAIL(err, SCAST_ELIMIT, "the limit is %d sections", MAX_SECTIONS);
    r->count = size_max(r->count, at);
    r->sections[at].name = phrase_of("%s", section);
    int key = word_in(name, "ppn")                                ? PPN
              : word_in(name, "counts count ost_number io_nodes") ? COUNTS
              : word_in(name, "stripe_size")                      ? STRIPE_SIZE
                                                                  : schema_find(&r->schema, name);
    if (key < 0)
        return FAIL(
            err, SCAST_EINPUT,
            "unknown key; the keys are nodes, ppn, procs, filestrategy, spatiality, reqsize, "
            "totaldata, operation, api, collective, counts and stripe_size");
    struct space_values *values = &r->sections[at].of[key];
    if (!values->list && !(values->list = ARENA_NEW(r->arena, double, MAX_VALUES)))
        return FAIL_MEMORY(err);
    do {
        text += strspn(text, " \t");
        struct phrase item = text_next_item(&text);
        TRY(take_item(values, r, (size_t)key, item.text, err));
    } while (*text);
    return SCAST_OK;
}

const char *pattern_obstacle(struct pattern *pattern, const struct schema *schema,
                             const struct resources *resources)
{
    double *value = pattern->value;
    for (size_t f = 0; f < STANDARD_FEATURES; f++) {
        if (!is_known(value[f]) && schema->features[f].kind != KIND_CATEGORY)
            return "it needs nodes, ppn or procs, reqsize and totaldata";
        value[f] = is_known(value[f]) ? value[f] : 0;
    }
    struct phrase api = feature_shown(schema, FEATURE_API, value[FEATURE_API]);
    if (!word_in(api.text, "posix mpiio hdf5"))
        return "the probe has only the APIs posix, mpiio and hdf5";
    if (strcmp(api.text, "posix") == 0 && value[FEATURE_COLLECTIVE] > 0)
        return "POSIX has no collective calls";
    if (fmod(value[FEATURE_PROCS], value[FEATURE_NODES]) != 0)
        return "the processes do not divide among the nodes";
    if (value[FEATURE_TOTALDATA] < value[FEATURE_PROCS] * value[FEATURE_REQSIZE])
        return "there is less data for a process than one request";
    if (value[FEATURE_REQSIZE] > 1024 * MIB)
        return "a request is past the probe's limit of 1 GiB";
    if (resources->nodes && value[FEATURE_NODES] > (double)resources->nodes)
        return "it needs more nodes than there are (see --nodes)";
    if (resources->ppn && value[FEATURE_PROCS] > (double)resources->ppn * value[FEATURE_NODES])
        return "it needs more processes on a node than --ppn allows";
    if (value[FEATURE_OPERATION] == OPERATION_READ && value[FEATURE_NODES] < 2)
        return "a read needs a second node, or it measures the cache";
    return NULL;
}

bool count_is_possible(uint32_t count, const struct resources *resources)
{
    return (!resources->targets || count <= resources->targets) &&
           (!resources->max_count || count <= resources->max_count);
}

bool objects_are_allowed(const struct pattern *pattern, uint32_t count,
                         const struct platform *platform, const struct resources *resources)
{
    return !resources->max_objects || platform->resource != RESOURCE_TARGETS ||
           pattern_files(pattern) * count <= (double)resources->max_objects;
}

/* `most`, and powers of two below it: all, or an evenly spaced choice if they are too many. */
static void default_counts(struct space_values *counts, size_t most)
{
    size_t doublings = (size_t)ceil(log2((double)most));
    size_t steps = size_min(doublings, DEFAULT_COUNTS - 1);
    for (size_t i = 0; i < steps; i++)
        (void)add_value(counts, exp2(round((double)(i * doublings) / (double)steps)), NULL);
    (void)add_value(counts, (double)most, NULL);
}

static scast_status choose_stripings(struct space_section *section, struct space_reader *r,
                                     scast_error *err)
{
    const struct resources *resources = r->resources;
    struct space_values asked = section->of[COUNTS];
    struct space_values *counts = &section->of[COUNTS];
    *counts = (struct space_values){0, ARENA_NEW(r->arena, double, MAX_VALUES)};
    double *size = ARENA_NEW(r->arena, double, 1);
    TRY_MEMORY(!r->arena->failed, err);
    bool has_direct = r->cells.platform.resource == RESOURCE_IO_NODES;
    for (size_t i = 0; i < (resources->counts ? resources->count_count : asked.count); i++) {
        uint32_t count = resources->counts ? resources->counts[i] : (uint32_t)asked.list[i];
        if (count_is_possible(count, resources) && (count > 0 || has_direct))
            TRY(add_value(counts, count, err));
    }
    if (!resources->counts && asked.count == 0) {
        if (!resources->targets)
            return FAIL(err, SCAST_EINPUT,
                        "the number of targets is not known; give it with --targets, or give "
                        "--counts");
        default_counts(counts, resources->max_count
                                   ? size_min(resources->max_count, resources->targets)
                                   : resources->targets);
        uint32_t usual = resources->usual_count;
        if (r->is_default && usual > 0 && count_is_possible(usual, resources))
            TRY(add_value(counts, usual, err));
    }
    if (counts->count < 2)
        return FAIL(err, SCAST_EINPUT,
                    "fewer than two counts are within the targets and the site's cap, so there is "
                    "nothing to compare");
    *size =
        (double)(resources->stripe_size ? resources->stripe_size : resources->usual_stripe_size);
    if (resources->stripe_size || section->of[STRIPE_SIZE].count == 0)
        section->of[STRIPE_SIZE] = (struct space_values){1, size};
    return SCAST_OK;
}

static scast_status add_pattern(struct space_reader *r, const struct space_section *section,
                                const size_t *place, scast_error *err)
{
    double values[COUNTS];
    for (size_t key = 0; key < COUNTS; key++)
        values[key] = section->of[key].count ? section->of[key].list[place[key]] : NAN;
    struct pattern pattern = pattern_unknown();
    memcpy(pattern.value, values, STANDARD_FEATURES * sizeof *values);
    if (is_known(values[PPN]) && is_known(values[FEATURE_PROCS]))
        return FAIL(err, SCAST_EINPUT, "give ppn or procs, not both");
    if (is_known(values[PPN]))
        pattern.value[FEATURE_PROCS] = values[PPN] * values[FEATURE_NODES];
    const char *obstacle = pattern_obstacle(&pattern, &r->schema, r->resources);
    const struct space_values *counts = &section->of[COUNTS];
    const struct space_values *sizes = &section->of[STRIPE_SIZE];
    const struct platform *platform = &r->cells.platform;
    size_t allowed = 0;
    for (size_t i = 0; i < counts->count && !obstacle; i++)
        allowed += objects_are_allowed(&pattern, (uint32_t)counts->list[i], platform, r->resources);
    r->capped += obstacle ? 0 : (counts->count - allowed) * sizes->count;
    if (!obstacle && allowed < 2)
        obstacle = "its files would have more objects than --max-objects allows";
    r->left_out += obstacle != NULL;
    r->obstacle = obstacle ? obstacle : r->obstacle;
    r->tried += obstacle ? 1 : counts->count * sizes->count;
    if (r->tried > MAX_SPACE_CELLS)
        return FAIL(err, SCAST_ELIMIT, "it has more than the limit of %d cells", MAX_SPACE_CELLS);
    for (size_t i = 0; i < counts->count * sizes->count && !obstacle; i++) {
        struct striping striping = {(uint32_t)counts->list[i / sizes->count],
                                    (uint64_t)sizes->list[i % sizes->count]};
        if (objects_are_allowed(&pattern, striping.count, platform, r->resources))
            TRY(measurements_add(&r->cells, &pattern, striping, 1, err));
    }
    return SCAST_OK;
}

static scast_status add_section(struct space_reader *r, struct space_section section,
                                scast_error *err)
{
    for (size_t key = 0; key < KEYS; key++)
        if (section.of[key].count == 0)
            section.of[key] = r->sections->of[key];
    TRY(choose_stripings(&section, r, err));
    size_t place[COUNTS] = {0};
    for (size_t key = 0; key < COUNTS;) {
        TRY(add_pattern(r, &section, place, err));
        for (key = 0; key < COUNTS && ++place[key] >= section.of[key].count; key++)
            place[key] = 0;
    }
    return SCAST_OK;
}

static scast_status load(struct curve_set *out, struct arena *arena, struct space_reader *r,
                         const char *name, scast_error *err)
{
    const char *text = space_text(r->arena, name, r->resources);
    TRY_MEMORY(!r->arena->failed, err);
    TRY(text ? ini_read_text(text, take_entry, NULL, r, err)
             : ini_read_file(name, take_entry, NULL, r, err));
    for (size_t i = r->count > 0; i <= r->count; i++)
        TRY(add_section(r, r->sections[i], err));
    if (r->cells.run_count == 0)
        return FAIL(err, SCAST_EINPUT, "no pattern can be run: %s", r->obstacle);
    return curves_build(out, arena, &r->cells, err);
}

scast_status space_load(struct curve_set *out, struct arena *arena, const char *name,
                        const struct resources *resources, const struct platform *platform,
                        const struct notes *notes, scast_error *err)
{
    struct arena scratch = {0};
    struct space_reader *r = ARENA_NEW(&scratch, struct space_reader, 1);
    TRY_MEMORY(r, err);
    r->arena = &scratch;
    r->schema = platform->schema;
    r->resources = resources;
    r->is_default = !name;
    measurements_init(&r->cells);
    r->cells.platform = *platform;
    scast_status status = load(out, arena, r, name, err);
    out->platform = platform;
    if (status != SCAST_OK && name)
        error_prefix(err, "%s: ", shown(name).text);
    if (status == SCAST_OK && r->left_out > 0 && name)
        note(notes, NOTE_NOTICE, "%s: left out %zu pattern%s, the last because %s",
             shown(name).text, r->left_out, plural(r->left_out), r->obstacle);
    if (status == SCAST_OK && r->capped > 0 && name)
        note(notes, NOTE_NOTICE,
             "%s: left out %zu cell%s of more than %zu objects; see --max-objects",
             shown(name).text, r->capped, plural(r->capped), resources->max_objects);
    measurements_free(&r->cells);
    arena_free(&scratch);
    return status;
}
