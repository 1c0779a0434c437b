#include "darshan/text_records.h"

#include <errno.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/units.h"
#include "darshan/counter_names.h"

enum { NAMES = MODULE_COUNT, NO_TARGET = -1, OTHER_PATTERN = 8 };

#define DROPPED SIZE_MAX

struct record_key {
    uint64_t id;
    int64_t rank, module;
};

struct text_component {
    int64_t size, count, pattern, end, mirror;
    char pool[LUSTRE_COMP_BYTES - LUSTRE_POOL_NAME];
};

struct text_stripe {
    int64_t component, index, target;
};

struct text_records {
    struct rebuilt_region {
        uint8_t *bytes;
        size_t size, capacity;
    } regions[MODULE_COUNT + 1];
    size_t size; /* of all of them */

    struct level_rows {
        struct keyset counters; /* the hashes of their names, numbered as in the record */
        size_t records, ended;  /* the latter have their last row */
        size_t times;           /* rows of time in calls */
    } levels[LEVEL_COUNT];
    bool has_zeros, has_targets;

    struct keyset keys;
    size_t *places; /* of each key's record in its region, or DROPPED */
    size_t place_capacity;

    /* A layout or a heat map has no fixed size, and is gathered here until its rows end. */
    struct record_key open;
    bool is_open;
    struct text_component components[MAX_TEXT_COMPONENTS];
    struct text_stripe *stripes;
    size_t component_count, stripe_count, stripe_capacity, layouts;
    double bin_seconds;
    int64_t bins[2][MAX_STORED_BINS];
    size_t bin_count;

    size_t *lone_gaps; /* the places of targets that are the only one missing from their layout */
    size_t gap_count, gap_capacity;
};

bool text_whole(int64_t *out, const char *word)
{
    char *end;
    errno = 0;
    *out = *word == '-' ? strtoll(word, &end, 10) : (int64_t)strtoull(word, &end, 10);
    return end > word && *end == '\0' && errno == 0;
}

bool text_real(double *out, const char *word)
{
    struct number number;
    bool is_number = number_scan(&number, word) && *number.rest == '\0';
    *out = is_number ? number.value : 0;
    /* Darshan prints what a damaged counter holds, and such values count as 0 in a log too. */
    return is_number || word_in(word + (*word == '-'), "nan inf") || strlen(word) > 100;
}

struct text_records *text_records_new(void)
{
    struct text_records *t = calloc(1, sizeof *t);
    if (!t)
        return NULL;
    t->keys.key_size = sizeof(struct record_key);
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        t->levels[level].counters.key_size = sizeof(uint64_t);
        for (const char *name = counter_names((enum module)level); *name; name += *name == ' ') {
            size_t length = strcspn(name, " ");
            uint64_t hash = hash_bytes(name, length);
            uint32_t number;
            if (!keyset_add(&t->levels[level].counters, &hash, &number)) {
                text_records_free(t);
                return NULL;
            }
            name += length;
        }
    }
    return t;
}

void text_records_free(struct text_records *t)
{
    if (!t)
        return;
    for (size_t i = 0; i < COUNT_OF(t->regions); i++)
        free(t->regions[i].bytes);
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        keyset_free(&t->levels[level].counters);
    keyset_free(&t->keys);
    free(t->places);
    free(t->stripes);
    free(t->lone_gaps);
    free(t);
}

static void put(uint8_t *at, int64_t value)
{
    memcpy(at, &value, sizeof value);
}

/* Adds zeros to a region. `*out` is valid until it grows again. */
static scast_status extend(uint8_t **out, struct text_records *t, size_t module, size_t size,
                           scast_error *err)
{
    struct rebuilt_region *region = &t->regions[module];
    if (size > MAX_TEXT_RECORD_BYTES - t->size)
        return FAIL(err, SCAST_ELIMIT, "its records pass the limit of %s; give the log itself",
                    size_shown(MAX_TEXT_RECORD_BYTES).text);
    TRY_MEMORY(array_reserve(&region->bytes, &region->capacity, region->size + size, 1) &&
                   region->bytes,
               err);
    *out = memset(region->bytes + region->size, 0, size);
    region->size += size;
    t->size += size;
    return SCAST_OK;
}

