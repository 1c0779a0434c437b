#include "monitor/dump.h"

#include <stdlib.h>

#include "monitor/dump_reader.h"

static const struct form {
    const char *name;
    bool (*shows)(const char *line);
    scast_status (*read)(struct dump_reader *reader, scast_error *err);
} FORMS[] = {
    [DUMP_LUSTRE] = {"lustre", shows_lustre, read_lustre},
    [DUMP_PROMETHEUS_TEXT] = {"prometheus-text", shows_prometheus_text, read_prometheus_text},
    [DUMP_PROMETHEUS_ANSWER] = {"prometheus-answer", shows_prometheus_answer,
                                read_prometheus_answer},
    [DUMP_CEPH_PERF] = {"ceph-perf", shows_ceph_perf, read_ceph_perf},
    [DUMP_LDMS_MESSAGES] = {"ldms-messages", shows_ldms_messages, read_ldms_messages},
    [DUMP_LDMS_STORE] = {"ldms-store", shows_ldms_store, read_ldms_store},
    [DUMP_BEEGFS] = {"beegfs", shows_beegfs, read_beegfs},
};

const char *dump_form_name(enum dump_form form)
{
    return FORMS[form].name;
}

/* The first line that is known decides. Without one the dump is taken for Lustre's, since lctl may
 * print any amount of other parameters first, and an idle target may print nothing. */
static scast_status find_form(struct dump_reader *reader, scast_error *err)
{
    for (char *line = reader->at; line < reader->end;) {
        char *end = memchr(line, '\n', (size_t)(reader->end - line));
        end = end ? end : reader->end;
        char kept = *end;
        *end = '\0';
        size_t form = 0;
        while (form < COUNT_OF(FORMS) && !FORMS[form].shows(line))
            form++;
        *end = kept;
        if (form < COUNT_OF(FORMS)) {
            reader->facts->form = (enum dump_form)form;
            break;
        }
        if (after_prefix(line, "lustre2,"))
            return FAIL(err, SCAST_EINPUT,
                        "Telegraf's lines are not read, since from Lustre 2.14 on they may give "
                        "microseconds for a job's bytes; read job_stats itself");
        line = end + 1;
    }
    return SCAST_OK;
}

static scast_status read_form(struct dump_reader *reader, scast_error *err)
{
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    if (reader->source->path)
        TRY(infile_open(&reader->file, reader->source->path, SIZE_MAX, err));
    TRY(dump_fill(reader, DUMP_CHUNK, err));
    if (after_prefix(reader->at, BYTE_ORDER_MARK))
        reader->at += strlen(BYTE_ORDER_MARK);
    if (after_prefix(reader->at, "\x1F\x8B"))
        return FAIL(err, SCAST_EINPUT, "it is packed; pass it through zcat");
    const char *first_return = strchr(reader->at, '\r');
    if (first_return && first_return[1] && !strchr(reader->at, '\n'))
        return FAIL(err, SCAST_EINPUT, "its lines end in a bare carriage return; convert them");
    TRY(find_form(reader, err));
    return FORMS[reader->facts->form].read(reader, err);
}

scast_status dump_read(struct dump_facts *facts, const struct dump_source *source,
                       const struct dump_request *request, scast_error *err)
{
    *facts = (struct dump_facts){.form = DUMP_LUSTRE};
    char *buffer = malloc(MAX_DUMP_LINE + 1);
    TRY_MEMORY(buffer, err);
    *buffer = '\0';
    struct dump_reader reader = {.source = source,
                                 .request = request,
                                 .facts = facts,
                                 .file = {.fd = source->fd},
                                 .buffer = buffer,
                                 .at = buffer,
                                 .end = buffer};
    scast_status status = read_form(&reader, err);
    free(buffer);
    return source->path ? infile_close(&reader.file, NULL, status) : status;
}
