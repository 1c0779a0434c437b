/* job_stats looks like YAML but is none: a YAML reader loses "max:16777216", and turns the id
 * 123.1000 into 123.1. The release is never asked for, as vendors' numbers mean other forms. */
#include "monitor/lustre_lines.h"

static struct sample sample_for(enum sample_kind kind, const struct lustre_server *server)
{
    struct sample sample = sample_of(kind);
    sample.server = *server->name ? server->name : NULL;
    if (*server->target) {
        sample.target = server->target;
        (void)is_lustre_target(&sample.index, server->target);
    }
    sample.origin = sample.server;
    return sample;
}

static void drop_entry(struct dump_reader *reader, struct lustre_server *server)
{
    dump_note_damage(reader);
    *server->wrapped = '\0';
    server->has_entry = false;
    server->is_damaged = true;
}

static void begin_entry(struct lustre_server *server)
{
    server->entry = sample_for(SAMPLE_COUNTER, server);
    server->has_entry = server->has_begun = true;
    server->former_counters = server->counters;
    server->counters = 0;
    server->has_later_counter = false;
}

static scast_status end_entry(struct dump_reader *reader, struct lustre_server *server,
                              scast_error *err)
{
    if (*server->wrapped)
        drop_entry(reader, server);
    bool has_entry = server->has_entry;
    server->has_entry = false;
    if (server->section == IN_STATS && server->has_later_counter) /* a 0 has no line */
        server->entry.has_bytes[0] = server->entry.has_bytes[1] = true;
    return has_entry ? dump_give(reader, &server->entry, err) : SCAST_OK;
}

static scast_status end_section(struct dump_reader *reader, struct lustre_server *server,
                                scast_error *err)
{
    TRY(end_entry(reader, server, err));
    bool is_list = server->section == IN_JOB_STATS && !server->is_damaged;
    struct sample end = sample_for(SAMPLE_LIST_END, server);
    server->section = IN_NOTHING;
    return is_list ? dump_give(reader, &end, err) : SCAST_OK;
}

static scast_status begin_section(struct dump_reader *reader, struct lustre_server *server,
                                  bool is_of_jobs, const char *target, scast_error *err)
{
    TRY(end_section(reader, server, err));
    if (!*target && server->unnamed[is_of_jobs]++ > 0 && reader->request->needs_names)
        return FAIL(err, SCAST_EINPUT,
                    "line %zu begins a second target without a name; run lctl get_param without -n",
                    reader->line);
    server->section = is_of_jobs ? IN_JOB_STATS : IN_STATS;
    (void)text_copy(server->target, sizeof server->target, target);
    server->has_begun = server->is_damaged = false;
    server->counters = 0;
    return SCAST_OK;
}

/* The last three parts of a parameter's name or path. */
struct parameter {
    char device[NAME_SIZE], target[NAME_SIZE], file[NAME_SIZE];
};

/* False unless it is a parameter of a target. */
static bool parse_parameter(struct parameter *out, const char *text, size_t length)
{
    *out = (struct parameter){0};
    char *parts[] = {out->file, out->target, out->device};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t start = length;
        while (start > 0 && text[start - 1] != '.' && text[start - 1] != '/')
            start--;
        if (length - start < NAME_SIZE)
            memcpy(parts[i], text + start, length - start);
        length = start > 0 ? start - 1 : 0;
    }
    uint32_t index;
    return is_lustre_target(&index, out->target) && text_is_printable(out->target);
}

scast_status lustre_take_path(struct dump_reader *reader, struct lustre_server *server,
                              const char *path, scast_error *err)
{
    struct parameter name;
    if (!parse_parameter(&name, path, strlen(path)) || !word_in(name.file, "job_stats stats"))
        return end_section(reader, server, err);
    return begin_section(reader, server, strcmp(name.file, "job_stats") == 0, name.target, err);
}

static scast_status give_space(struct dump_reader *reader, const struct parameter *name,
                               const char *value, scast_error *err)
{
    struct sample state = sample_of(SAMPLE_STATE);
    state.target = name->target;
    (void)is_lustre_target(&state.index, name->target);
    bool is_free = strcmp(name->file, "kbytesavail") == 0;
    *(is_free ? &state.free_bytes : &state.capacity_bytes) = scan_real(value) * 1024;
    return dump_give(reader, &state, err);
}

