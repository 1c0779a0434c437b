/* The defaults that a study proposes to a site. */
#pragma once

#include "study/study.h"

/* Designs them, and finds what they lose. Each split designs its own, so that none is scored on the
 * patterns that it was made for. */
scast_status study_defaults(struct study *s, scast_error *err);
