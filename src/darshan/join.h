/* A job with a log for each process, read as one log. */
#pragma once

#include "darshan/jobs.h"

/* Each process is a rank, but one that begins after another has moved its data takes over that
 * one's rank. Times count from the first start, and a copy of a log is passed over. Memory grows
 * with the job's files, and by some 100 bytes for each log. If there are several logs, the error
 * names the one at fault. */
scast_status darshan_load_job(struct darshan_log **out, struct job_logs logs,
                              struct log_options options, scast_error *err);