static bool is_first_line(const char *text)
{
    const char *rest = after_prefix(text, "snapshot_time ");
    return strcmp(text, "job_stats:") == 0 || (rest && is_digit(*skip_blanks(rest)));
}

/* NAME=VALUE, where the value may be the section's first line. */
static scast_status take_heading(struct dump_reader *reader, struct lustre_server *server,
                                 const char *text, const char *value, bool is_whole,
                                 scast_error *err)
{
    struct parameter name;
    bool is_of_target = parse_parameter(&name, text, (size_t)(value - 1 - text));
    bool is_of_jobs = is_of_target && strcmp(name.file, "job_stats") == 0;
    if (is_of_jobs || (is_of_target && strcmp(name.file, "stats") == 0 &&
                       strcmp(name.device, "obdfilter") == 0)) {
        /* lctl get_param -H repeats the name on every line. */
        bool goes_on = server->section == (is_of_jobs ? IN_JOB_STATS : IN_STATS) && *value &&
                       !is_first_line(value) && strcmp(server->target, name.target) == 0;
        if (!goes_on)
            TRY(begin_section(reader, server, is_of_jobs, name.target, err));
        return SCAST_OK;
    }
    TRY(end_section(reader, server, err));
    server->section = IN_OTHER_PARAMETER;
    if (is_of_target && is_whole && word_in(name.file, "kbytesavail kbytestotal"))
        return give_space(reader, &name, value, err);
    return SCAST_OK;
}

static scast_status take_job_id(struct dump_reader *reader, struct lustre_server *server,
                                const char *id, scast_error *err)
{
    if (server->section != IN_JOB_STATS)
        TRY(begin_section(reader, server, true, "", err));
    TRY(end_entry(reader, server, err));
    begin_entry(server);
    server->entry.job_id = server->job_id;
    size_t length = strlen(id);
    bool is_quoted = length >= 2 && id[0] == '"' && id[length - 1] == '"';
    if (!copy_name(server->job_id, id + is_quoted, is_quoted ? length - 2 : length, is_quoted))
        drop_entry(reader, server);
    return SCAST_OK;
}

/* { samples: 1, unit: bytes, min: 1, max: 1, sum: 1, ... } */
static const char *find_job_numbers(const char **unit, const char **sum, const char *text)
{
    const char *samples = strstr(text, "samples:");
    *unit = samples ? strstr(samples, "unit:") : NULL;
    *sum = *unit ? strstr(*unit, "sum:") : NULL;
    if (!*unit || text[strlen(text) - 1] != '}')
        return NULL;
    *unit = skip_blanks(*unit + strlen("unit:"));
    *sum = *sum ? skip_blanks(*sum + strlen("sum:")) : NULL;
    return skip_blanks(samples + strlen("samples:"));
}

/* 1 samples [bytes] MIN MAX SUM [SUMSQ] */
static const char *find_total_numbers(const char **unit, const char **sum, const char *text)
{
    *unit = strstr(text, " samples [");
    if (!*unit)
        return NULL;
    *unit += strlen(" samples [");
    *sum = *unit;
    for (int word = 0; word < 3; word++)
        *sum = skip_blanks(*sum + strcspn(*sum, " \t"));
    *sum = **sum ? *sum : NULL;
    return skip_blanks(text);
}

/* Which of read and write counts bytes, and which time, differs by release; the unit tells. */
static bool take_transfers(struct lustre_server *server, unsigned operation, const char *text,
                           bool is_whole)
{
    struct sample *entry = &server->entry;
    const char *unit;
    const char *sum_text = NULL;
    const char *calls_text = server->section == IN_JOB_STATS
                                 ? find_job_numbers(&unit, &sum_text, text)
                                 : find_total_numbers(&unit, &sum_text, text);
    uint64_t calls;
    uint64_t sum;
    if (!calls_text || !scan_count(&calls, calls_text))
        return false;
    bool is_bytes = after_prefix(unit, "bytes");
    if (!is_bytes && !after_prefix(unit, "usec"))
        return true;
    const char *end = sum_text ? scan_count(&sum, sum_text) : NULL;
    if (!end || (*end ? !strchr(" \t,}", *end) : !is_whole))
        return false;
    if (is_bytes && entry->has_bytes[operation])
        return false; /* the line that began another entry was lost */
    if (is_bytes) {
        entry->bytes[operation] = sum;
        entry->has_bytes[operation] = true;
    } else {
        entry->busy_seconds[operation] = (double)sum / 1e6;
    }
    if (!is_bytes || isnan(entry->calls[operation]))
        entry->calls[operation] = (double)calls;
    return true;
}

