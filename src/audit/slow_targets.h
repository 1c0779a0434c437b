/* Which targets the jobs found slow, out of those jobs that could have. */
#pragma once

#include "diagnose/symptom.h"
#include "output/json.h"

/* What one job saw. Starts as {0}. */
struct target_sightings {
    struct arena arena;
    int64_t user;
    double start, end;
    struct sighting *first; /* one for each group of files */
};

scast_status sightings_of_job(struct target_sightings *out, const struct job_profile *profile,
                              scast_error *err);

struct target_tally {
    struct phrase mount;
    uint32_t target;
    struct witnesses {
        double jobs;
        size_t users;
        size_t last_job; /* so that a job with several groups of files counts once */
    } able, slow;        /* that could have found it slow, and that did */
    double first, last;  /* when it was found slow */
};

struct target_tallies {
    struct keyset mounts, targets, users;
    struct target_tally *tallies; /* one for each of `targets` */
    size_t capacity, jobs;

    /* Set by tallies_agree: by mount, and then the most often slow first. */
    struct target_tally *agreed;
    size_t agreed_count;
};

void tallies_init(struct target_tallies *t);
void tallies_free(struct target_tallies *t);

/* These return false if memory runs out. */
bool tallies_add(struct target_tallies *t, const struct target_sightings *job);
bool tallies_agree(struct target_tallies *t);

/* Numbers the mounts of the agreed targets, and forgets all else. */
void tallies_anonymize(struct target_tallies *t);

json_t *json_agreed_targets(const struct target_tallies *t);

/* All that a merge needs, and its reader, whose SCAST_EINPUT comes without a message. */
json_t *json_tallies(const struct target_tallies *t);
scast_status tallies_read(struct target_tallies *t, const json_t *list, scast_error *err);
