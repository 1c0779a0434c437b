#include "advise/advisors.h"

#include <stdlib.h>
#include <string.h>

#include "advise/decide.h"
#include "advise/targets.h"
#include "base/file.h"
#include "base/keyset.h"
#include "diagnose/profile.h"
#include "fs/commands.h"

scast_status advisor_init(struct advisor *out, const struct model *model,
                          const struct site_section *section, scast_error *err)
{
    static const struct job_description ANY_JOB = {.tolerance = NAN};
    out->model = model;
    out->site = *section;
    out->job = &ANY_JOB;
    if (!section->path[0] || !realpath(section->path, out->resolved_path))
        out->resolved_path[0] = '\0';
    if (model)
        out->schema = model->platform.schema;
    else
        schema_init(&out->schema);
    TRY(schema_add_log_apis(&out->schema, err));
    return job_question(&out->question, &out->schema, out->job, err);
}

static scast_status own_model(struct arena *arena, struct model *model, scast_error *err)
{
    arena_adopt(arena, &model->arena);
    return arena_own(arena, model) ? SCAST_OK : FAIL_MEMORY(err);
}

scast_status advisor_set_targets(struct advisor *advisor, struct arena *arena, uint32_t targets,
                                 enum targets_source source, scast_error *err)
{
    if (advisor_is_rule(advisor)) {
        struct model *rule;
        TRY(model_by_rule_like(&rule, advisor->model, targets, err));
        TRY(own_model(arena, rule, err));
        advisor->model = rule;
    }
    advisor->question.targets = targets;
    advisor->targets_from = source;
    return SCAST_OK;
}

/* With no model named, by the user or the section, it goes by rule. */
static scast_status make_advisor(struct advisor *out, struct arena *arena,
                                 const struct site_section *section, const char *named_model,
                                 const struct job_description *job, size_t targets,
                                 scast_error *err)
{
    struct model *model = NULL;
    if (named_model || *section->model) {
        TRY(model_load(&model, named_model ? named_model : section->model, err));
        TRY(own_model(arena, model, err));
    }
    if (model && !named_model)
        TRY(site_check_model(section, &model->platform, err));
    TRY(advisor_init(out, model, section, err));
    out->is_sites_model = !named_model;
    if (!job)
        return SCAST_OK;
    out->job = job;
    TRY(job_question(&out->question, &out->schema, job, err));
    if (targets)
        TRY(advisor_set_targets(out, arena, (uint32_t)targets, TARGETS_FROM_FLAG, err));
    else if (section->target_count && (!model || model->platform.resource == RESOURCE_TARGETS))
        TRY(advisor_set_targets(out, arena, section->target_count, TARGETS_FROM_CONFIG, err));
    struct question plain = out->question;
    plain.has_current = job->current.count == 1;
    plain.current.count = job->current.components->striping.count;
    return model ? question_check(&plain, model, err) : SCAST_OK;
}

static scast_status add_advisor(struct advisors *advisors, const struct site_section *section,
                                const struct site_request *request,
                                const struct job_description *job, scast_error *err)
{
    return make_advisor(&advisors->list[advisors->count++], &advisors->models, section,
                        site_named_model(request), job, request->targets, err);
}

static scast_status reserve(struct advisors *out, size_t count, const struct site_request *request,
                            const char *directory, scast_error *err)
{
    *out = (struct advisors){.list = calloc(count + 1, sizeof *out->list),
                             .fs_types = request->fs.type ? fs_types_named(request->fs.type) : 0,
                             .directory = directory};
    return out->list ? SCAST_OK : FAIL_MEMORY(err);
}

scast_status advisors_load_at(struct advisors *out, const struct site *site, const char *directory,
                              const struct job_description *job, scast_error *err)
{
    const char *named = site_named_model(site->request);
    if (!named && !*site->config)
        return FAIL(err, SCAST_EINVAL,
                    "no model: name one with -m, set STRIPECAST_MODEL, or write a stripecast.conf");
    struct site_section section = site->section;
    if (!named && !*section.model) /* this says which section or key is missing */
        TRY(site_find(&section, site->config, site->request->filesystem, directory, true, err));
    TRY(reserve(out, 1, site->request, directory, err));
    return add_advisor(out, &section, site->request, job, err);
}

