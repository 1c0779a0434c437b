/* The options of an IOR test that can change its speed and are no part of its pattern or layout, as
 * the words that screen/variants.h describes. */
#pragma once

#include "base/text.h"

struct ior_options {
    char words[768]; /* each has a blank before it */
};

void ior_options_take_command(struct ior_options *options, const char *command);

/* A setting that IOR printed, which overrides the command line. `key` is folded. */
void ior_options_take_setting(struct ior_options *options, const char *key, const char *value);

/* An MPI-IO hint that was passed, or else one that the library returned. */
void ior_options_take_hint(struct ior_options *options, const char *hint, const char *value,
                           bool was_passed);

/* Adds "key=value" or "key:value" in place of any word with that key. */
void ior_options_add(struct ior_options *options, const char *key, char mark, const char *value);

/* Adds the name of a file without its numbers, which tend to count repeats, jobs or stripes. */
void ior_options_add_file(struct ior_options *options, const char *key, const char *path);

/* Options that are meant for the other operation become names, which count only if they act. */
struct ior_options ior_options_for(const struct ior_options *options, size_t operation);
