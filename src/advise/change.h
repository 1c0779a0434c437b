/* Whether advice that no measurement covers is worth a change of layout. */
#pragma once

#include "advise/decide.h"

/* These are false unless the advice has a gain over the current layout. */
bool gain_is_likely(const struct advice *advice);
bool spares_targets_freely(const struct advice *advice);

/* Why the current layout should stay, or "" if the advice is to be acted on. Advice in range always
 * is. */
struct phrase reason_to_keep(const struct advice *advice, const struct schema *schema,
                             const struct site_section *site, const struct model *model);
