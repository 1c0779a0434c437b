/* What drivers share: running a tool, extended attributes, and reading what tools print. */
#ifndef FS_TOOL_H
#define FS_TOOL_H

#include "fs/driver.h"

/* A command that begins with these blank-separated words. */
struct words tool(struct filesystem *fs, const char *start);

/* The same command as `advise` prints, without the path. */
scast_status tool_to_set(struct words *out, struct filesystem *fs, const char *type,
                         struct striping striping, const char *pool, scast_error *err);

/* Runs a command that changes nothing, and gives what it printed. */
scast_status tool_ask(const char **output, const struct filesystem *fs, const struct words *words,
                      scast_error *err);

/* Runs a command that changes something. */
scast_status tool_act(struct filesystem *fs, const struct words *words, scast_error *err);

/* `value` is "" if there is no such attribute. */
scast_status attribute_get(char *value, size_t size, const char *path, const char *name,
                           scast_error *err);

/* Removes it if `value` is "". */
scast_status attribute_set(struct filesystem *fs, const char *path, const char *name,
                           const char *value, scast_error *err);

/* Each moves `*text` past what it returns. A word is "" at the end of the text. */
struct phrase next_word(const char **text);
bool next_line(char *line, size_t size, const char **text);

/* The word that follows `label` in `text`, or "". */
struct phrase word_after(const char *text, const char *label);

/* The decimal digits at the start of `text`, if there are some and they are within `most`. */
bool digits_parse(uint64_t *out, const char *text, uint64_t most);

/* Reads the count, and the stripe size with an optional binary suffix. */
scast_status layout_parse(struct striping *out, const char *count, const char *size,
                          scast_error *err);

/* Takes as much as fits, made printable. */
void name_keep(char name[NAME_SIZE], const char *text);

scast_status targets_add(struct targets *targets, uint64_t id, bool is_usable, const char *state,
                         const char *server, scast_error *err);
void found_add_target(struct found_layout *found, const char *digits);

#endif
