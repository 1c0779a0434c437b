/* The limits of a campaign, and the reasons for which one ends. */
#pragma once

/* Each is infinite where there is no limit. */
struct budget {
    double runs, seconds, bytes;
};

enum stop_reason {
    STOP_NONE,
    STOP_RUNS,
    STOP_TIME,
    STOP_BYTES,
    STOP_FREE_SPACE,
    STOP_TARGET_SPACE,
    STOP_QUOTA,
    STOP_OBJECTS,
    STOP_BUSY,
    STOP_SIGNAL,
    STOP_FAILURES,
    STOP_ALL_RUN,   /* nothing in the parameter space is left to run */
    STOP_ALL_DRAWN, /* a replay has used every recorded run */
};

/* The value of "stopped_by" in JSON. */
const char *stop_reason_name(enum stop_reason reason);

/* Words that can follow "until", such as "the limit on time". */
const char *stop_reason_shown(enum stop_reason reason);
