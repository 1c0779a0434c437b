/* The runs of a replay, and what they cost. */
#ifndef REPORT_REPLAY_REPORT_H
#define REPORT_REPLAY_REPORT_H

#include "campaign/run_table.h"

void report_replay(struct buffer *buffer, enum format format, const struct replay *replay,
                   const struct measurements *recording);

#endif
