/* An access pattern: what a job does, apart from how its files are laid out. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/codec.h"
#include "base/text.h"

/* Models store features and levels by number, so both lists may only grow at the end. */
enum feature {
    FEATURE_NODES,
    FEATURE_PROCS,
    FEATURE_FILESTRATEGY,
    FEATURE_SPATIALITY,
    FEATURE_REQSIZE,
    FEATURE_TOTALDATA,
    FEATURE_OPERATION,
    FEATURE_API,
    FEATURE_COLLECTIVE,
    STANDARD_FEATURES
};

enum { SHARED_FILE, FILE_PER_PROCESS };
enum { CONTIGUOUS, STRIDED, RANDOM_ACCESS };
enum { OPERATION_WRITE, OPERATION_READ };

enum {
    MAX_SITE_FEATURES = 8,
    MAX_FEATURES = STANDARD_FEATURES + MAX_SITE_FEATURES,
    MAX_LEVELS = 32,
    NAME_SIZE = 64
};

enum feature_kind {
    KIND_WHOLE,    /* nodes, processes */
    KIND_SIZE,     /* bytes */
    KIND_NUMBER,   /* a site's own, of any sign */
    KIND_CATEGORY, /* the number of a level */
};

struct feature_type {
    char name[NAME_SIZE];
    enum feature_kind kind;
    size_t level_count;
    char levels[MAX_LEVELS][NAME_SIZE];
};

/* Gives the values of patterns their meaning: the standard features, then the site's own. */
struct schema {
    size_t count;
    struct feature_type features[MAX_FEATURES];
};

/* A feature that is not known is NAN, with exactly those bits, so patterns compare as bytes. */
struct pattern {
    double value[MAX_FEATURES];
};

static inline bool is_known(double value)
{
    return !isnan(value);
}

struct pattern pattern_unknown(void);

/* Orders by each feature in turn, with unknown values last. */
int pattern_compare(const struct pattern *a, const struct pattern *b);

/* In doublings, over the features that both have; another level of a category counts as one. */
double pattern_distance(const struct schema *schema, const struct pattern *a,
                        const struct pattern *b);

/* Refuses what no job can do, such as more nodes than processes. */
scast_status pattern_check(const struct pattern *pattern, scast_error *err);

/* Changes one feature. If nodes would then exceed processes, both get the value. */
struct pattern pattern_with(struct pattern pattern, size_t feature, double value);

/* The bytes in one of its files; NaN if the pattern does not tell. */
double pattern_file_size(const struct pattern *pattern);

/* The size of one of the job's files, taken to be shared if the pattern does not say; or NAN. */
double job_file_size(const struct pattern *pattern);

/* Derives nodes or procs from the other and the processes per node, or checks that they agree. */
scast_status pattern_apply_ppn(struct pattern *pattern, double ppn, scast_error *err);

void schema_init(struct schema *schema);
scast_status schema_add(struct schema *schema, const char *name, enum feature_kind kind,
                        scast_error *err);

/* The feature of that name in any spelling, or -1. */
int schema_find(const struct schema *schema, const char *name);

/* Whether a category takes levels beyond the standard ones. */
bool feature_is_open(size_t feature);

struct phrase levels_shown(const struct feature_type *type);

/* The standard level that a word means in any usual spelling, or NAN. */
double standard_level(enum feature feature, const char *text);

/* Reads a level in any usual spelling. An open category gains the levels that it lacks. */
scast_status level_parse(double *out, struct schema *schema, size_t feature, const char *text,
                         scast_error *err);

/* Checks a number for a feature that is no category, and rounds sizes to whole bytes. */
scast_status feature_check_number(double *value, enum feature_kind kind, scast_error *err);

/* Sets a feature from its name and value, as typed in a flag. */
scast_status pattern_set(struct pattern *pattern, struct schema *schema, const char *name,
                         const char *text, scast_error *err);

/* A value for people: "32 KiB", "shared-file". */
struct phrase feature_shown(const struct schema *schema, size_t feature, double value);

/* The known features for people: "4 nodes, 8 procs, shared-file, 32 KiB requests". */
struct phrase pattern_shown(const struct schema *schema, const struct pattern *pattern);

void schema_codec(struct codec *codec, struct schema *schema);
void pattern_codec(struct codec *codec, const struct schema *schema, struct pattern *pattern);
