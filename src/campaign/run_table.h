/* The measurement tables that campaigns and replays write, and `stripecast train` reads. */
#pragma once

#include "campaign/campaign.h"
#include "campaign/replay.h"
#include "output/buffer.h"

/* The table of a campaign follows from its journal. Rows are added at its end, and go only when
 * a reference run withdraws them. */
void write_campaign_table(struct buffer *buffer, const struct journal *journal);

/* Replaces the file with the journal's table, if the journal has any trial. */
scast_status campaign_table_save(const char *path, const struct journal *journal, scast_error *err);

/* Fails if the file holds anything but the start of the journal's table, as after an edit. */
scast_status campaign_table_check(const char *path, const struct journal *journal,
                                  scast_error *err);

/* The runs that a replay drew, with the columns that the recording has. */
void write_drawn_runs(struct buffer *buffer, const struct replay *replay,
                      const struct measurements *recording);
