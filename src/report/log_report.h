/* The views of a Darshan log. */
#include "report/compare_report.h"
#include "report/inspect_report.h"
#include "report/log_advice_report.h"
