/* Ties a model whose runs name no file system to one, so that it is not applied to any other. */
#pragma once

#include "advise/advisors.h"
#include "fs/directory.h"
#include "fs/guard.h"

/* For training. Gives `platform` the file system that the request names or `directory` is on. If
 * neither it nor they name one, it takes the section of stripecast.conf whose model is `output`, or
 * whose path holds `tested`. Both `directory` and `tested` may be NULL. */
scast_status model_tie_at_training(struct platform *platform, const struct site_request *request,
                                   const char *directory, const char *output, const char *tested,
                                   const struct notes *notes, scast_error *err);

/* Guards against a model that stripecast.conf gives to another section. One that it does not know
 * belongs to the file system on which the user first let it set a layout. */
scast_status model_tie_at_use(const struct advisor *advisor, const struct site *site,
                              const struct directory *directory, struct guards *guards,
                              scast_error *err);