static scast_status add_record(uint8_t **out, struct text_records *t, struct record_key key,
                               size_t size, scast_error *err)
{
    TRY(extend(out, t, (size_t)key.module, size, err));
    put(*out + RECORD_ID, (int64_t)key.id);
    put(*out + RECORD_RANK, key.rank);
    return SCAST_OK;
}

scast_status text_records_name(struct text_records *t, uint64_t id, const char *name,
                               scast_error *err)
{
    uint8_t *at;
    TRY(extend(&at, t, NAMES, NAME_START + strlen(name) + 1, err));
    put(at, (int64_t)id);
    memcpy(at + NAME_START, name, strlen(name) + 1);
    return SCAST_OK;
}

static scast_status not_a_number(const struct text_row *row, scast_error *err)
{
    return FAIL(err, SCAST_EINPUT, "the value '%s' of %s is not a number", shown(row->value).text,
                shown(row->counter).text);
}

static scast_status whole_value(int64_t *out, const struct text_row *row, scast_error *err)
{
    return text_whole(out, row->value) ? SCAST_OK : not_a_number(row, err);
}

/* What follows the prefix and the number in a name such as LUSTRE_COMP2_EXT_END; or NULL. */
static const char *after_number(int64_t *number, const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(name, prefix, length) != 0 || !is_digit(name[length]))
        return NULL;
    char *end;
    *number = strtoll(name + length, &end, 10);
    return end;
}

static scast_status close_layout(struct text_records *t, scast_error *err)
{
    int64_t first[MAX_TEXT_COMPONENTS + 1] = {0}; /* the number of each component's first stripe */
    size_t count = t->component_count;
    for (size_t c = 0; c < count; c++) {
        int64_t stripes = t->components[c].count;
        if (stripes > MAX_STRIPES - first[c])
            return FAIL(err, SCAST_EINPUT, "a file has more stripes than Lustre can have");
        first[c + 1] = first[c] + (stripes > 0 ? stripes : 0);
    }
    uint8_t *at;
    TRY(add_record(&at, t, t->open,
                   LUSTRE_V2_BYTES + count * LUSTRE_COMP_BYTES + 8 * (size_t)first[count], err));
    put(at + LUSTRE_NUM_COMPS, (int64_t)count);
    put(at + LUSTRE_NUM_STRIPES, first[count]);
    at += LUSTRE_V2_BYTES;
    for (const struct text_component *c = t->components; c < t->components + count; c++) {
        put(at + LUSTRE_COMP_STRIPE_SIZE, c->size);
        put(at + LUSTRE_COMP_STRIPE_COUNT, c->count);
        put(at + LUSTRE_COMP_STRIPE_PATTERN, c->pattern);
        put(at + LUSTRE_COMP_EXT_END, c->end);
        put(at + LUSTRE_COMP_MIRROR_ID, c->mirror);
        memcpy(at + LUSTRE_POOL_NAME, c->pool, sizeof c->pool);
        at += LUSTRE_COMP_BYTES;
    }
    memset(at, NO_TARGET, 8 * (size_t)first[count]);
    for (size_t i = 0; i < t->stripe_count; i++) {
        const struct text_stripe *stripe = &t->stripes[i];
        if (stripe->index < t->components[stripe->component].count)
            put(at + 8 * (first[stripe->component] + stripe->index), stripe->target);
    }
    t->layouts++;
    for (int64_t i = 0; i < first[count] && first[count] == (int64_t)t->stripe_count + 1; i++) {
        if (memcmp(at + 8 * i, &(int64_t){NO_TARGET}, 8) != 0)
            continue;
        TRY_MEMORY(array_reserve(&t->lone_gaps, &t->gap_capacity, t->gap_count + 1, sizeof(size_t)),
                   err);
        t->lone_gaps[t->gap_count++] = (size_t)(at + 8 * i - t->regions[MODULE_LUSTRE].bytes);
    }
    return SCAST_OK;
}

