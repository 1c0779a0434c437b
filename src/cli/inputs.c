/* Finds and loads what a command works on: tables or models. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "table/table.h"

scast_status load_curves(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->file_count == 0)
        return FAIL(err, SCAST_EINVAL, "name at least one table of benchmark runs");
    TRY(table_load_runs(&job->runs, (const char *const *)a->files, a->file_count, &a->table,
                        &job->notes, err));
    return curves_build(&job->curves, &job->arena, &job->runs, err);
}

const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool find_config(char path[PATH_MAX], const struct arguments *a)
{
    const char *named = a->config ? a->config : variable("STRIPECAST_CONF");
    if (named)
        return text_copy(path, PATH_MAX, named);
    const char *own = variable("XDG_CONFIG_HOME");
    const char *places[][2] = {
        {".", ""},
        {own ? own : variable("HOME"), own ? "/stripecast" : "/.config/stripecast"},
        {"/etc", ""}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        path[0] = '\0';
        if (places[i][0])
            text_append(path, PATH_MAX, "%s%s/stripecast.conf", places[i][0], places[i][1]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

scast_status load_model(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    const char *path = a->model ? a->model : variable("STRIPECAST_MODEL");
    if (path) {
        TRY(model_load(&job->model, path, err));
        if (a->config)
            note(&job->notes, NOTE_WARNING, "--config is not used, since %s names the model",
                 a->model ? "-m" : "$STRIPECAST_MODEL");
        if (!a->filesystem)
            return SCAST_OK;
        struct site_section wanted = {0};
        text_append(wanted.model, sizeof wanted.model, "%s", path);
        text_append(wanted.origin[ORIGIN_FILESYSTEM], NAME_SIZE, "%s", a->filesystem);
        return site_check_model(&wanted, &job->model->platform, err);
    }
    char config[PATH_MAX];
    if (!find_config(config, a))
        return FAIL(err, SCAST_EINVAL,
                    "no model: name one with -m, set STRIPECAST_MODEL, or write a stripecast.conf");
    TRY(site_find(&job->site, config, a->filesystem, a->directory, true, err));
    TRY(model_load(&job->model, job->site.model, err));
    return site_check_model(&job->site, &job->model->platform, err);
}

scast_status load_site(struct fs_choice *out, struct job *job, const char *directory,
                       scast_error *err)
{
    const struct arguments *a = &job->arguments;
    const struct site_section *site = &job->site;
    char config[PATH_MAX];
    *out = a->fs;
    if (!find_config(config, a))
        return SCAST_OK;
    TRY(site_find(&job->site, config, a->filesystem, directory, false, err));
    if (!*site->name && a->filesystem) /* a name of the user's own does not lift the policy */
        TRY(site_find(&job->site, config, NULL, directory, false, err));
    bool is_chosen = out->type || out->command;
    if (!is_chosen) {
        out->type = *site->type.text ? site->type.text : NULL;
        out->command = *site->command.text ? site->command.text : NULL;
    }
    /* The working directory may be anyone's. */
    struct stat facts;
    bool is_trusted =
        a->config || variable("STRIPECAST_CONF") ||
        (stat(config, &facts) == 0 && (facts.st_uid == 0 || facts.st_uid == geteuid()));
    if (!is_trusted && ((out->command && !is_chosen) || *site->service.text))
        return FAIL(err, SCAST_EINPUT,
                    "%s names a command to run or a service, and is neither yours nor root's; if "
                    "you trust it, "
                    "name it with --config",
                    shown(config).text);
    return SCAST_OK;
}

scast_status load_site_of_runs(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    const char *name = a->filesystem ? a->filesystem : job->runs.platform.origin[ORIGIN_FILESYSTEM];
    char config[PATH_MAX];
    bool is_asked = a->filesystem || a->config;
    if ((*name || is_asked) && find_config(config, a))
        TRY(site_find(&job->site, config, *name ? name : NULL, NULL, false, err));
    if (is_asked && !*job->site.name)
        return FAIL(err, SCAST_EINPUT, "stripecast.conf has no section %s",
                    *name ? phrase_of("[%s]", shown(name).text).text
                          : "that is the only one; choose with --filesystem");
    return SCAST_OK;
}

scast_status load_model_of_site(struct job *job, scast_error *err)
{
    const char *path = job->arguments.model ? job->arguments.model : variable("STRIPECAST_MODEL");
    if (path) {
        job->site.model[0] = '\0'; /* so the site does not vouch for this one */
        return model_load(&job->model, path, err);
    }
    if (!job->site.model[0])
        return FAIL(err, SCAST_EINVAL,
                    "no model: name one with -m, set STRIPECAST_MODEL, or give the directory's "
                    "file system one in stripecast.conf");
    TRY(model_load(&job->model, job->site.model, err));
    return site_check_model(&job->site, &job->model->platform, err);
}

scast_status apply_question_flags(struct question *question, struct schema *schema,
                                  const struct arguments *a, scast_error *err)
{
    if (a->tolerance_given)
        question->tolerance = a->training.tolerance;
    question->counts = a->count_count ? a->counts : NULL;
    question->count_count = a->count_count;
    question->stripe_size = a->stripe_size;
    question->explains = a->explain;
    question->has_current = a->has_current;
    question->current = a->current;
    for (size_t i = 0; i < a->feature_count; i++)
        TRY(pattern_set(&question->pattern, schema, a->features[i].name.text, a->features[i].value,
                        err));
    return SCAST_OK;
}

static scast_status add_advisor(struct advisors *advisors, const struct job *job,
                                const struct model *model, const struct site_section *site,
                                scast_error *err)
{
    struct advisor *advisor = &advisors->list[advisors->count++];
    TRY(advisor_init(advisor, model, site, err));
    TRY(apply_question_flags(&advisor->question, &advisor->schema, &job->arguments, err));
    struct question plain = advisor->question;
    plain.current.stripe_size = 0; /* a log's own is dropped too, where the model cannot use it */
    return question_check(&plain, model, err);
}

scast_status load_advisors(struct advisors *out, struct job *job, bool needs_one, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    *out = (struct advisors){.fs_types = a->fs_types, .directory = a->directory};
    char config[PATH_MAX];
    bool is_chosen =
        job->model || a->model || variable("STRIPECAST_MODEL") || a->filesystem || a->directory;
    struct site_section *sections = &job->site;
    size_t count = is_chosen || needs_one;
    if (!is_chosen && find_config(config, a))
        TRY(site_list(&sections, &count, &job->arena, config, err));
    if (count == 0 && needs_one)
        return FAIL(err, SCAST_EINPUT, "no section of %s names a model", shown(config).text);
    out->list = ARENA_NEW(&job->arena, struct advisor, count);
    if (!out->list)
        return FAIL_MEMORY(err);
    if (sections == &job->site && count == 1) {
        if (!job->model)
            TRY(load_model(job, err));
        return add_advisor(out, job, job->model, &job->site, err);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(model_load(&job->site_models[i], sections[i].model, err));
        TRY(site_check_model(&sections[i], &job->site_models[i]->platform, err));
        TRY(add_advisor(out, job, job->site_models[i], &sections[i], err));
    }
    return SCAST_OK;
}

scast_status make_log_schema(const struct schema **out, struct job *job, scast_error *err)
{
    struct schema *schema = ARENA_NEW(&job->arena, struct schema, 1);
    if (!schema)
        return FAIL_MEMORY(err);
    schema_init(schema);
    *out = schema;
    return schema_add_log_apis(schema, err);
}
