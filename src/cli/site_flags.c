#include "cli/site_flags.h"

#include "fs/commands.h"

#define AT(field) offsetof(struct site_request, field)
#define OPTION_CONFIG                                                                              \
    OPTION("config", "FILE", option_text, AT(config), "instead of the usual stripecast.conf")

scast_status option_fs_type(void *field, const struct option_row *row, const char *text,
                            scast_error *err)
{
    if (!fs_types_named(text) && !fs_driver_named(text))
        return FAIL(err, SCAST_EINVAL, "'%s' is none of lustre, beegfs7, beegfs8, cephfs, orangefs",
                    shown(text).text);
    return option_text(field, row, text, err);
}

const struct option_row SECTION_OPTIONS[] = {
    OPTION("filesystem", "NAME", option_text, AT(filesystem), "the section of stripecast.conf"),
    OPTION_CONFIG,
    {0}};

const struct option_row FILE_SYSTEM_OPTIONS[] = {
    OPTION("fs-type", "TYPE", option_fs_type, AT(fs.type),
           "lustre, beegfs7, beegfs8, cephfs, orangefs"),
    OPTION("fs-command", "COMMAND", option_text, AT(fs.command),
           "the site's own, instead of any type"),
    OPTION("fs-timeout", "TIME", option_time, AT(fs.seconds),
           "for each call of a tool (default 60s)"),
    OPTION("filesystem", "NAME", option_text, AT(filesystem),
           "its name, or section of stripecast.conf"),
    OPTION_CONFIG,
    {0}};
