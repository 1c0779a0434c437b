/* Reads the input as the output of each file system's tools, and as the text of a layout. */
#include "fs/beegfs_output.h"
#include "fs/filesystem.h"
#include "fs/lustre_attribute.h"
#include "fs/lustre_output.h"
#include "fs/orangefs_output.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    insist(text != NULL);
    for (int reader = 0; reader < 5; reader++) {
        struct found_layout found = {0};
        if ((reader == 4  ? beegfs_entry_parse(&found, text, NULL)
             : reader < 2 ? lfs_getstripe_parse(&found, text, reader % 2, NULL)
                          : lov_parse(&found, data, size, reader % 2, NULL)) != SCAST_OK)
            continue;
        found.granted = layout_restripe(&found.layout, (struct striping){8, 0}, (double)size * 1e6);
        insist(last_component(&found.layout)->striping.count <= MAX_COUNT &&
               all_components(&found.granted) <= MAX_COMPONENTS &&
               text_is_printable(found_shown(&found).text));
    }
    struct layout layout;
    struct layout again;
    char written[LAYOUT_TEXT_SIZE];
    if (layout_parse(&layout, text, NULL) == SCAST_OK) {
        layout = layout_restripe(&layout, (struct striping){8, 1 << 20}, (double)size * 1e6);
        layout_text(written, &layout);
        insist(layout_parse(&again, written, NULL) == SCAST_OK && again.count == layout.count);
    }
    struct targets targets = {0};
    (void)lfs_df_parse(&targets, text, NULL);
    (void)lfs_osts_parse(&targets, text, "a", NULL);
    (void)beegfs_targets_parse(&targets, text, "1", NULL);
    (void)beegfs_states_parse(&targets, text, NULL);
    (void)pvfs2_statfs_parse(&targets, text, NULL);
    (void)pvfs2_ping_parse(&targets, text, text, NULL);
    (void)pvfs2_strip_size(data, size);
    lctl_servers_parse(&targets, text, "a");
    for (size_t i = 0; i < targets.count; i++)
        insist(text_is_printable(targets.list[i].state) &&
               text_is_printable(targets.list[i].server));
    struct targets groups = {0};
    (void)beegfs_groups_parse(&groups, text, &targets, NULL);
    free(groups.list);
    static struct filesystem fs;
    (void)mount_find(&fs, text, "/a b/c");
    free(targets.list);
    free(text);
    return 0;
}
