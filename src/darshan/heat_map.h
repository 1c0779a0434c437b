/* Bytes over time, from Darshan's heat map module. */
#pragma once

#include "darshan/log_reader.h"

/* Counts the ranks that moved data, and fills the log's `heat` if that was asked for. */
void log_read_heatmap(struct log_reader *r, enum module module);
