/* The flags that would let refused runs be read. The reading is tried again with them, so that one
 * refusal names everything, and ends in a command that is known to work. */
#pragma once

#include "table/table_options.h"

struct remedies {
    struct table_options trial; /* the user's options, with the remedies */
    struct arena arena;
    char flags[1200];     /* as one would type them */
    struct phrase blanks; /* the words in them that only the user can replace */
    size_t count;
};

/* A flag's argument. `blank` follows it in the command, and `stand_in` in the trial; or NULL. */
struct remedy {
    struct phrase text;
    const char *blank, *stand_in;
};

/* These do nothing if `remedies` is NULL, or has the flag already. */
void remedy_add_rule(struct remedies *remedies, enum rule_kind kind, struct remedy remedy);
void remedy_add_decimal(struct remedies *remedies, enum decimal_mark mark);
void remedy_add_all_targets(struct remedies *remedies);

/* Takes the count from `path` if that seems to name it, as "c4.csv" does. False if it does not. */
bool remedy_add_path_pattern(struct remedies *remedies, const char *path);

/* Leaves the count of a whole file for the user to fill in. */
void remedy_add_count(struct remedies *remedies);

/* Reads with these options. It is told whether this is a trial, whose result nobody wants. */
typedef scast_status table_attempt(void *context, const struct table_options *options,
                                   bool is_trial, scast_error *err);

/* Makes the attempt. If that is refused, the error gains what further trials find, and the
 * command. There are no trials if one of the paths is a pipe, which can be read only once. */
scast_status attempt_with_remedies(table_attempt *attempt, void *context,
                                   const struct table_options *options, const char *const *paths,
                                   size_t path_count, scast_error *err);
