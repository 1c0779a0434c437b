#include "diagnose/spatiality.h"

#include "data/pattern.h"

/* The POSIX level moves this much more than was asked for only under data sieving. */
static const double MIN_SIEVING_RATIO = 1.2;

struct spatiality_vote {
    unsigned spatiality;
    enum sureness sureness;
};

static struct spatiality_vote strided_if(bool is_strided, enum sureness sureness)
{
    return (struct spatiality_vote){.spatiality = is_strided ? STRIDED : CONTIGUOUS,
                                    .sureness = sureness};
}

/* Segments of a shared file make every rank jump. In a file of its own a rank may jump now and
 * then, past a header, and still be contiguous. */
static bool jumps_enough(double jumps, double requests, double ranks, double passes)
{
    return jumps >= larger(2, 0.75 * ranks * passes) && (ranks > 1 || jumps >= requests / 10);
}

static struct spatiality_vote by_trace(struct spatial_evidence *evidence,
                                       const struct file_use *use,
                                       const struct request_order *steps)
{
    double all = (double)steps->adjoining + steps->forward + steps->backward;
    evidence->requests += all;
    evidence->adjoining += steps->adjoining;
    evidence->backward += steps->backward;
    /* A trace of MPI-IO shows where a call starts, and not the holes within it. */
    return strided_if(jumps_enough(steps->forward, all, use->ranks, 1),
                      use->is_aggregated ? SURE_LIKELY : SURE_EXACT);
}

/* An aggregator covers all that one call of every rank spans. If the ranks' blocks are b apart and
 * their requests t long, that is (P - 1) b + t bytes for P t, which gives b. */
static struct spatiality_vote by_aggregation(const struct file_use *use,
                                             const struct darshan_log *log)
{
    const struct file_usage *mpiio = log_file_usage(log, use->file, MODULE_MPIIO);
    const struct file_usage *posix = log_file_usage(log, use->file, MODULE_POSIX);
    /* Reads of a file that was also written include those that filled holes. */
    size_t operation = mpiio->flows[OPERATION_WRITE]->collective_calls > 0 &&
                               posix->flows[OPERATION_WRITE]->bytes > 0
                           ? OPERATION_WRITE
                           : use->operation;
    const struct access_stats *issued = mpiio->flows[operation];
    const struct access_stats *received = posix->flows[operation];
    double request = request_size(issued);
    double ranks = larger(use->ranks, 2);
    double excess = received->bytes / issued->bytes;
    double block =
        excess > MIN_SIEVING_RATIO ? request * (excess * ranks - 1) / (ranks - 1) : request;
    bool is_seen_whole = block < request_size(received) - request / 2;
    return strided_if(is_seen_whole && received->extent > 1.5 * ranks * block, SURE_GUESS);
}

static struct spatiality_vote by_counters(struct spatial_evidence *evidence,
                                          const struct file_use *use,
                                          const struct file_usage *posix)
{
    const struct access_stats *flow = use->received;
    double size = request_size(flow);
    double requests = request_count(flow);
    double rounds = larger(round(use->issued->bytes / larger(flow->extent, 1)), 1);
    /* Beginning at offset 0 counts as going back, and so may each small request. */
    evidence->requests += flow->calls;
    evidence->adjoining += flow->consecutive;
    evidence->backward +=
        larger(requests - flow->sequential - smaller(rounds, larger(posix->opens, 1)), 0);

    double jumps = 0;
    for (size_t i = 0; posix->gaps && i < MAX_TALLIES; i++)
        if (posix->gaps[i].bytes >= size / 2)
            jumps = larger(jumps, posix->gaps[i].count);
    jumps = smaller(jumps, flow->sequential - flow->consecutive); /* gaps count reads and writes */
    double passes = larger(smaller(rounds, posix->opens / use->ranks), 1);
    /* HDF5 jumps between its data and its metadata as well. */
    bool are_of_data =
        use->file->dataset_bytes == 0 || (jumps >= requests / 4 && jumps > 2 * passes);
    return strided_if(are_of_data && jumps_enough(jumps, requests, use->ranks, passes),
                      SURE_LIKELY);
}

static bool is_traced(const struct access_stats *flow)
{
    double steps = (double)flow->steps.adjoining + flow->steps.forward + flow->steps.backward;
    return steps > 0 && steps + flow->ranks >= flow->bulk_calls / 2;
}

/* ROMIO reads before HDF5's collective writes, and past the end of the file each such read leaves a
 * gap in the counters that the program never made. */
static bool reads_before_writing(const struct file_use *use, const struct darshan_log *log)
{
    const struct file_usage *mpiio = log_file_usage(log, use->file, MODULE_MPIIO);
    double writes = mpiio ? mpiio->flows[OPERATION_WRITE]->collective_calls : 0;
    return writes > 0 && log_file_usage(log, use->file, MODULE_POSIX)->switches >= writes;
}

static struct spatiality_vote classify(struct spatial_evidence *evidence,
                                       const struct file_use *use, const struct darshan_log *log)
{
    const struct file_usage *posix = log_file_usage(log, use->file, MODULE_POSIX);
    const struct log_file *file = use->file;
    bool is_sieved = !use->is_aggregated && use->operation == OPERATION_WRITE &&
                     use->received->bytes > MIN_SIEVING_RATIO * use->issued->bytes;
    /* An aggregator cannot join pieces that have holes between them. */
    bool is_broken_up = use->is_aggregated && use->received->bytes < use->received->extent / 2 &&
                        4 * request_size(use->received) <= request_size(use->issued) &&
                        use->received->consecutive < use->received->calls / 2;
    /* Ranks that each have a part of several datasets jump from one to the next. */
    if (is_sieved || is_broken_up ||
        (use->ranks > 1 && file->dataset_bytes > 1.5 * file->largest_dataset_bytes))
        return strided_if(true, SURE_LIKELY);
    /* The POSIX level has the better trace, but it shows the program only if MPI-IO added no
     * requests of its own. */
    bool is_passed_on = !use->is_aggregated && use->received->bytes < 1.01 * use->issued->bytes;
    const struct access_stats *own = is_passed_on ? use->received : use->issued;
    if (is_traced(own))
        return by_trace(evidence, use, &own->steps);
    if (!posix || use->received != posix->flows[use->operation])
        return strided_if(false, SURE_GUESS); /* no other level keeps offsets */
    if (!use->is_aggregated && file->dataset_bytes > 0 && reads_before_writing(use, log))
        return strided_if(false, SURE_GUESS);
    return use->is_aggregated ? by_aggregation(use, log) : by_counters(evidence, use, posix);
}

void spatial_evidence_add(struct spatial_evidence *evidence, const struct file_use *use,
                          const struct darshan_log *log)
{
    struct spatiality_vote vote = classify(evidence, use, log);
    evidence->bytes[vote.spatiality] += use->issued->bytes;
    evidence->bytes_by_sureness[vote.sureness] += use->issued->bytes;
}

unsigned spatiality_of(enum sureness *sureness, const struct spatial_evidence *evidence)
{
    *sureness = SURE_EXACT;
    for (size_t s = 0; s < SURE_UNKNOWN; s++)
        if (evidence->bytes_by_sureness[s] > evidence->bytes_by_sureness[*sureness])
            *sureness = (enum sureness)s;
    if (evidence->backward >= larger(2, evidence->requests / 10) &&
        evidence->adjoining < evidence->requests / 2)
        return RANDOM_ACCESS;
    return evidence->bytes[STRIDED] > evidence->bytes[CONTIGUOUS] ? STRIDED : CONTIGUOUS;
}
