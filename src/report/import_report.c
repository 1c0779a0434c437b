#include "report/import_report.h"

#include "report/fields.h"

static void write_json(struct buffer *buffer, const struct ior_table *table, const size_t *columns,
                       size_t width)
{
    buffer_add(buffer, "{\"runs\": [");
    for (size_t row = 0; row < table->count; row++) {
        json_t *object = json_object();
        for (size_t i = 0; i < width; i++) {
            struct ior_cell cell = ior_table_cell(table, row, columns[i]);
            object = json_with(object, ior_table_heading(table, columns[i]),
                               cell.text ? json_text(cell.text) : json_exact(cell.number));
        }
        const struct ior_run *run = &table->entries[row].run;
        object = json_with(object, "repetitions", json_exact(run->repetitions));
        object = json_with(object, "summary_max", json_exact(run->summary_max));
        object = json_with(object, "summary_mean", json_exact(run->summary_mean));
        buffer_add(buffer, "%s\n", row > 0 ? "," : "");
        buffer_add_json(buffer, object);
    }
    buffer_add(buffer, "\n]}\n");
}

void report_import(struct buffer *buffer, enum format format, const struct ior_table *table)
{
    size_t columns[MAX_IOR_COLUMNS];
    size_t width = ior_table_columns(columns, table);
    if (format == FORMAT_JSON) {
        write_json(buffer, table, columns, width);
        return;
    }
    for (size_t i = 0; i < width; i++)
        csv_text(buffer, ior_table_heading(table, columns[i]));
    csv_end_row(buffer);
    for (size_t row = 0; row < table->count; row++) {
        for (size_t i = 0; i < width; i++) {
            struct ior_cell cell = ior_table_cell(table, row, columns[i]);
            if (cell.text)
                csv_text(buffer, cell.text);
            else
                csv_number(buffer, cell.number);
        }
        csv_end_row(buffer);
    }
}