static scast_status close_heat_map(struct text_records *t, scast_error *err)
{
    size_t size = 8 * t->bin_count;
    uint8_t *at;
    TRY(add_record(&at, t, t->open, HEATMAP_BYTES + 2 * size, err));
    memcpy(at + HEATMAP_BIN_WIDTH, &t->bin_seconds, sizeof t->bin_seconds);
    put(at + HEATMAP_NBINS, (int64_t)t->bin_count);
    for (size_t operation = 0; operation < 2; operation++) {
        memcpy(at + HEATMAP_BYTES + operation * size, t->bins[operation], size);
        memset(t->bins[operation], 0, size);
    }
    return SCAST_OK;
}

static scast_status close_record(struct text_records *t, scast_error *err)
{
    if (t->is_open)
        TRY(t->open.module == MODULE_LUSTRE ? close_layout(t, err) : close_heat_map(t, err));
    t->is_open = false;
    t->component_count = t->stripe_count = t->bin_count = 0;
    t->bin_seconds = 0;
    return SCAST_OK;
}

static int64_t pattern_named(const char *name)
{
    return strcmp(name, "raid0") == 0 ? 0
           : strcmp(name, "mdt") == 0 ? LLAPI_LAYOUT_MDT
           : strcmp(name, "N/A") == 0 ? PATTERN_NOT_RECORDED
                                      : OTHER_PATTERN;
}

/* Before Darshan 3.4.6 the names have no component: LUSTRE_STRIPE_WIDTH, LUSTRE_OST_ID_0. */
static scast_status add_layout_row(struct text_records *t, const struct text_row *row,
                                   scast_error *err)
{
    int64_t number = 1;
    const char *field = after_number(&number, row->counter, "LUSTRE_COMP");
    bool is_old = !field;
    field = field ? field : strchr(row->counter, '_');
    if (!field || (is_old && !word_in(field, "_STRIPE_SIZE _STRIPE_WIDTH") &&
                   strncmp(field, "_OST_ID_", strlen("_OST_ID_")) != 0))
        return SCAST_OK;
    if (number < 1 || number > MAX_TEXT_COMPONENTS)
        return FAIL(err, SCAST_ELIMIT, "a layout's components must count from 1 to at most %d",
                    MAX_TEXT_COMPONENTS);
    while (t->component_count < (size_t)number)
        t->components[t->component_count++] =
            (struct text_component){.end = -1, .pattern = is_old ? PATTERN_NOT_RECORDED : 0};
    struct text_component *component = &t->components[number - 1];
    struct text_stripe stripe = {.component = number - 1};
    if (after_number(&stripe.index, field, "_OST_ID_")) {
        if (t->stripe_count == MAX_STRIPES)
            return FAIL(err, SCAST_EINPUT, "a file has more stripes than Lustre can have");
        TRY(whole_value(&stripe.target, row, err));
        TRY_MEMORY(
            array_reserve(&t->stripes, &t->stripe_capacity, t->stripe_count + 1, sizeof stripe),
            err);
        t->stripes[t->stripe_count++] = stripe;
        t->has_targets = true;
    } else if (strcmp(field, "_STRIPE_PATTERN") == 0) {
        component->pattern = pattern_named(row->value);
    } else if (strcmp(field, "_POOL_NAME") == 0 && strcmp(row->value, "N/A") != 0) {
        memcpy(component->pool, row->value, strnlen(row->value, sizeof component->pool));
    }
    int64_t *value = strcmp(field, "_STRIPE_SIZE") == 0              ? &component->size
                     : word_in(field, "_STRIPE_COUNT _STRIPE_WIDTH") ? &component->count
                     : strcmp(field, "_EXT_END") == 0                ? &component->end
                     : strcmp(field, "_MIRROR_ID") == 0              ? &component->mirror
                                                                     : NULL;
    return value ? whole_value(value, row, err) : SCAST_OK;
}

