/* The tables that calibrate 1.0.0 wrote give a run the size that was planned, even if the deadline
 * stopped it. This finds out how much such runs moved. */
#pragma once

#include "screen/screening.h"
#include "table/sheet.h"

bool is_early_campaign(const struct sheet *sheet);

/* Sets `moved` in the records from `first` on, which are of the table at `path`. It goes by the
 * journal beside the table, and else by the time between runs. */
scast_status early_campaign_find_moved(struct screening *s, size_t first, const char *path,
                                       scast_error *err);
