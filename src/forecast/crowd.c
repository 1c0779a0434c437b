#include "forecast/crowd.h"

#include <stdlib.h>
#include <string.h>

/* So many that have left keep their names, so that a late event of theirs is no error. */
enum { LEAVERS_KEPT = 4096 };

struct name {
    char text[NAME_SIZE];
};

struct crowd crowd_new(struct crowd_scale scale, size_t memory_size)
{
    return (struct crowd){scale, memory_size, INT64_MIN, {.key_size = sizeof(struct name)}};
}

static void leave(struct member *member)
{
    free(member->memory);
    free(member->waiting);
    *member = (struct member){.has_left = true};
}

void crowd_free(struct crowd *crowd)
{
    for (size_t i = 0; i < crowd->staying_count; i++)
        leave(crowd_member(crowd, i));
    keyset_free(&crowd->names);
    free(crowd->members);
    free(crowd->staying);
    shares_free(crowd->space);
    *crowd = crowd_new(crowd->scale, crowd->memory_size);
}

static scast_status make_name(struct name *out, const char *text, scast_error *err)
{
    memset(out, 0, sizeof *out);
    if (!*text || !text_is_printable(text) || !text_copy(out->text, NAME_SIZE, text))
        return FAIL(err, SCAST_EINPUT, "a job's name is printable text of 1 to %d bytes",
                    NAME_SIZE - 1);
    return SCAST_OK;
}