static scast_status add_heat_row(struct text_records *t, const struct text_row *row,
                                 scast_error *err)
{
    static const char *const prefixes[2] = {"HEATMAP_WRITE_BIN_", "HEATMAP_READ_BIN_"};
    if (strcmp(row->counter, "HEATMAP_F_BIN_WIDTH_SECONDS") == 0)
        return text_real(&t->bin_seconds, row->value) ? SCAST_OK : not_a_number(row, err);
    for (size_t operation = 0; operation < 2; operation++) {
        int64_t bin;
        if (!after_number(&bin, row->counter, prefixes[operation]))
            continue;
        if (bin >= MAX_STORED_BINS)
            return FAIL(err, SCAST_ELIMIT, "a heat map has more than the limit of %d bins",
                        MAX_STORED_BINS);
        t->bin_count = size_max(t->bin_count, (size_t)bin + 1);
        return whole_value(&t->bins[operation][bin], row, err);
    }
    return SCAST_OK;
}

static size_t level_record_size(const struct text_records *t, enum module level)
{
    return RECORD_COUNTERS + 8 * t->levels[level].counters.count;
}

/* Darshan 3.0 counted streams under POSIX, and such records are dropped from a log too. */
static void drop_if_last(struct text_records *t, size_t *place, enum module level)
{
    if (*place + level_record_size(t, level) != t->regions[level].size)
        return;
    t->regions[level].size = *place;
    t->levels[level].records--;
    *place = DROPPED;
}

static scast_status add_level_row(struct text_records *t, size_t *place, const struct text_row *row,
                                  scast_error *err)
{
    struct level_rows *level = &t->levels[row->module];
    const char *name = strchr(row->counter, '_');
    name = name ? name + 1 : "";
    uint64_t hash = hash_bytes(name, strlen(name));
    uint32_t number;
    if (!keyset_find(&level->counters, &hash, &number)) {
        if (strcmp(name, "FOPENS") == 0 && strcmp(row->value, "0") != 0)
            drop_if_last(t, place, row->module);
        return SCAST_OK;
    }
    uint8_t *at = t->regions[row->module].bytes + *place + RECORD_COUNTERS + 8 * (size_t)number;
    if (strncmp(name, "F_", 2) == 0) {
        double value;
        if (!text_real(&value, row->value))
            return not_a_number(row, err);
        memcpy(at, &value, sizeof value);
        level->ended += number + 1 == level->counters.count;
        level->times += !level->times && word_in(name, "F_READ_TIME F_WRITE_TIME F_META_TIME");
        return SCAST_OK;
    }
    int64_t value;
    TRY(whole_value(&value, row, err));
    put(at, value);
    t->has_zeros |= value == 0;
    return SCAST_OK;
}

static scast_status add_dataset_row(uint8_t *record, const struct text_row *row, scast_error *err)
{
    static const struct {
        const char *name;
        size_t offset;
    } counters[] = {{"H5D_FILE_REC_ID", H5D_FILE_REC_ID},
                    {"H5D_BYTES_READ", H5D_BYTES_READ},
                    {"H5D_BYTES_WRITTEN", H5D_BYTES_WRITTEN},
                    {"H5D_ACCESS1_ACCESS", H5D_ACCESS1_ACCESS}};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        if (strcmp(row->counter, counters[i].name) == 0) {
            int64_t value;
            TRY(whole_value(&value, row, err));
            put(record + counters[i].offset, value);
        }
    return SCAST_OK;
}

