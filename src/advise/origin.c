#include "advise/origin.h"

#include <string.h>

void platform_here(struct platform *out, const struct filesystem *fs, const char *pool,
                   const struct site *site, bool is_placed)
{
    const struct site_section *section = &site->section;
    const char *name = site->request->filesystem;
    memset(out, 0, sizeof *out);
    schema_init(&out->schema);
    out->resource = fs->resource;
    if (!name || strcmp(name, section->name) == 0)
        name = *section->origin[ORIGIN_FILESYSTEM] ? section->origin[ORIGIN_FILESYSTEM]
               : *section->name                    ? section->name
                                                   : fs->name;
    const char *parts[ORIGIN_PARTS] = {name, pool, fs_mechanism(fs, is_placed)};
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        text_append(out->origin[part], NAME_SIZE, "%s", shown(parts[part]).text);
}

scast_status check_model_fits(const struct platform *platform, const struct platform *here,
                              const struct filesystem *fs, const struct site *site,
                              struct guards *guards, scast_error *err)
{
    const struct site_section *section = &site->section;
    if (platform->resource != here->resource)
        return FAIL(err, SCAST_EINPUT, "the model counts %s, which no layout here sets",
                    resource_word(platform->resource, 2));
    bool has_origin = *platform->origin[ORIGIN_FILESYSTEM] != '\0';
    for (size_t part = 0; part < ORIGIN_PARTS; part++) {
        const char *measured = platform->origin[part];
        /* A table of calibrate's has a mechanism, and there an empty pool means none. */
        bool is_recorded =
            *measured || (part == ORIGIN_POOL && strcmp(platform->origin[ORIGIN_MECHANISM],
                                                        here->origin[ORIGIN_MECHANISM]) == 0);
        const char *alias = part == ORIGIN_FILESYSTEM  ? fs->name
                            : part == ORIGIN_MECHANISM ? section->origin[part]
                                                       : here->origin[part];
        if (!is_recorded || text_same_but_for_case(measured, here->origin[part]) ||
            text_same_but_for_case(measured, alias))
            continue;
        TRY(guard_refuse(guards, GUARD_OTHER_SYSTEM, err,
                         "the model was measured with %s '%s', and here it is '%s'",
                         origin_name((enum origin_part)part), measured, here->origin[part]));
    }
    if (*section->name && !*section->path &&
        strcmp(platform->origin[ORIGIN_FILESYSTEM], fs->name) != 0)
        note(guards->notes, NOTE_WARNING, "[%s] has no path, so nothing shows that it is %s",
             shown(section->name).text, fs->name);
    else if (!has_origin && (site_named_model(site->request) || !*section->model))
        note(guards->notes, NOTE_WARNING,
             "the model does not say where it was measured, so it is taken to be of %s",
             here->origin[ORIGIN_FILESYSTEM]);
    return SCAST_OK;
}