static bool is_named(const char *text, size_t length, const char *name)
{
    return length == strlen(name) && memcmp(text, name, length) == 0;
}

static void take_entry_line(struct dump_reader *reader, struct lustre_server *server,
                            const char *text, size_t length, bool is_whole)
{
    const char *value = skip_blanks(text + length);
    value = skip_blanks(value + (*value == ':'));
    bool is_job = server->section == IN_JOB_STATS;
    bool is_read = is_named(text, length, "read_bytes") || is_named(text, length, "read");
    if (is_read || is_named(text, length, "write_bytes") || is_named(text, length, "write")) {
        if (is_job && text[strlen(text) - 1] != '}' &&
            text_copy(server->wrapped, sizeof server->wrapped, text))
            return;
        server->counters++;
        if (!take_transfers(server, is_read ? OPERATION_READ : OPERATION_WRITE, value, is_whole))
            drop_entry(reader, server);
    } else if (is_job ? *value == '{' : strstr(value, " samples [") != NULL) {
        server->counters++;
        server->has_later_counter = true;
    } else if (is_named(text, length, "start_time")) {
        server->entry.started = scan_real(value);
    } else if (is_named(text, length, "snapshot_time")) {
        /* Lustre 2.15.0 and 2.15.1 count from the server's boot. */
        double time = scan_real(value);
        *(is_job ? &server->entry.active : &server->entry.time) = time > 1e9 ? time : NAN;
    }
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (text[length] && text[length] != ' ' && text[length] != '\t' && text[length] != ':' &&
           text[length] != '=')
        length++;
    return length;
}

scast_status lustre_take_line(struct dump_reader *reader, struct lustre_server *server,
                              const char *text, bool is_whole, scast_error *err)
{
    text = skip_blanks(text);
    size_t length = name_length(text);
    if (length > 0 && text[length] == '=') {
        TRY(take_heading(reader, server, text, text + length + 1, is_whole, err));
        text = skip_blanks(text + length + 1);
        length = name_length(text);
    }
    const char *id = after_prefix(text, "- job_id:");
    if (id)
        return take_job_id(reader, server, skip_blanks(id), err);
    if (is_named(text, length, "job_stats") && is_first_line(text)) {
        if (server->section != IN_JOB_STATS || server->has_begun)
            TRY(begin_section(reader, server, true, "", err));
        server->has_begun = true;
    } else if (is_named(text, length, "snapshot_time") && is_first_line(text) &&
               server->section != IN_OTHER_PARAMETER) {
        if (server->section != IN_STATS || server->has_begun)
            TRY(begin_section(reader, server, false, "", err));
        begin_entry(server);
    } else if (server->section == IN_STATS && !server->has_begun && strstr(text, " samples [")) {
        begin_entry(server); /* enable_stats_header=0 */
    }
    if (*server->wrapped && strstr(text, "samples:")) {
        drop_entry(reader, server);
    } else if (*server->wrapped) {
        char joined[2 * sizeof server->wrapped] = "";
        text_append(joined, sizeof joined, "%s%s", server->wrapped, text);
        *server->wrapped = '\0';
        take_entry_line(reader, server, joined, name_length(joined), is_whole);
    } else if (server->has_entry) {
        take_entry_line(reader, server, text, length, is_whole);
    }
    server->is_damaged |= !is_whole && *text && !strchr("}:=", text[strlen(text) - 1]);
    return SCAST_OK;
}

/* Only the last entry can have been cut off, which must not pass for a counter that fell to 0. */
scast_status lustre_finish(struct dump_reader *reader, struct lustre_server *server,
                           scast_error *err)
{
    const bool *has_bytes = server->entry.has_bytes;
    bool is_short = server->section == IN_JOB_STATS && server->has_entry &&
                    server->counters < size_max(server->former_counters, 1);
    bool lacks_bytes = !has_bytes[OPERATION_WRITE] && !server->has_later_counter;
    server->is_damaged |= reader->source->is_cut_short || is_short;
    if (server->has_entry && lacks_bytes && (server->is_damaged || has_bytes[OPERATION_READ]))
        drop_entry(reader, server);
    return end_section(reader, server, err);
}
