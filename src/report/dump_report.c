/* The counters are written as digits, since neither a double nor Jansson holds all 64 bits. */
#include "report/dump_report.h"

#include <inttypes.h>

#include "base/units.h"
#include "output/json.h"

static void add_json_text(struct buffer *buffer, const char *before, const char *text)
{
    buffer_add(buffer, "%s", before);
    buffer_add_json(buffer, text ? json_string(text) : json_null());
}

static void add_json_list(struct buffer *buffer, const char *key, const struct dump_entries *dump,
                          const struct dump_entry_list *list)
{
    buffer_add(buffer, ", \"%s\": [", key);
    for (size_t i = 0; i < list->count; i++) {
        const struct dump_entry *entry = &list->items[i];
        add_json_text(buffer, i ? ",\n{\"target\": " : "\n{\"target\": ",
                      text_set_at(&dump->texts, entry->target));
        add_json_text(buffer, ", \"job_id\": ", text_set_at(&dump->texts, entry->job_id));
        buffer_add(buffer, ", \"read_bytes\": %" PRIu64 ", \"write_bytes\": %" PRIu64 "}",
                   entry->bytes[OPERATION_READ], entry->bytes[OPERATION_WRITE]);
    }
    buffer_add(buffer, "]");
}

static const char *text_or(const struct dump_entries *dump, uint32_t number, const char *absent)
{
    return number ? text_set_at(&dump->texts, number) : absent;
}

static void add_csv(struct buffer *buffer, const struct dump_entries *dump)
{
    csv_headings(buffer, "target,job_id,read_bytes,write_bytes");
    csv_end_row(buffer);
    for (size_t i = 0; i < dump->entries.count; i++) {
        const struct dump_entry *entry = &dump->entries.items[i];
        csv_text(buffer, text_or(dump, entry->target, ""));
        csv_text(buffer, text_or(dump, entry->job_id, ""));
        buffer_add(buffer, ",%" PRIu64 ",%" PRIu64, entry->bytes[OPERATION_READ],
                   entry->bytes[OPERATION_WRITE]);
        csv_end_row(buffer);
    }
}

static void add_table(struct buffer *buffer, const struct dump_entries *dump,
                      const struct dump_entry_list *list)
{
    size_t start = buffer->size;
    double sums[2] = {0};
    buffer_add(buffer, "Target\tJob\tBytes read\tBytes written\n");
    for (size_t i = 0; i < list->count; i++) {
        const struct dump_entry *entry = &list->items[i];
        buffer_add(buffer, "%s\t%s\t%" PRIu64 "\t%" PRIu64 "\n", text_or(dump, entry->target, "-"),
                   text_or(dump, entry->job_id, "(all)"), entry->bytes[OPERATION_READ],
                   entry->bytes[OPERATION_WRITE]);
        sums[0] += (double)entry->bytes[0];
        sums[1] += (double)entry->bytes[1];
    }
    buffer_align(buffer, start, "llr");
    buffer_add(buffer, "%zu %s, with %s read and %s written.\n", list->count,
               list->count == 1 ? "entry" : "entries", size_shown(sums[OPERATION_READ]).text,
               size_shown(sums[OPERATION_WRITE]).text);
}

void report_dump(struct buffer *buffer, enum format format, const struct dump_entries *dump)
{
    const char *form = dump_form_name(dump->facts.form);
    if (format == FORMAT_CSV) {
        add_csv(buffer, dump);
    } else if (format == FORMAT_JSON) {
        buffer_add(buffer, "{\"form\": \"%s\", \"damaged_lines\": %zu", form,
                   dump->facts.damaged_lines);
        add_json_list(buffer, "entries", dump, &dump->entries);
        add_json_list(buffer, "totals", dump, &dump->totals);
        buffer_add(buffer, "}\n");
    } else {
        buffer_add(buffer, "Form: %s\n\n", form);
        add_table(buffer, dump, &dump->entries);
        if (dump->totals.count > 0) {
            buffer_add(buffer, "\nThe targets' totals, which include their jobs:\n");
            add_table(buffer, dump, &dump->totals);
        }
    }
}
