/* Rules on the calls that reach the file system: their size, order and repetition. */
#include "diagnose/cost.h"

/* A call costs as much as moving this many bytes: at least, if a cache takes it, and at most, if it
 * waits for a server. */
static const double CHEAP_CALL = 4 * KIB;
static const double DEAR_CALL = MIB;

/* A stream's call only copies to its buffer, which can take as little as these seconds. */
static const double STREAM_CALL = 50e-9;

enum { MIN_CALLS_PER_OPEN = 8, COUNTLESS = 10000 };

/* Over a network, neither one process nor one target reaches these speeds. */
static const double MEMORY_READ = 2048 * MIB;
static const double MEMORY_ANY = 5120 * MIB;
static const double BEYOND_A_TARGET = 16384 * MIB;

/* A process that reads this fast probably finds a good part in its cache. */
static const double PARTLY_CACHED = 800 * MIB;

bool find_cached(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    double speed = speed_of_process(s);
    double targets = busy_targets(s);
    bool is_in_memory =
        !s->is_write && (!g->is_input || g->received.bytes > 2 * g->received.extent);
    if (group_bytes(g) < 64 * MIB || !(s->seconds > 0) || g->issued.nonblocking_calls > 0)
        return false;
    if (targets > 0 && group_bytes(g) / s->seconds > BEYOND_A_TARGET * targets)
        out->evidence = phrase_of("The %ss ran at %s/s on %.0f target%s.", verb_of(s),
                                  size_shown(group_bytes(g) / s->seconds).text, targets,
                                  plural((size_t)targets));
    else if (speed > (is_in_memory ? MEMORY_READ : MEMORY_ANY))
        out->evidence =
            phrase_of("The %ss ran at %s/s in each process.", verb_of(s), size_shown(speed).text);
    else
        return false;
    text_append(out->evidence.text, sizeof out->evidence.text,
                " Only a cache is that fast, so this speed says nothing of the file system.");
    return true;
}

/* The cost of `calls` small requests. A file that is read whole in a few of them is only small, and
 * one that is opened anew for every few is the matter of the rule for metadata. */
static bool cost_calls(struct symptom *out, const struct subject *s, double calls, double least)
{
    const struct access_stats *flow = &s->group->received;
    const struct file_group *g = s->group;
    double opens = g->open_seconds >= g->seconds / 4
                       ? g->opens
                       : smaller(g->opens, (double)g->files * s->procs);
    if (calls < MIN_CALLS_PER_OPEN * opens || is_brisk(s))
        return true;
    out->is_counted = calls >= COUNTLESS;
    return set_cost(out, s, share_of_calls(flow, calls, least),
                    share_of_calls(flow, calls, DEAR_CALL));
}

static bool syncs_each_write(const struct subject *s)
{
    return s->group->received.syncs > s->group->received.calls / 2;
}

bool find_random_access(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    const struct access_stats *flow = &g->received;
    /* With a sync after each write, their order makes no difference. */
    if (g->pattern.value[FEATURE_SPATIALITY] != RANDOM_ACCESS || g->is_aggregated ||
        request_size(flow) >= MIB || syncs_each_write(s) || flow->calls < 16 * s->procs ||
        g->largest_size < 16 * request_size(flow))
        return false;
    out->evidence = phrase_of(
        "Of %s %ss of %s, %.0f%% go backwards and only %.0f%% follow on from the last, "
        "so the cache can neither %s.",
        amount_shown(flow->calls).text, verb_of(s), size_shown(request_size(flow)).text,
        100 * larger(1 - flow->sequential / flow->calls, 0), 100 * flow->consecutive / flow->calls,
        s->is_write ? "join them nor send them in order" : "join them nor read ahead");
    return cost_calls(out, s, larger(flow->calls - flow->consecutive, 0), 4 * CHEAP_CALL);
}

bool find_tiny_requests(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    const struct access_stats *flow = &g->received;
    double size = request_size(flow);
    if (g->api == API_STDIO || flow->calls == 0) {
        out->evidence = phrase_of("The requests are tiny, %s each.", size_shown(size).text);
        return size <= CHEAP_CALL; /* the rule for stdio has their cost */
    }
    /* The client's cache joins requests that adjoin, so those may be smaller before they hurt. */
    bool is_scattered = flow->consecutive < flow->calls / 2 && flow->calls >= 16 * s->procs;
    double calls = is_scattered ? flow->small_calls : flow->tiny_calls;
    bool are_all = size <= (is_scattered ? 64 * KIB : 8 * KIB);
    bool are_many = share_of_calls(flow, flow->tiny_calls, 16 * CHEAP_CALL) > 0.5;
    if (!are_all && !are_many)
        return false;
    out->evidence = phrase_of("The file system gets %s %ss of %s%s%s.",
                              amount_shown(are_all ? flow->calls : flow->tiny_calls).text,
                              verb_of(s), are_all ? size_shown(size).text : "10 KiB or less",
                              is_scattered ? ", with gaps between" : "",
                              syncs_each_write(s) ? ", and a sync after each" : "");
    return cost_calls(out, s, are_all ? calls : flow->tiny_calls,
                      is_scattered || syncs_each_write(s) ? 4 * CHEAP_CALL : CHEAP_CALL / 4);
}

