/* From the verdict on a group's layout to its place among the causes. */
#pragma once

#include "advise/verdict.h"
#include "diagnose/causes.h"

/* False if the advice adds nothing to what the log shows by itself. */
bool layout_gain_of(struct layout_gain *out, const struct group_advice *advice);
