#include "advise/model_tie.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "advise/origin.h"
#include "base/file.h"
#include "fs/state.h"

/* The first section whose model is that file; else one of all zeros. */
static scast_status find_section_of(struct site_section *out, const char *model,
                                    const struct site *site, scast_error *err)
{
    struct arena arena = {0};
    struct site_section *sections = NULL;
    size_t count = 0;
    scast_status status =
        *site->config ? site_list(&sections, &count, &arena, site->config, err) : SCAST_OK;
    memset(out, 0, sizeof *out);
    for (size_t i = 0; status == SCAST_OK && i < count && !*out->name; i++)
        if (*sections[i].model && file_is_same(sections[i].model, model))
            *out = sections[i];
    arena_free(&arena);
    return status;
}

static const char *name_of(const struct site_section *section)
{
    return *section->origin[ORIGIN_FILESYSTEM] ? section->origin[ORIGIN_FILESYSTEM] : section->name;
}

static scast_status name_directory(struct phrase *out, const struct site_request *request,
                                   const char *path, scast_error *err)
{
    struct arena arena = {0};
    struct platform *here = ARENA_NEW(&arena, struct platform, 1);
    TRY_MEMORY(here, err);
    struct site site;
    struct filesystem fs = {0};
    char directory[PATH_MAX];
    scast_status status = realpath(path, directory)
                              ? site_open(&site, request, directory, err)
                              : FAIL_ERRNO(err, errno, "cannot use %s", shown(path).text);
    if (status == SCAST_OK)
        status = site_check_trust(&site, err);
    if (status == SCAST_OK)
        status = fs_open(&fs, directory, path, site_fs_choice(&site), err);
    if (status == SCAST_OK) {
        platform_here(here, &fs, &(struct component){0}, &site, false);
        *out = phrase_of("%s", here->origin[ORIGIN_FILESYSTEM]);
    }
    fs_forget(&fs);
    arena_free(&arena);
    return status;
}

/* "" if the configuration does not show it. One that was only found, and is damaged, shows none. */
static scast_status name_by_config(struct phrase *out, const struct site_request *request,
                                   const char *output, const char *tested, scast_error *err)
{
    struct site site = {.request = request};
    if (!site_locate_config(site.config, request))
        return SCAST_OK;
    struct site_section section;
    scast_status status = find_section_of(&section, output, &site, err);
    if (status == SCAST_OK && !*section.name && tested && *tested == '/') {
        status = site_find(&section, site.config, NULL, tested, false, err);
        if (!*section.path) /* the only section is found for any directory */
            memset(&section, 0, sizeof section);
    }
    if (status == SCAST_OK)
        *out = phrase_of("%s", name_of(&section));
    return request->config || status == SCAST_ENOMEM ? status : SCAST_OK;
}

scast_status model_tie_at_training(struct platform *platform, const struct site_request *request,
                                   const char *directory, const char *output, const char *tested,
                                   const struct notes *notes, scast_error *err)
{
    char *recorded = platform->origin[ORIGIN_FILESYSTEM];
    struct phrase name = shown(request->filesystem ? request->filesystem : "");
    if (directory)
        TRY(name_directory(&name, request, directory, err));
    else if (!*name.text && !*recorded)
        TRY(name_by_config(&name, request, output, tested, err));
    if (*recorded && *name.text && !text_same_but_for_case(recorded, name.text))
        return FAIL(err, SCAST_EINPUT, "the runs were measured on filesystem '%s', not on '%s'",
                    recorded, name.text);
    if (!*recorded && !text_copy(recorded, NAME_SIZE, name.text))
        return FAIL(err, SCAST_ELIMIT, "the file system's name is past the limit of %d bytes",
                    NAME_SIZE - 1);
    if (!*recorded && platform->resource == RESOURCE_TARGETS)
        note(notes, NOTE_NOTICE,
             "the runs name no file system, so the model is tied to the first on which it sets a "
             "layout; name it now with --dir DIR or --filesystem NAME");
    return SCAST_OK;
}

/* The same for every copy of a model, and for every model of the same runs. */
static struct phrase digest_of(const struct model *model)
{
    struct curve_set set = model_measured_curves(model);
    uint64_t digest = model->provenance.runs;
    for (const struct curve *curve = set.curves; curve < set.curves + set.count; curve++)
        for (size_t i = 0; i < curve->length; i++)
            digest = 31 * digest + hash_bytes(&curve->points[i].mib_s, sizeof(double));
    return phrase_of("%016llx", (unsigned long long)digest);
}

static scast_status check_first_use(const struct model *model, const struct directory *directory,
                                    struct guards *guards, scast_error *err)
{
    const char *here = directory->fs.name;
    char folder[PATH_MAX];
    json_t *record = NULL;
    struct state_file file = {""};
    if (state_folder_find(folder, NULL) == SCAST_OK) {
        file = state_file(folder, "model", digest_of(model).text);
        TRY(state_load(&record, file.path, err));
    }
    const char *text = json_string_value(json_object_get(record, "filesystem"));
    struct phrase first = shown(text ? text : "");
    json_decref(record);
    if (*first.text && strcmp(first.text, shown(here).text) != 0)
        return guard_refuse(guards, GUARD_OTHER_SYSTEM, err,
                            "the model names no file system, and was first used on '%s', not on "
                            "'%s'. If that was the mistake, train it with --dir, or remove %s",
                            first.text, here, file.path);
    if (*first.text)
        return SCAST_OK;
    /* A job is not held up for a record that cannot be written. */
    bool is_saved = false;
    if (*file.path && directory->access != ACCESS_DRY) {
        record = json_pack("{s:i, s:s}", "version", STATE_VERSION, "filesystem", shown(here).text);
        is_saved = state_folder_make(folder, NULL) == SCAST_OK &&
                   state_save(file.path, record, NULL) == SCAST_OK;
        json_decref(record);
    }
    note(guards->notes, NOTE_WARNING,
         "the model does not say where it was measured, so it is taken to be of %s%s", here,
         is_saved ? ", and from now on of no other file system" : "");
    return SCAST_OK;
}

scast_status model_tie_at_use(const struct advisor *advisor, const struct site *site,
                              const struct directory *directory, struct guards *guards,
                              scast_error *err)
{
    const char *path = site_named_model(site->request);
    if (!path || *advisor->model->platform.origin[ORIGIN_FILESYSTEM] ||
        (*site->section.model && file_is_same(site->section.model, path)))
        return SCAST_OK;
    struct site_section owner;
    TRY(find_section_of(&owner, path, site, err));
    if (*owner.path || (*owner.name && *site->section.name))
        return guard_refuse(guards, GUARD_OTHER_SYSTEM, err,
                            "%s makes it the model of [%s], and %s is not of that section",
                            shown(site->config).text, shown(owner.name).text,
                            shown(directory->path).text);
    return check_first_use(advisor->model, directory, guards, err);
}
