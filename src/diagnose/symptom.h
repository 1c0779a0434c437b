/* What one rule saw in a job or in a group of its files, and how much time that may cost. */
#pragma once

#include "diagnose/findings.h"

enum { MAX_NAMED_TARGETS = 16 };

/* Nearly every parallel file system has this many targets, and a smaller one gives what it has. */
enum { FEW_TARGETS = 8 };

struct symptom {
    enum finding code;
    double low, high; /* the seconds that its remedy alone would save; 0 if it costs nothing */
    double unlogged;  /* the most that it may cost besides, in calls that Darshan does not see */
    struct phrase evidence; /* with no name from the log */
    bool is_counted; /* the calls are so many that a short run shows it as well as a long one */
    size_t files;    /* of a whole job's symptom: how many, and the one that cost most */
    const struct log_file *example;
    size_t target_count; /* the slow ones, the slowest first */
    uint32_t targets[MAX_NAMED_TARGETS];
    struct symptom *next;
};

/* NULL if the list has none with that code. */
static inline const struct symptom *symptom_of(const struct symptom *list, enum finding code)
{
    while (list && list->code != code)
        list = list->next;
    return list;
}
