/* Tries every operation in a scratch folder. */
#pragma once

#include "campaign/scratch_dir.h"

enum { MAX_DOCTOR_CHECKS = 8 };

struct doctor_check {
    const char *name;
    enum { CHECK_OK, CHECK_FAILED, CHECK_SKIPPED } state;
    char detail[CAUSE_SIZE];
};

/* Starts as {targets}, which it fills in. */
struct doctor_result {
    struct targets *targets;
    size_t count;
    struct doctor_check checks[MAX_DOCTOR_CHECKS];
};

/* Whatever goes wrong is a check that failed. `launcher` and `probe` are as launcher_find takes
 * them, and `nodes` is how many to launch on. */
void doctor_examine(struct doctor_result *out, struct scratch_dir *scratch_dir,
                    const char *directory, const char *launcher, const char *probe, size_t nodes,
                    const volatile sig_atomic_t *stop);
