/* What `simulate` shows. */
#pragma once

#include "allocate/simulation.h"
#include "output/buffer.h"

void report_simulation(struct buffer *buffer, enum format format,
                       const struct sharing_study *study);

/* An HTML page with Figure 14 of Bandet et al. */
void write_simulation_page(struct buffer *buffer, const struct sharing_study *study,
                           const char *sources);

/* CSV with a row for each application that the study kept. */
void write_simulated_applications(struct buffer *buffer, const struct sharing_study *study);
