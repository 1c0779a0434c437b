/* People end a sweep once more targets stop helping, so its gaps are no random sample. Filling them
 * from the patterns that went on would make every curve rise. */
#ifndef MODEL_PLATEAU_H
#define MODEL_PLATEAU_H

#include "model/grid.h"

/* Keeps each curve that ended on a plateau from rising beyond it, unless this table shows that its
 * plateaus are often noise. Both arrays are rows × knots of logarithms; gaps in `observed` are NaN.
 */
void plateaus_hold(double *filled, const double *observed, size_t rows, const struct grid *grid);

#endif
