/* Reads the input as a journal, and as a space. */
#include "campaign/run_table.h"
#include "campaign/space.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct platform platform = {.origin = {"test", "", "directory"}};
    schema_init(&platform.schema);
    struct phrase path = input_as_file(data, size);
    struct journal journal = {.path = path.text, .platform = &platform};
    if (journal_open(&journal, "DIRECTORY", "--deadline 60s", true, NULL) == SCAST_OK) {
        struct buffer buffer = {0};
        write_campaign_table(&buffer, &journal);
        insist_on_plain_text(&buffer);
    }
    journal_close(&journal);

    struct arena arena = {0};
    struct curve_set space;
    const struct resources resources = {
        .nodes = 4, .ppn = 2, .targets = 8, .usual_stripe_size = 1 << 20};
    if (space_load(&space, &arena, path.text, &resources, &platform, NULL, NULL) == SCAST_OK)
        insist(space.count > 0 && space.curves->pattern.value[FEATURE_NODES] <= 4);
    arena_free(&arena);
    return 0;
}
