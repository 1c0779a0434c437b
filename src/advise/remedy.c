#include "advise/remedy.h"

struct remedy cause_remedy(struct arena *arena, const struct cause *cause,
                           const struct job_profile *profile, const struct log_advice *advice)
{
    (void)arena, (void)profile, (void)advice;
    return (struct remedy){1, {{.text = cause_title(cause->code)}}};
}

const char *remedy_text(struct arena *arena, const struct remedy *remedy)
{
    return arena_text(arena, remedy->steps[0].text);
}
