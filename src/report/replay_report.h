/* The runs of a replay, and what they cost. */
#ifndef REPORT_REPLAY_REPORT_H
#define REPORT_REPLAY_REPORT_H

#include "campaign/replay.h"
#include "output/buffer.h"

/* A measurement table of the runs drawn, with the columns that the recording has. */
void write_drawn_runs(struct buffer *buffer, const struct replay *replay,
                      const struct measurements *recording);

void report_replay(struct buffer *buffer, enum format format, const struct replay *replay,
                   const struct measurements *recording);

#endif