/* The member gets its own block, with its memory and then its targets. */
static scast_status admit(struct crowd *crowd, const char *text, struct member member,
                          scast_error *err)
{
    struct name name;
    uint32_t number;
    TRY(make_name(&name, text, err));
    if (keyset_find(&crowd->names, &name, &number) && !crowd->members[number].has_left)
        return FAIL(err, SCAST_EINPUT, "job '%s' has started already", text);
    if (crowd->staying_count == MOST_MEMBERS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d jobs at a time", MOST_MEMBERS);
    float *block = calloc(crowd->memory_size + member.io.target_count + 1, sizeof *block);
    if (!block ||
        !array_reserve(&crowd->members, &crowd->member_capacity, crowd->names.count + 1,
                       sizeof member) ||
        !array_reserve(&crowd->staying, &crowd->staying_capacity, crowd->staying_count + 1,
                       sizeof number) ||
        !keyset_add(&crowd->names, &name, &number)) {
        free(block);
        return FAIL_MEMORY(err);
    }
    if (member.memory)
        memcpy(block, member.memory, crowd->memory_size * sizeof *block);
    if (member.io.target_count > 0)
        member.io.targets = memcpy(block + crowd->memory_size, member.io.targets,
                                   member.io.target_count * sizeof *member.io.targets);
    member.memory = block;
    crowd->members[number] = member;
    crowd->staying[crowd->staying_count++] = number;
    return SCAST_OK;
}

scast_status crowd_join(struct crowd *crowd, const char *name, double start,
                        const struct io_job *job, size_t tag, scast_error *err)
{
    TRY(check_times(start, INFINITY, err));
    TRY(admit(crowd, name,
              (struct member){tag, crowd->joined, start, INFINITY, *job, footprint_of(job)}, err));
    crowd->joined++;
    return SCAST_OK;
}

scast_status crowd_copy(struct crowd *out, const struct crowd *crowd, scast_error *err)
{
    *out = crowd_new(crowd->scale, crowd->memory_size);
    out->step = crowd->step;
    out->joined = crowd->joined;
    for (size_t i = 0; i < crowd->staying_count; i++) {
        struct member member = *crowd_member(crowd, i);
        member.waiting = NULL;
        member.waiting_count = member.waiting_capacity = 0;
        TRY(admit(out, crowd_name(crowd, i), member, err));
    }
    out->present = crowd->present;
    return SCAST_OK;
}

static scast_status find(struct member **out, const struct crowd *crowd, const char *text,
                         scast_error *err)
{
    struct name name;
    uint32_t number;
    TRY(make_name(&name, text, err));
    if (!keyset_find(&crowd->names, &name, &number))
        return FAIL(err, SCAST_EINPUT, "job '%s' has not started", text);
    *out = &crowd->members[number];
    return SCAST_OK;
}

scast_status crowd_end(struct crowd *crowd, const char *name, double end, scast_error *err)
{
    struct member *member;
    TRY(find(&member, crowd, name, err));
    if (member->has_left)
        return SCAST_OK;
    TRY(check_times(member->start, isfinite(end) ? end : NAN, err));
    member->end = end;
    return SCAST_OK;
}

scast_status crowd_request(struct crowd *crowd, const char *name, double bytes, double start,
                           double end, scast_error *err)
{
    struct member *m;
    TRY(find(&m, crowd, name, err));
    TRY(check_request(start, end, bytes, err));
    if (m->has_left)
        return SCAST_OK;
    if (m->waiting_count == MAX_TRACE_REQUESTS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d requests between two forecasts",
                    MAX_TRACE_REQUESTS);
    if (!array_reserve(&m->waiting, &m->waiting_capacity, m->waiting_count + 1, sizeof *m->waiting))
        return FAIL_MEMORY(err);
    m->waiting[m->waiting_count++] = (struct request){start, end, (float)bytes};
    return SCAST_OK;
}

/* Keeps a stream that never ends within bounds. If memory is short, that can wait. */
static void forget_leavers(struct crowd *crowd)
{
    struct keyset names = {.key_size = sizeof(struct name)};
    size_t capacity = crowd->staying_count + 1;
    struct member *members = calloc(capacity, sizeof *members);
    bool has_room = members != NULL;
    for (size_t i = 0; i < crowd->staying_count && has_room; i++) {
        uint32_t number;
        members[i] = *crowd_member(crowd, i);
        has_room = keyset_add(&names, crowd_name(crowd, i), &number);
    }
    keyset_free(has_room ? &crowd->names : &names);
    free(has_room ? crowd->members : members);
    if (!has_room)
        return;
    crowd->names = names;
    crowd->members = members;
    crowd->member_capacity = capacity;
    for (uint32_t i = 0; i < crowd->staying_count; i++)
        crowd->staying[i] = i;
}

static bool has_ended_by(const struct member *member, const struct crowd *crowd, int64_t step)
{
    return in_steps(member->end, crowd->scale.step) <= (double)step;
}

scast_status crowd_advance(struct crowd *crowd, int64_t step, scast_error *err)
{
    if (crowd->names.count > 2 * crowd->staying_count + LEAVERS_KEPT)
        forget_leavers(crowd);
    double elapsed = crowd->step == INT64_MIN ? 1 : (double)(step - crowd->step);
    size_t kept = 0;
    crowd->step = step;
    crowd->present = 0;
    for (size_t i = 0; i < crowd->staying_count; i++) {
        uint32_t number = crowd->staying[i];
        struct member *member = &crowd->members[number];
        if (has_ended_by(member, crowd, step)) {
            leave(member);
            continue;
        }
        member->age = (double)step - in_steps(member->start, crowd->scale.step);
        crowd->staying[kept++] = number;
        if (member->age <= -1)
            continue;
        crowd->staying[kept - 1] = crowd->staying[crowd->present];
        crowd->staying[crowd->present++] = number;
        member_observe(member, crowd, elapsed);
    }
    crowd->staying_count = kept;
    return shares_expect(crowd, err);
}

int64_t crowd_next_step(const struct crowd *crowd)
{
    int64_t next = INT64_MAX;
    for (size_t i = 0; i < crowd->staying_count; i++) {
        const struct member *member = crowd_member(crowd, i);
        int64_t first = step_holding(member->start, crowd->scale.step);
        first = first > crowd->step ? first : crowd->step + 1;
        if (first < next && !has_ended_by(member, crowd, first))
            next = first;
    }
    return next;
}
