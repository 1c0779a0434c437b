/* Recorded data instead of live sources. Taking the same again adds nothing. */
#pragma once

#include "collector/collector.h"
#include "table/table_options.h"

/* Each row becomes a job of one run, in the order of their times. */
scast_status collector_take_table(struct collector *collector, const char *path,
                                  const struct table_options *options, scast_error *err);

/* Each file's name begins with its time, and the files of one time are one poll. */
scast_status collector_take_recording(struct collector *collector, const char *folder,
                                      scast_error *err);
