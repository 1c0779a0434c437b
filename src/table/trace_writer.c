#include "table/trace_writer.h"

#include <stdlib.h>
#include <string.h>

const char *const TRACE_TABLE_NAMES[TRACE_TABLES] = {"jobs.csv", "transfers.csv"};

scast_status transfer_rows_add(struct transfer_rows *rows, struct transfer_row row,
                               scast_error *err)
{
    TRY_MEMORY(array_reserve(&rows->list, &rows->capacity, rows->count + 1, sizeof row), err);
    rows->list[rows->count++] = row;
    return SCAST_OK;
}

void traced_job_span(struct traced_job *job, const struct transfer_rows *rows)
{
    job->start = INFINITY;
    job->end = -INFINITY;
    for (size_t i = 0; i < rows->count; i++) {
        job->start = smaller(job->start, rows->list[i].start);
        job->end = larger(job->end, rows->list[i].end);
    }
}

static void add(struct trace_text *text, enum trace_table table, struct phrase part)
{
    struct content *to = &text->tables[table];
    size_t length = strlen(part.text);
    text->failed |= !array_reserve(&to->bytes, &text->capacities[table], to->size + length + 1, 1);
    if (text->failed)
        return;
    memcpy(to->bytes + to->size, part.text, length + 1);
    to->size += length;
}

void trace_text_add_headers(struct trace_text *text)
{
    add(text, JOBS_TABLE, phrase_of("experiment,job,start_s,end_s"));
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++)
        add(text, JOBS_TABLE, phrase_of(",%s", job_setting_name(s)));
    add(text, JOBS_TABLE,
        phrase_of(",targets%s\n", text->is_imported ? ",application,resolution_s" : ""));
    add(text, TRANSFERS_TABLE, phrase_of("experiment,job,rank,bytes,start_s,end_s\n"));
}

struct phrase trace_name_of(const char *text)
{
    struct phrase name = phrase_of("%s", *text ? text : "_");
    for (char *c = name.text; *c; c++)
        if (strchr(",;\"|", *c) || (c == name.text && strchr("=+-@' ", *c)) || (*c == ' ' && !c[1]))
            *c = '_';
    char *rest = name.text + strspn(name.text, "0123456789");
    if (strcmp(rest, ".0") == 0) /* it would be read as a number */
        *rest = '_';
    return name;
}

void trace_text_add_job(struct trace_text *text, const struct traced_job *job,
                        const struct transfer_rows *rows, double origin)
{
    add(text, JOBS_TABLE,
        phrase_of("%s,%s,%.6f,%.6f", job->experiment, job->name, job->start - origin,
                  job->end - origin));
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++)
        add(text, JOBS_TABLE, phrase_of(",%s", job_setting_cell(s, job->io.setting[s]).text));
    add(text, JOBS_TABLE, phrase_of(","));
    for (size_t t = 0; t < job->io.target_count; t++)
        add(text, JOBS_TABLE, phrase_of("%s%u", t > 0 ? "+" : "", job->io.targets[t]));
    if (text->is_imported) {
        const char *application = job->io.application;
        add(text, JOBS_TABLE,
            phrase_of(",%s,%s", *application ? trace_name_of(application).text : "",
                      job->resolution > 0 ? phrase_of("%.6g", job->resolution).text : ""));
    }
    add(text, JOBS_TABLE, phrase_of("\n"));
    for (const struct transfer_row *r = rows->list; r && r < rows->list + rows->count; r++)
        add(text, TRANSFERS_TABLE,
            phrase_of("%s,%s,%u,%llu,%.6f,%.6f\n", job->experiment, job->name, r->rank,
                      (unsigned long long)r->bytes, r->start - origin, r->end - origin));
}

void trace_text_free(struct trace_text *text)
{
    for (size_t table = 0; table < TRACE_TABLES; table++)
        free(text->tables[table].bytes);
    *text = (struct trace_text){0};
}
