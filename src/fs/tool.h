/* What drivers share: running a tool, extended attributes, and reading what tools print. */
#pragma once

#include "fs/driver.h"

/* A command that begins with these words, which end with NULL. */
struct words tool_words(struct arena *arena, const char *const *start);
#define TOOL(fs, ...) tool_words(&(fs)->memory, (const char *const[]){__VA_ARGS__, NULL})

/* One of the driver's commands, without the path. `layout` is NULL for a verb that takes none. */
scast_status tool_command(struct words *out, struct arena *arena, const struct fs_driver *driver,
                          enum fs_verb verb, const struct layout *layout, scast_error *err);

/* A size in whole KiB or MiB, with the suffixes that a tool takes. */
struct phrase tool_size(uint64_t bytes, const char *kib, const char *mib);

/* Runs a command that changes nothing, and gives what it printed, also if it then exited with
 * a failure. */
scast_status tool_query(const char **output, const struct filesystem *fs, const struct words *words,
                        scast_error *err);

/* Lists a command that does the same as a change that is made without it. */
scast_status list_action(struct filesystem *fs, const struct words *words, scast_error *err);

/* Runs a command that changes something, unless this is a dry run, and lists it. */
scast_status tool_change(struct filesystem *fs, const struct words *words, scast_error *err);

/* `value` is "" if there is no such attribute. */
scast_status attribute_get(char *value, size_t size, const char *path, const char *name,
                           scast_error *err);

enum attribute_form { WITHOUT_NUL, WITH_NUL };

/* Removes it if `value` is "". After a failure, errno has the cause. */
scast_status attribute_set(struct filesystem *fs, const char *path, const char *name,
                           const char *value, enum attribute_form form, scast_error *err);

/* A new name for a hidden file in the directory. */
void sample_file_name(char path[PATH_MAX], const char *directory);

/* Makes such a file of that size, as a program would, to see what it gets. */
scast_status sample_file_make(char path[PATH_MAX], const char *directory, uint64_t size,
                              scast_error *err);

/* Each moves `*text` past what it returns. A word is "" at the end of the text. */
struct phrase next_word(const char **text);
bool next_line(char *line, size_t size, const char **text);

/* The word that follows `label` in `text`, or "". */
struct phrase word_after(const char *text, const char *label);

/* The decimal digits at the start of `text`, if there are some and they are within `most`. */
bool digits_parse(uint64_t *out, const char *text, uint64_t most);

/* Reads the count, and the stripe size with an optional binary suffix. */
scast_status tool_striping(struct striping *out, const char *count, const char *size,
                           scast_error *err);

/* The same as the plain layout of `found`, whose pool stays. */
scast_status found_set_striping(struct found_layout *found, const char *count, const char *size,
                                scast_error *err);

/* Takes as much as fits, made printable. */
void name_copy(char name[NAME_SIZE], const char *text);

scast_status targets_add(struct targets *targets, uint64_t id, bool is_usable, const char *state,
                         const char *server, scast_error *err);
void found_add_target(struct found_layout *found, const char *digits);