/* Sets the place of a record of a fixed size, or opens one of another. */
static scast_status begin_record(size_t *place, struct text_records *t, struct record_key key,
                                 scast_error *err)
{
    enum module module = (enum module)key.module;
    uint8_t *at;
    TRY(close_record(t, err));
    if (module == MODULE_APMPI && t->regions[module].size == 0)
        TRY(extend(&at, t, module, APMPI_HEADER_BYTES, err));
    size_t size = module < LEVEL_COUNT     ? level_record_size(t, module)
                  : module == MODULE_H5F   ? H5F_BYTES
                  : module == MODULE_H5D   ? H5D_BYTES
                  : module == MODULE_APMPI ? APMPI_BYTES
                                           : 0;
    *place = size > 0 ? t->regions[module].size : DROPPED;
    t->is_open = module == MODULE_LUSTRE || module == MODULE_HEATMAP;
    t->open = key;
    if (module < LEVEL_COUNT)
        t->levels[module].records++;
    return size > 0 ? add_record(&at, t, key, size, err) : SCAST_OK;
}

scast_status text_records_add(struct text_records *t, const struct text_row *row, scast_error *err)
{
    if (row->module == MODULE_APMPI && strcmp(row->counter, "MPI_PROCESSOR_NAME") != 0)
        return SCAST_OK;
    struct record_key key = {row->id, row->rank, row->module};
    size_t known = t->keys.count;
    uint32_t number;
    TRY_MEMORY(keyset_add(&t->keys, &key, &number) &&
                   array_reserve(&t->places, &t->place_capacity, t->keys.count, sizeof *t->places),
               err);
    if (t->keys.count > MAX_LOG_FILES)
        return FAIL(err, SCAST_ELIMIT, "it has more than the limit of %d records", MAX_LOG_FILES);
    size_t *place = &t->places[number];
    if (number == known)
        TRY(begin_record(place, t, key, err));
    if (t->is_open && memcmp(&key, &t->open, sizeof key) == 0)
        return row->module == MODULE_LUSTRE ? add_layout_row(t, row, err)
                                            : add_heat_row(t, row, err);
    if (*place == DROPPED)
        return SCAST_OK;
    if (row->module < LEVEL_COUNT)
        return add_level_row(t, place, row, err);
    uint8_t *record = t->regions[row->module].bytes + *place;
    if (row->module == MODULE_APMPI)
        memcpy(record + APMPI_NODE_NAME, row->value,
               strnlen(row->value, APMPI_BYTES - APMPI_NODE_NAME));
    return row->module == MODULE_H5D ? add_dataset_row(record, row, err) : SCAST_OK;
}

bool text_records_are_cut(const struct text_records *t, enum module level)
{
    const struct level_rows *rows = &t->levels[level];
    /* The calls on a stream can all be too short for six decimals. */
    bool lacks_times = rows->records > 0 && rows->times == 0 && level != MODULE_STDIO;
    return lacks_times || (t->has_zeros && rows->ended < rows->records);
}

scast_status text_records_open(struct text_records *t, struct log_reader *r, scast_error *err)
{
    TRY(close_record(t, err));
    /* Target 0 goes with the rows of zero. But where many layouts have no target at all, those
     * rows were left out on purpose. */
    for (size_t i = 0; i < t->gap_count && !t->has_zeros && (t->has_targets || t->layouts == 1);
         i++)
        put(t->regions[MODULE_LUSTRE].bytes + t->lone_gaps[i], 0);
    uint8_t *file = malloc(t->size + 1);
    TRY_MEMORY(file, err);
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(t->regions); i++) {
        const struct rebuilt_region *region = &t->regions[i];
        *(i == NAMES ? &r->names : &r->stored[i]) =
            (struct module_entry){.offset = size,
                                  .length = region->size,
                                  .version = i == NAMES ? 0 : DARSHAN_MODULES[i].newest};
        if (region->size > 0)
            memcpy(file + size, region->bytes, region->size);
        size += region->size;
    }
    r->names_have_lengths = false;
    region_free(&r->region);
    r->region = (struct region){
        .fd = -1, .file_bytes = file, .file_size = size, .compression = COMPRESSION_NONE};
    return SCAST_OK;
}
