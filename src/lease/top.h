/* Who is loading which target, as the service and `monitor top` tell it. docs/monitor.md has the
 * keys. */
#pragma once

#include "lease/visible_load.h"

/* Fails alike for a job that is not there and for one that the user may not see. */
scast_status top_json(json_t **out, const struct top_question *question, scast_error *err);
