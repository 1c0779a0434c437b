/* Reads the input as the output of IOR or another benchmark, for import and for train, and as
 * sacct's. */
#include "fuzz/fuzz.h"
#include "report/import_report.h"
#include "table/import_table.h"
#include "table/sacct.h"
#include "table/table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct table_options options = {.rule_count = 1, .rules = {{RULE_SET, "ost_number=2"}}};
    static struct measurements runs;
    struct phrase path = input_as_file(data, size);
    const char *paths[] = {path.text};
    (void)table_load_runs(&runs, paths, 1, &options, NULL, NULL);
    measurements_free(&runs);

    struct ior_table table = {0};
    if (table_import(&table, paths, 1, &(struct table_options){0}, NULL, NULL) == SCAST_OK)
        for (unsigned format = FORMAT_JSON; format <= FORMAT_CSV; format++) {
            struct buffer buffer = {0};
            report_import(&buffer, (enum format)format, &table);
            insist_on_plain_text(&buffer);
        }
    ior_table_free(&table);

    struct sacct sacct;
    if (sacct_load(&sacct, path.text, NULL, NULL, NULL) == SCAST_OK)
        insist(!(sacct_nodes(&sacct, sacct.rows->job, 64).count > 64));
    free(sacct.rows);
    return 0;
}
