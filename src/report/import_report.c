#include "report/import_report.h"

#include "output/result.h"

void report_import(struct buffer *buffer, enum format format, const struct ior_table *table)
{
    size_t columns[MAX_IOR_COLUMNS];
    size_t width = ior_table_columns(columns, table);
    struct result_writer writer = {.buffer = buffer,
                                   .format = format == FORMAT_JSON ? FORMAT_JSON : FORMAT_CSV,
                                   .rows = "runs"};
    for (size_t i = 0; i < width; i++) {
        const char *heading = ior_table_heading(table, columns[i]);
        result_column(&writer, heading, (struct key_path){.depth = 1, .keys = {heading}});
    }
    result_begin(&writer, json_object());
    for (size_t row = 0; row < table->count; row++) {
        const struct ior_run *run = &table->entries[row].run;
        if (table->entries[row].original)
            continue;
        json_t *object =
            json_pack("{s:o, s:o, s:o}", "repetitions", json_exact(run->repetitions), "summary_max",
                      json_exact(run->summary_max), "summary_mean", json_exact(run->summary_mean));
        for (size_t i = 0; i < width; i++) {
            struct ior_cell cell = ior_table_cell(table, row, columns[i]);
            object = json_with(object, ior_table_heading(table, columns[i]),
                               cell.text ? json_text(cell.text) : json_exact(cell.number));
        }
        result_add(&writer, object);
    }
    result_end(&writer);
}
