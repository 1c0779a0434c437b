/* The table of the steps that remedies are made of. */
#pragma once

#include "advise/remedy.h"
#include "advise/remedy_facts.h"

/* A step for some causes. Its texts may hold the @names@ of remedy_facts.c, of which `text` takes
 * no path. A snippet is left out if the log does not show one of its values. A hint, or a line of a
 * snippet, that holds @op@ (or @Op@) is given for "read" and for "write", as the cause has them. */
struct step_row {
    uint32_t causes;    /* a bit for each code */
    unsigned libraries; /* any of these; 0 for all */
    unsigned needs;     /* all of these traits, */
    unsigned unless;    /* and none of these */
    const char *text;   /* what to do, and what that gives up */

    /* With none of the following, it is a step that needs no change of code. */
    const char *shell;
    const char *hints[2][2]; /* key and value; without them in the job's MPI, there is no step */
    void (*add)(struct remedy *remedy, struct arena *arena, const struct remedy_facts *facts);

    /* Each of these makes it a change of code. A Python program is shown no C. */
    bool changes_code;
    const char *c, *python;
};

/* For each cause, the steps are tried in this order. */
extern const struct step_row REMEDY_STEPS[];
extern const size_t REMEDY_STEP_COUNT;

/* Does nothing if the remedy is full, or has the step already. */
void remedy_add(struct remedy *remedy, struct remedy_step step);

/* Steps that change the layout, for each group of the cause that has one to change to. */
void add_stripe_count_steps(struct remedy *remedy, struct arena *arena,
                            const struct remedy_facts *facts);
void add_stripe_size_step(struct remedy *remedy, struct arena *arena,
                          const struct remedy_facts *facts);
