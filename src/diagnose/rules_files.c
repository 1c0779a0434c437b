/* Rules on sets of files that cut across the groups. They count files without data as well. */
#include "diagnose/cost.h"

/* A file below this size costs more in being reached than in being moved. */
static const double SMALL_FILE = MIB;

/* An open that takes this long is of a named pipe, and waits for the other end. */
static const double PIPE_SECONDS = 30;

/* An import searches each folder of a path that is about this long, and the log has only the find.
 */
static const double FOLDERS_SEARCHED = 5;

enum { MANY_FILES = 100, MANY_CALLS = 16 };

enum file_set { SET_PYTHON, SET_STREAMS, SET_OTHERS };

/* The time of a set is that of its slowest rank, which a log shows only within a range. */
struct set_time {
    size_t files;
    double opens, stats, bytes;
    double ranks;                   /* the most on one file, or with files of their own */
    double low, high;               /* of what the set costs */
    double all_seconds;             /* in the set's files, summed over the ranks */
    double rank_seconds;            /* the part of it that `low` and `high` are about */
    const struct log_file *example; /* with the most of that */
    double example_seconds;
};

static enum file_set set_of(const struct log_file *file)
{
    return file->is_standard_stream ? SET_STREAMS
           : file->is_python_module ? SET_PYTHON
                                    : SET_OTHERS;
}

/* The part of a file's time that a set is blamed for. That is all of it for imports and streams. Of
 * other files it is the opens and stats, and with `counts_small` the data of small ones too. */
static double blamed_share(const struct file_usage *usage, enum file_set set, bool counts_small)
{
    double bytes = usage->flows[0]->bytes + usage->flows[1]->bytes;
    double calls = usage->flows[0]->calls + usage->flows[1]->calls;
    if (usage->rank_meta_seconds > PIPE_SECONDS * (usage->opens + usage->stats) &&
        bytes < SMALL_FILE)
        return 0;
    if (set != SET_OTHERS ||
        (counts_small && bytes <= SMALL_FILE * usage->opens && calls <= 8 * usage->opens))
        return 1;
    return open_time_share(usage) * usage->rank_meta_seconds / usage->rank_seconds;
}

/* Where every rank opens a file once or twice, its slowest rank is slow from moving the data. */
static double slowest_blamed(const struct file_usage *usage, double share)
{
    bool is_opened_alike = share < 1 && usage->opens + usage->stats <= 4.0 * usage->ranks;
    double mean = usage->rank_seconds / (double)usage->ranks;
    return share * (is_opened_alike ? smaller(usage->seconds, 2 * mean) : usage->seconds);
}

static struct set_time time_of(const struct subject *s, enum file_set set, bool counts_small)
{
    const struct darshan_log *log = s->profile->log;
    struct set_time sum = {.files = 0};
    double *of_rank = ARENA_NEW(s->scratch, double, log->procs);
    double leaders = 0;
    for (size_t i = 0; of_rank && i < log->file_count; i++) {
        const struct log_file *file = &log->files[i];
        if (set_of(file) != set)
            continue;
        sum.files++;
        static const enum module levels[] = {MODULE_POSIX, MODULE_STDIO};
        for (size_t level = 0; level < COUNT_OF(levels); level++) {
            const struct file_usage *usage = log_file_usage(log, file, levels[level]);
            if (!usage || usage->rank_seconds <= 0)
                continue;
            double share = blamed_share(usage, set, counts_small);
            sum.opens += usage->opens;
            sum.stats += usage->stats;
            sum.bytes += usage->flows[0]->bytes + usage->flows[1]->bytes;
            sum.all_seconds += usage->rank_seconds;
            sum.rank_seconds += share * usage->rank_seconds;
            sum.ranks = larger(sum.ranks, usage->ranks);
            leaders += of_rank[usage->lead_rank] == 0 && share > 0;
            of_rank[usage->lead_rank] += slowest_blamed(usage, share);
            sum.high = larger(sum.high, of_rank[usage->lead_rank]);
            if (share * usage->rank_seconds > sum.example_seconds) {
                sum.example_seconds = share * usage->rank_seconds;
                sum.example = file;
            }
        }
    }
    sum.ranks = larger(larger(sum.ranks, leaders), 1);
    sum.high = smaller(sum.high, s->profile->io_seconds);
    sum.low = smaller(sum.rank_seconds / sum.ranks, sum.high) / 2;
    return sum;
}

