/* Reads the input as runs and as patterns. Runs that load must also train, store and advise. */
#include "fuzz/fuzz.h"
#include "table/table.h"

static void train_on(const struct measurements *runs, size_t variety)
{
    struct arena arena = {0};
    struct curve_set curves;
    struct model *model = NULL;
    struct train_options options = train_defaults();
    options.algorithm = variety % 2 ? ALGORITHM_CURVE : (enum algorithm)(variety % ALGORITHM_COUNT);
    options.trees = 3;
    if (curves_build(&curves, &arena, runs, NULL) == SCAST_OK &&
        model_check_input(&curves, NULL) == SCAST_OK &&
        model_fit(&model, &curves, &options, NULL) == SCAST_OK) {
        unsigned char *bytes;
        size_t size;
        insist(container_pack(&bytes, &size, &MODEL_KIND, model, NULL) == SCAST_OK);
        free(bytes);
        ask_and_print(model);
    }
    model_free(model);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct table_options options[] = {
        {0},
        {.all_targets = 8, .mix = true, .decimal = MARK_COMMA},
        {.rule_count = 3,
         .rules = {{RULE_FEATURE, "app"},
                   {RULE_VALUE, "spatiality:1=strided"},
                   {RULE_SET, "nodes=1"}}},
        {.rule_count = 1,
         .rules = {{RULE_ONLY, "pool=a"}},
         .header = "nodes,pool,ost_number,runtime"},
        {.encoding = "utf-16", .header = "nodes,pool,ost_number,runtime"},
    };
    struct phrase file = input_as_file(data, size);
    scast_error error;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct measurements runs;
        scast_status status =
            table_load_runs(&runs, &(const char *){file.text}, 1, &options[i], NULL, &error);
        if (status == SCAST_OK && runs.run_count <= 40)
            train_on(&runs, size);
        measurements_free(&runs);
    }
    struct platform platform = {0};
    struct pattern_list list;
    schema_init(&platform.schema);
    table_load_patterns(&list, file.text, &platform, options, NULL, &error);
    free(list.rows);
    return 0;
}
