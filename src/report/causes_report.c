#include "report/causes_report.h"

#include "advise/remedy.h"

static json_t *json_cause(const struct cause *cause, const struct job_profile *profile,
                          const struct log_advice *advice)
{
    struct arena arena = {0};
    struct remedy remedy = cause_remedy(&arena, cause, profile, advice);
    json_t *object =
        json_pack("{s:s, s:o, s:o, s:s, s:o}", "code", finding_key(cause->code), "seconds_low",
                  json_figure(cause->low), "seconds_high", json_figure(cause->high), "evidence",
                  cause->symptom.evidence.text, "remedy", json_text(remedy_text(&arena, &remedy)));
    return json_unless_failed(object, &arena);
}

json_t *json_causes(const struct job_profile *profile, const struct log_advice *advice)
{
    json_t *list = json_array();
    for (size_t i = 0; i < advice->diagnosis.count; i++)
        list = json_then(list, json_cause(&advice->diagnosis.causes[i], profile, advice));
    return list;
}
