/* The defaults that a site can set or publish, and what each loses. */
#pragma once

#include "report/study_view.h"

study_describer describe_defaults;

/* "1 up to 4 MiB, then 8". */
struct phrase steps_shown(const struct layout *layout);
