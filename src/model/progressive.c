/* Designs a progressive layout: counts that grow with a file. */
#include <string.h>

#include "model/workload.h"

enum { MAX_STEPS = 4, MAX_ENDS = 64, MAX_ROUNDS = 20 };

/* Where the stripe size is not known, components end at multiples of the largest usual one. */
static const uint64_t USUAL_STRIPE = 4 << 20;

struct search {
    const struct workload *w;
    size_t choice_count, end_count;
    size_t choices[MAX_KNOTS]; /* the layouts of one stripe size, ascending */
    uint64_t ends[MAX_ENDS];   /* ascending */
};

/* Both are numbers in the search's lists, and rise from step to step. The last step has no end. */
struct ladder {
    size_t steps;
    size_t choice[MAX_STEPS], end[MAX_STEPS];
    double regret;
};

double progressive_mib_s(size_t *reached, const struct layout *layout, const double *mib_s,
                         double file_size)
{
    double time = 0;
    double start = 0;
    *reached = 0;
    for (size_t i = 0; i < layout->count && start < file_size; i++) {
        double end = smaller((double)layout->components[i].end, file_size);
        /* A single stripe lies on one target in any layout, so it costs a longer file nothing. */
        bool is_lead_in =
            i == 0 && end <= (double)layout->components->striping.stripe_size && end < file_size;
        time += (end - start) / file_size / mib_s[i + is_lead_in];
        start = end;
        *reached = i;
    }
    return 1 / time;
}

static void lay_out(struct layout *out, const struct search *s, const struct ladder *ladder)
{
    out->count = ladder->steps;
    for (size_t i = 0; i < ladder->steps; i++) {
        struct striping striping = s->w->stripings[s->choices[ladder->choice[i]]];
        uint64_t end = i + 1 < ladder->steps ? s->ends[ladder->end[i]] : TO_END_OF_FILE;
        out->components[i] = (struct component){.end = end, .striping = striping};
    }
}

/* Keeps the ladder if it is in order and better. */
static void offer(struct ladder *best, const struct search *s, struct ladder ladder)
{
    for (size_t i = 1; i < ladder.steps; i++)
        if (ladder.choice[i] <= ladder.choice[i - 1] ||
            (i + 1 < ladder.steps && ladder.end[i] <= ladder.end[i - 1]))
            return;
    struct layout layout = {0};
    lay_out(&layout, s, &ladder);
    double positions[MAX_STEPS] = {0};
    for (size_t i = 0; i < ladder.steps; i++)
        positions[i] = count_position(layout.components[i].striping.count);
    ladder.regret = 0;
    for (const struct workload_job *job = s->w->jobs; job < s->w->jobs + s->w->job_count; job++) {
        double mib_s[MAX_STEPS] = {0};
        for (size_t i = 0; i < ladder.steps; i++)
            mib_s[i] = job->mib_s[s->choices[ladder.choice[i]]];
        size_t reached;
        double whole = progressive_mib_s(&reached, &layout, mib_s, pattern_file_size(job->pattern));
        ladder.regret += regret_of(s->w, job, whole, positions[reached]) / (double)s->w->job_count;
    }
    if (ladder.regret < best->regret - 1e-12)
        *best = ladder;
}

/* Moves one count or one end at a time, while that helps. */
static void polish(struct ladder *best, const struct search *s)
{
    double before = HUGE_VAL;
    for (size_t round = 0; round < MAX_ROUNDS && best->regret < before; round++) {
        before = best->regret;
        for (size_t i = 0; i < best->steps; i++) {
            struct ladder other = *best;
            for (other.choice[i] = 0; other.choice[i] < s->choice_count; other.choice[i]++)
                offer(best, s, other);
            other = *best;
            for (other.end[i] = 0; i + 1 < best->steps && other.end[i] < s->end_count;
                 other.end[i]++)
                offer(best, s, other);
        }
    }
}

/* Cuts one step in two, and gives either part another count. */
static struct ladder add_step(const struct search *s, const struct ladder *from)
{
    struct ladder best = {.regret = HUGE_VAL};
    for (size_t at = 0; at < from->steps; at++) {
        struct ladder cut = *from;
        for (size_t i = cut.steps++; i > at; i--) {
            cut.choice[i] = cut.choice[i - 1];
            cut.end[i] = cut.end[i - 1];
        }
        for (cut.end[at] = 0; cut.end[at] < s->end_count; cut.end[at]++)
            for (size_t choice = 0; choice < s->choice_count; choice++) {
                struct ladder other = cut;
                other.choice[at + (choice > cut.choice[at])] = choice;
                offer(&best, s, other);
            }
    }
    polish(&best, s);
    return best;
}

/* A file that ends within a step does not pay for the next, so an end is the least doubling of the
 * stripe that holds some measured file. */
static void list_ends(struct search *s, uint64_t unit, double largest_file)
{
    for (uint64_t end = unit; (double)end < largest_file && s->end_count < MAX_ENDS; end *= 2)
        for (size_t i = 0; i < s->w->job_count; i++) {
            double size = pattern_file_size(s->w->jobs[i].pattern);
            if (size <= (double)end && (end == unit || 2 * size > (double)end)) {
                s->ends[s->end_count++] = end;
                break;
            }
        }
}

/* A file of one stripe uses one target whatever its count, so it need not be given more. */
static void spare_small_files(struct layout *layout)
{
    struct component *first = layout->components;
    if (first->striping.count > 1 && first->striping.stripe_size > 0 &&
        first->end > first->striping.stripe_size) {
        memmove(first + 1, first, layout->count++ * sizeof *first);
        *first = (struct component){
            .end = first->striping.stripe_size,
            .striping = {.count = 1, .stripe_size = first->striping.stripe_size}};
    }
}

void design_progressive(struct defaults *out, const struct workload *w, size_t single)
{
    out->smallest_file = HUGE_VAL;
    for (size_t i = 0; i < w->job_count; i++) {
        double size = pattern_file_size(w->jobs[i].pattern);
        if (!is_known(size) || w->model->platform.resource != RESOURCE_TARGETS)
            return;
        out->smallest_file = smaller(out->smallest_file, size);
        out->largest_file = larger(out->largest_file, size);
    }
    struct search s = {w};
    struct ladder start = {.steps = 1};
    uint64_t stripe_size = w->stripings[single].stripe_size;
    for (size_t j = 0; j < w->layout_count; j++)
        if (w->stripings[j].stripe_size == stripe_size) {
            start.choice[0] += j < single;
            s.choices[s.choice_count++] = j;
        }
    uint64_t unit = stripe_size ? stripe_size : USUAL_STRIPE;
    list_ends(&s, unit, out->largest_file);
    struct ladder best = {.regret = HUGE_VAL};
    offer(&best, &s, start);
    while (best.steps < MAX_STEPS) {
        struct ladder longer = add_step(&s, &best);
        if (longer.regret > best.regret - WORTHWHILE_SAVING)
            break;
        best = longer;
    }
    lay_out(&out->progressive, &s, &best);
    spare_small_files(&out->progressive);
}
