#include "advise/advisors.h"

#include <stdlib.h>

#include "base/file.h"
#include "diagnose/profile.h"

scast_status advisor_init(struct advisor *out, const struct model *model,
                          const struct site_section *site, scast_error *err)
{
    out->model = model;
    out->site = *site;
    if (!site->path[0] || !realpath(site->path, out->resolved_path))
        out->resolved_path[0] = '\0';
    out->schema = model->platform.schema;
    out->question = question_for(model);
    out->question.schema = &out->schema;
    out->question.max_count = site->max_count;
    return schema_add_log_apis(&out->schema, err);
}

const struct advisor *advisor_for(const struct advisors *advisors, const char *directory)
{
    if (advisors->count == 1 && !advisors->list->site.path[0])
        return advisors->list;
    const struct advisor *found = NULL;
    size_t longest = 0;
    for (size_t i = 0; i < advisors->count; i++) {
        const struct advisor *advisor = &advisors->list[i];
        size_t length = size_max(path_holds(advisor->site.path, directory),
                                 path_holds(advisor->resolved_path, directory));
        if (length > longest) {
            found = advisor;
            longest = length;
        }
    }
    return found;
}