static bool take_cost(struct symptom *out, const struct set_time *time)
{
    out->low = time->low;
    out->high = time->high;
    out->files = time->files;
    out->example = time->example;
    return true;
}

bool find_python_imports(struct symptom *out, const struct subject *s)
{
    bool has_modules = false;
    for (size_t g = 0; g < s->profile->group_count; g++)
        has_modules |= s->profile->groups[g].is_python;
    struct set_time time = has_modules ? time_of(s, SET_PYTHON, false) : (struct set_time){0};
    if (time.files < MANY_FILES / 2)
        return false;
    out->evidence = phrase_of(
        "Python's imports touch %s%s files, with %s opens and %s stats for %s. The log has up to "
        "%s s of that in a process, and misses the searches that fail.",
        log_lacks_files(s->profile->log) ? "at least " : "", amount_shown((double)time.files).text,
        amount_shown(time.opens).text, amount_shown(time.stats).text, size_shown(time.bytes).text,
        figure_shown(time.high).text);
    out->unlogged = (FOLDERS_SEARCHED - 1) * time.high;
    out->is_counted = time.files >= MANY_FILES;
    return take_cost(out, &time);
}

/* Whether the opens go to many files, and not again and again to a few. */
static bool are_many(const struct set_time *time)
{
    return time->files >= MANY_FILES && time->example_seconds < time->rank_seconds / 4;
}

bool find_many_files(struct symptom *out, const struct subject *s)
{
    if (s->profile->log->file_count < MANY_FILES)
        return false;
    struct set_time time = time_of(s, SET_OTHERS, true);
    /* One small file for each rank is no flood, so there only the opens count. */
    if ((double)time.files < 8 * time.ranks)
        time = time_of(s, SET_OTHERS, false);
    if (!are_many(&time) || (time.rank_seconds < time.all_seconds / 4 && time.low < 30))
        return false;
    out->evidence = phrase_of(
        "The job uses %s%s files of %s on average, with %s opens and %s stats. Reaching them takes "
        "%.0f%% of the time spent on them.",
        log_lacks_files(s->profile->log) ? "at least " : "", amount_shown((double)time.files).text,
        size_shown(ceil(time.bytes / (double)time.files)).text, amount_shown(time.opens).text,
        amount_shown(time.stats).text, 100 * time.rank_seconds / larger(time.all_seconds, 1e-9));
    return time.all_seconds > 0 && take_cost(out, &time);
}

bool find_metadata(struct symptom *out, const struct subject *s)
{
    struct set_time time = time_of(s, SET_OTHERS, false);
    double calls = time.opens + time.stats;
    bool is_busy = calls >= MANY_CALLS * time.ranks || calls >= 1000;
    /* A file that is opened anew for every few requests loses its cache and its readahead too. */
    if (time.opens >= MANY_CALLS * time.ranks * (double)time.files)
        time.high = larger(time.high, time_of(s, SET_OTHERS, true).high);
    if (are_many(&time) || !time_matters(time.high, s->profile->log->run_seconds) ||
        time.rank_seconds < time.all_seconds * (is_busy ? 0.25 : 0.5))
        return false;
    out->evidence =
        phrase_of("%s opens and %s stat%s of %zu file%s take %.0f%% of the time spent on %s.%s",
                  amount_shown(time.opens).text, amount_shown(time.stats).text,
                  time.stats == 1 ? "" : "s", time.files, plural(time.files),
                  100 * time.rank_seconds / time.all_seconds, time.files == 1 ? "it" : "them",
                  !is_busy          ? " They are few, so the metadata server was slow to answer."
                  : time.stats == 0 ? " Darshan may have missed the stats."
                                    : "");
    take_cost(out, &time);
    out->low = is_busy ? out->low : 0;
    out->is_counted = is_busy;
    /* Darshan does not see the stat calls of every C library, and one costs as much as an open. */
    out->unlogged = is_busy && time.stats == 0 ? time.high : 0;
    return true;
}

bool find_standard_streams(struct symptom *out, const struct subject *s)
{
    const struct darshan_log *log = s->profile->log;
    if (!time_matters(log->totals[MODULE_STDIO].seconds, log->run_seconds))
        return false;
    struct set_time time = time_of(s, SET_STREAMS, false);
    if (!time_matters(time.high, log->run_seconds))
        return false;
    out->evidence = phrase_of("Moving %s through the standard streams, such as by printf, takes "
                              "%s s in the slowest process.",
                              size_shown(time.bytes).text, figure_shown(time.high).text);
    return take_cost(out, &time);
}