/* Whether the user may mean a section with a model that did not get chosen: one whose name is
 * mistyped, or one of several that nothing tells apart. */
static scast_status may_mean_a_model(bool *out, const struct site *site, const char *directory,
                                     scast_error *err)
{
    *out = *site->config && !*site->section.name && site->request->filesystem;
    if (*out || !*site->config || *site->section.name)
        return SCAST_OK;
    struct arena arena = {0};
    struct site_section *sections;
    size_t count = 0;
    scast_status status = site_list(&sections, &count, &arena, site->config, err);
    for (size_t i = 0; i < count; i++)
        *out |= *sections[i].model && (!directory || !*sections[i].path);
    arena_free(&arena);
    return status;
}

scast_status advisors_load_or_rule(struct advisors *out, const struct site *site,
                                   const char *directory, const struct job_description *job,
                                   scast_error *err)
{
    bool wants_model = site_named_model(site->request) || *site->section.model;
    if (!wants_model)
        TRY(may_mean_a_model(&wants_model, site, directory, err));
    if (wants_model)
        return advisors_load_at(out, site, directory, job, err);
    TRY(reserve(out, 1, site->request, directory, err));
    return add_advisor(out, &site->section, site->request, job, err);
}

/* With -m, --filesystem NAME asserts where the model was measured. */
static scast_status check_name(const struct advisor *advisor, const struct site_request *request,
                               scast_error *err)
{
    struct site_section wanted = {0};
    const char *alias = advisor->site.origin[ORIGIN_FILESYSTEM];
    bool has_alias =
        *alias && strcmp(advisor->site.name, request->filesystem) == 0 &&
        text_same_but_for_case(alias, advisor->model->platform.origin[ORIGIN_FILESYSTEM]);
    text_append(wanted.model, sizeof wanted.model, "%s", site_named_model(request));
    text_append(wanted.origin[ORIGIN_FILESYSTEM], NAME_SIZE, "%s", request->filesystem);
    return has_alias ? SCAST_OK : site_check_model(&wanted, &advisor->model->platform, err);
}

static scast_status load_all(struct advisors *out, struct arena *arena, const struct site *site,
                             const struct job_description *job, bool takes_rule, scast_error *err)
{
    struct site_section *sections = NULL;
    size_t count = 0;
    if (*site->config)
        TRY(site_list(&sections, &count, arena, site->config, err));
    TRY(reserve(out, count, site->request, NULL, err));
    for (size_t i = 0; i < count; i++)
        if (takes_rule || *sections[i].model)
            TRY(add_advisor(out, &sections[i], site->request, job, err));
    return SCAST_OK;
}

/* A job with features of a site's own model gets none, as the rule does not know them. */
static scast_status add_elsewhere(struct advisors *out, const struct site_request *request,
                                  const struct job_description *job, scast_error *err)
{
    static const struct site_section NO_SECTION;
    struct advisor *rule = &out->list[out->count];
    scast_status status =
        make_advisor(rule, &out->models, &NO_SECTION, NULL, job, request->targets, err);
    out->elsewhere = status == SCAST_OK ? rule : NULL;
    return status == SCAST_ENOMEM || out->count == 0 ? status : SCAST_OK;
}

scast_status advisors_load(struct advisors *out, const struct site_request *request,
                           const char *directory, const struct job_description *job,
                           enum advisors_wanted wanted, scast_error *err)
{
    struct site site = {.request = request};
    const char *named = site_named_model(request);
    bool takes_rule = wanted == ONE_MODEL_OR_RULE || wanted == ANY_MODELS_OR_RULE;
    if (!named || directory || request->filesystem || request->config)
        TRY(site_open(&site, request, directory, err));
    if (named || directory || request->filesystem || wanted == ONE_MODEL ||
        wanted == ONE_MODEL_OR_RULE) {
        TRY((takes_rule ? advisors_load_or_rule : advisors_load_at)(out, &site, directory, job,
                                                                    err));
        if (named && request->filesystem)
            TRY(check_name(out->list, request, err));
        if (takes_rule)
            TRY(advisor_look_at_directory(out->list, &out->models, &site, directory, err));
    } else {
        struct arena arena = {0};
        scast_status status = load_all(out, &arena, &site, job, takes_rule, err);
        arena_free(&arena);
        TRY(status);
    }
    return wanted == ANY_MODELS_OR_RULE && !named ? add_elsewhere(out, request, job, err)
                                                  : SCAST_OK;
}

