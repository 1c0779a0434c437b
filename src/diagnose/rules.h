/* The rules that look for causes of slow I/O. To add one, give it a code in findings.h, write its
 * function, and list it in rules.c. */
#pragma once

#include "base/units.h"
#include "diagnose/symptom.h"

/* What a rule looks at. For a rule of the whole job, only the first two are set. */
struct subject {
    const struct job_profile *profile;
    struct arena *scratch; /* a lack of memory sticks in it */
    const struct file_group *group;
    double seconds; /* of the slowest rank, without opens and stats */
    double procs;
    bool is_write, is_shared;
};

/* Returns whether it applies, and then has set the evidence and any cost. */
typedef bool rule_function(struct symptom *out, const struct subject *subject);

#define CODE(name) ((uint32_t)1 << FINDING_##name)

struct rule {
    enum finding code;
    bool is_of_job;
    rule_function *find;
    uint32_t explains; /* the codes that follow from this one, and go away with its remedy */
};

/* Root causes come first, since the later ones get only the time that is left. */
extern const struct rule RULES[];
extern const size_t RULE_COUNT;

/* Sets the symptoms of a profile and its groups. */
scast_status apply_rules(struct job_profile *profile, struct arena *scratch, scast_error *err);

/* rules_calls.c: the calls that reach the file system. */
rule_function find_cached, find_random_access, find_tiny_requests, find_frequent_sync, find_stdio,
    find_redundant_reads, find_misaligned;

/* rules_mpiio.c: what MPI-IO made of the program's calls. */
rule_function find_data_sieving, find_sparse_writes, find_independent_io, find_few_writers,
    find_collective_overhead;

/* rules_balance.c: how the work is spread over the ranks. */
rule_function find_rank_imbalance, find_stragglers, find_single_process;

/* rules_targets.c: slow targets, and too few. */
rule_function find_slow_target, find_one_stripe, find_few_stripes;

/* The targets of which find_slow_target can tell, from this group, whether they are slow. */
uint32_t *judged_targets(size_t *count, struct arena *arena, const struct job_profile *profile,
                         const struct file_group *group);

/* rules_files.c: sets of files that cut across the groups. */
rule_function find_python_imports, find_many_files, find_metadata, find_standard_streams;