bool find_frequent_sync(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    const struct access_stats *flow = &g->received;
    bool is_stream = g->api == API_STDIO;
    /* A sync waits for a disk, and a flush of a stream only makes a call. */
    double dear = is_stream ? 64 * KIB : 4 * MIB;
    double writers = smaller(s->procs, g->is_aggregated ? g->received_ranks : INFINITY);
    double each = flow->syncs / s->procs;
    double between = flow->bytes / writers / larger(each, 1);
    if (each < 16 || flow->syncs < 4 * g->opens || between > dear)
        return false;
    out->evidence = phrase_of("Each writer %s %s times, once for every %s, and waits for it.",
                              is_stream ? "flushes" : "syncs", amount_shown(each).text,
                              size_shown(between).text);
    out->is_counted = flow->syncs >= COUNTLESS;
    return is_brisk(s) ||
           set_cost(out, s, dear / 256 / (dear / 256 + between), 4 * dear / (4 * dear + between));
}

bool find_stdio(struct symptom *out, const struct subject *s)
{
    const struct access_stats *flow = &s->group->issued;
    double size = flow->bytes / larger(flow->calls, 1);
    /* Larger requests pass by the stream's buffer, and are as good as any. */
    if (s->group->api != API_STDIO || size > 64 * KIB || flow->calls < 1000)
        return false;
    out->evidence =
        phrase_of("%s go through stdio, such as f%s or f%sf, in %s calls of %s.",
                  size_shown(flow->bytes).text, verb_of(s), s->is_write ? "print" : "scan",
                  amount_shown(flow->calls).text, size_shown(ceil(size)).text);
    cost_calls(out, s, flow->calls, 64);
    out->low = smaller(out->low, STREAM_CALL * flow->calls / s->procs);
    return true;
}

bool find_redundant_reads(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    double passes = g->issued.bytes / larger(g->received.extent, 1);
    /* A few passes over a rank's own part are epochs or repetitions, which the program means. */
    bool is_by_all = g->ranks_per_file >= 3 && passes >= 3 && passes >= g->ranks_per_file * 0.9;
    if (s->is_write || !g->is_input || g->received.extent <= (double)g->files ||
        g->received.bytes < g->issued.bytes / 2 || (!is_by_all && passes < 12))
        return false;
    out->evidence =
        phrase_of("%s are read from %s of data, which is %s times over%s.",
                  size_shown(g->issued.bytes).text, size_shown(g->received.extent).text,
                  amount_shown(passes).text, is_by_all ? ": every process reads all of it" : "");
    /* Later passes may have come from a cache already, and then there is little to gain. */
    if (speed_of_process(s) > PARTLY_CACHED)
        return true;
    return set_cost(out, s, (1 - 1 / passes) / 4, 1 - 1 / passes);
}

bool find_misaligned(struct symptom *out, const struct subject *s)
{
    const struct file_group *g = s->group;
    const struct access_stats *flow = &g->received;
    double stripe = (double)group_striping(g).stripe_size;
    double size = request_size(flow);
    /* Darshan tests offsets against the site's block size, which can be less than a stripe. */
    double misaligned = stripe > 0 && fmod(size, stripe) > 0 && size > stripe / 2
                            ? larger(flow->misaligned, request_count(flow))
                            : flow->misaligned;
    double pieces = flow->calls - flow->consecutive;
    if (!s->is_write || !s->is_shared || g->received_ranks < 2 || misaligned < flow->calls / 2 ||
        pieces < 4 * g->received_ranks)
        return false;
    /* Only the stripes at the two ends of what a rank writes in one piece are shared. */
    double shared = smaller(2 * (stripe > 0 ? stripe : MIB) * pieces / flow->bytes, 1);
    out->evidence = phrase_of("%.0f%% of the writes of %s start off a boundary, so processes share "
                              "up to %.0f%% of the stripes, and wait for each other's locks there.",
                              100 * smaller(misaligned / flow->calls, 1), size_shown(size).text,
                              ceil(100 * shared));
    /* Requests of a power of two that meet a boundary now and then fit a smaller stripe. Without a
     * layout, the block size is known to be the unit of locking only on GPFS. */
    bool may_fit = stripe == 0 && size >= 64 * KIB && exp2(ilogb(size)) == size &&
                   misaligned < 0.97 * flow->calls && !word_in(group_fs_type(g), "gpfs");
    return shared < 0.4 || may_fit || !is_slow(s) || set_cost(out, s, 0, 0.8 * shared);
}