void advisors_free(struct advisors *advisors)
{
    arena_free(&advisors->models);
    free(advisors->list);
    *advisors = (struct advisors){0};
}

const struct advisor *advisor_for(const struct advisors *advisors, const char *directory)
{
    if (advisors->count == 1 && (!advisors->list->site.path[0] || !advisors->list->is_sites_model))
        return advisors->list;
    const struct advisor *found = advisors->elsewhere;
    size_t longest = 0;
    for (size_t i = 0; i < advisors->count; i++) {
        const struct advisor *advisor = &advisors->list[i];
        size_t length = size_max(path_prefix_length(advisor->site.path, directory),
                                 path_prefix_length(advisor->resolved_path, directory));
        if (length > longest) {
            found = advisor;
            longest = length;
        }
    }
    return found;
}

const struct layout *advisor_current(const struct advisor *advisor)
{
    return advisor->job->current.count > 0          ? &advisor->job->current
           : advisor->site.default_layout.count > 0 ? &advisor->site.default_layout
                                                    : NULL;
}

struct question advisor_question(const struct advisor *advisor, const struct pattern *pattern)
{
    struct question question = advisor->question;
    const struct layout *layout = advisor_current(advisor);
    question.pattern = *pattern;
    if (!layout)
        return question;
    const struct component *bulk =
        &layout->components[bulk_component(layout, job_file_size(pattern))];
    /* No gain can be told over Data-on-MDT, or over "all" targets if their number is not known. */
    question.has_current = bulk->kind == COMPONENT_STRIPED &&
                           (bulk->striping.count != EVERY_TARGET || question.targets);
    question.current = bulk->striping;
    if (!model_has_stripe_size(advisor->model) &&
        (layout != &advisor->job->current || is_progressive(layout)))
        question.current.stripe_size = 0; /* the layout says more than the model can use */
    return question;
}

unsigned advisor_fs_types(const struct advisor *advisor, const char *type)
{
    const struct platform *platform = &advisor->model->platform;
    if (platform->resource == RESOURCE_IO_NODES)
        return 0; /* no layout sets those */
    return type                       ? fs_types_named(type)
           : *advisor->site.type.text ? advisor->site.fs_types
                                      : fs_types_possible(platform->origin[ORIGIN_FILESYSTEM]);
}

uint64_t advisors_digest(const struct advisors *advisors)
{
    uint64_t digest = 0;
    const struct advisor *end = advisors->list + advisors->count + (advisors->elsewhere != NULL);
    for (const struct advisor *a = advisors->list; a < end; a++) {
        static const struct provenance NOTHING;
        bool is_rule = advisor_is_rule(a);
        const struct provenance *p = is_rule ? &NOTHING : &a->model->provenance;
        const struct count_list *counts = &a->job->counts;
        struct phrase facts = phrase_of(
            "%d %zu %zu %a %a %a %u %u %u %zu", is_rule ? -1 : (int)a->model->options.algorithm,
            p->runs, p->patterns, p->bdw_lost.mean,
            is_rule ? 0 : model_measured_curves(a->model).curves->points->mib_s, a->job->tolerance,
            a->site.max_count, last_component(&a->job->current)->striping.count,
            last_component(&a->site.default_layout)->striping.count, counts->length);
        const struct layout *current = advisor_current(a);
        if (current && is_progressive(current))
            text_append(facts.text, sizeof facts, " %s", layout_shown(current).text);
        if (a->model && model_is_taught(a->model))
            text_append(facts.text, sizeof facts, " %zu %a", a->model->production.runs,
                        a->model->production.newest);
        digest = 31 * digest + hash_bytes(facts.text, strlen(facts.text)) +
                 hash_bytes(counts->counts, counts->length * sizeof *counts->counts) +
                 a->site.max_bytes_per_target + a->question.targets;
    }
    return digest;
}
