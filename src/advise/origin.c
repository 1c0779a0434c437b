#include "advise/origin.h"

#include <string.h>

static const char MIRRORED[] = "-mirrored";

static struct phrase mechanism_of(const struct filesystem *fs, const struct component *component,
                                  bool is_placed)
{
    return phrase_of("%s%s%s", fs->driver == &SITE_DRIVER ? "site-" : "",
                     is_placed ? "placed" : "directory",
                     component->is_buddy_mirrored ? MIRRORED : "");
}

static bool is_mirrored(const struct platform *platform)
{
    return strstr(platform->origin[ORIGIN_MECHANISM], MIRRORED) != NULL;
}

void platform_here(struct platform *out, const struct filesystem *fs,
                   const struct component *component, const struct site *site, bool is_placed)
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
    struct phrase mechanism = mechanism_of(fs, component, is_placed);
    const char *parts[ORIGIN_PARTS] = {name, component->pool, mechanism.text};
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        text_append(out->origin[part], NAME_SIZE, "%s", shown(parts[part]).text);
}

/* On BeeGFS every directory is in a pool, so none means that the tool could not tell it. */
static bool hides_pool(const struct platform *platform, const struct filesystem *fs)
{
    return strcmp(fs->driver->family, "beegfs") == 0 && !*platform->origin[ORIGIN_POOL];
}

static bool differs(const struct platform *platform, const struct platform *here,
                    const struct filesystem *fs, const struct site_section *section,
                    enum origin_part part)
{
    const char *measured = platform->origin[part];
    if (text_same_but_for_case(measured, here->origin[part]))
        return false;
    if (part == ORIGIN_FILESYSTEM)
        return *measured && !text_same_but_for_case(measured, fs->name);
    /* The site may accept another way of setting layouts, but not another count of copies. */
    if (part == ORIGIN_MECHANISM)
        return *measured && (!text_same_but_for_case(measured, section->origin[part]) ||
                             is_mirrored(platform) != is_mirrored(here));
    /* A table of calibrate's has a mechanism, and there an empty pool means none. */
    return !hides_pool(platform, fs) && !hides_pool(here, fs) &&
           (*measured ||
            strcmp(platform->origin[ORIGIN_MECHANISM], here->origin[ORIGIN_MECHANISM]) == 0);
}

scast_status check_model_fits(const struct platform *platform, const struct platform *here,
                              const struct filesystem *fs, const struct site *site,
                              struct guards *guards, scast_error *err)
{
    const struct site_section *section = &site->section;
    if (platform->resource != here->resource)
        return FAIL(err, SCAST_EINPUT, "the model counts %s, which no layout here sets",
                    resource_word(platform->resource, 2));
    for (enum origin_part part = 0; part < ORIGIN_PARTS; part++) {
        const char *measured = platform->origin[part];
        if (!differs(platform, here, fs, section, part))
            continue;
        TRY(guard_refuse(guards, GUARD_OTHER_SYSTEM, err,
                         "the model was measured with %s '%s', and here it is '%s'",
                         origin_name(part), measured, here->origin[part]));
    }
    if (is_mirrored(here) && !*platform->origin[ORIGIN_MECHANISM])
        TRY(guard_refuse(
            guards, GUARD_OTHER_SYSTEM, err,
            "files here are buddy mirrored, and the model does not say that its were"));
    if (hides_pool(here, fs) && *platform->origin[ORIGIN_POOL])
        note(guards->notes, NOTE_WARNING,
             "the model is of pool %s, and the directory's pool cannot be read",
             platform->origin[ORIGIN_POOL]);
    if (*section->name && !*section->path &&
        strcmp(platform->origin[ORIGIN_FILESYSTEM], fs->name) != 0)
        note(guards->notes, NOTE_WARNING, "[%s] has no path, so nothing shows that it is %s",
             shown(section->name).text, fs->name);
    return SCAST_OK;
}
