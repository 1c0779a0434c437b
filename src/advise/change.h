/* Whether advice that no measurement covers is worth a change of layout. */
#pragma once

#include "advise/decide.h"

/* These are false unless the advice has a gain over the current layout. */
bool gain_is_likely(const struct advice *advice);
bool spares_targets_freely(const struct advice *advice);

/* Gives the reason why the current layout should stay, or "" if the advice is to be acted on, as
 * advice in range always is. Where only a count beyond the measured ones is in doubt, it replaces
 * `advice` by the best of those. The other arguments are the ones that `decide` had. */
scast_status weigh_change(struct phrase *kept_because, struct advice *advice, struct arena *arena,
                          const struct question *job, const struct site_section *site,
                          const struct model *model, scast_error *err);
