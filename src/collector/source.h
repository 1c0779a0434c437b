/* Running a source's rounds, and what the rounds share. */
#pragma once

#include "base/child.h"
#include "collector/collector.h"

source_round read_dump_files, read_ldms_files, read_command, read_prometheus, read_logs,
    read_targets;

/* Between asking a command to end, and killing it. */
#define GRACE_SECONDS 1.0

/* The name under which the store keeps `what` of it. */
struct phrase source_key(const struct source *source, const char *what);

/* These three need the lock. A round is not started while the last one goes on. */
void source_start(struct source *source);
bool source_hangs(const struct source *source);

/* Records how its work went, and tells the user when that changes. `error` is NULL for success. */
void source_report(struct source *source, const scast_error *error);

/* The rest is for rounds. */

/* Shows that it does not hang. It fails once the collector is to stop. */
scast_status source_go_on(struct source *source, scast_error *err);

/* Gives a dump to the meter. */
scast_status source_feed(struct source *source, const struct dump_source *dump, double time,
                         scast_error *err);

/* Only after the meter has all up to that time. */
void source_move_cursor(struct source *source, double time);

/* Runs a site's command. Unless `*fd` is -1, the caller reads its output there and closes it, also
 * if the command has failed. */
scast_status source_run(int *fd, struct source *source, const char *command, scast_error *err);
