libstripecast(3)

# NAME

libstripecast - striping advice, Darshan patterns and bandwidth forecasts in C

# SYNOPSIS

```
#include <stripecast/stripecast.h>

cc advise.c $(pkg-config --cflags --libs stripecast)
```

In CMake, find_package(stripecast 1.0) provides the target
stripecast::stripecast. The soname is libstripecast.so.1.

# DESCRIPTION

The headers document every argument and field. Structures grow only at their
end, so a program keeps working with later releases. The library never prints
or exits, and has no global state. *scast_version*() returns its release.

## Advice

*scast_model_load*() loads and checks a model, and *scast_model_free*() frees
it. *scast_advise*() recommends a stripe count for a request,
*scast_advice_point*() returns one point of the predicted bandwidth curve, and
*scast_advice_free*() frees the advice.

Without a model, *scast_model_by_rule*() makes one that goes by rule, from the
number of targets alone. Its advice is never in range and has no bandwidths. For
a feature left at 0 it assumes a large shared file, and sets *could_change* if
that decides the count.

Initialize a request with SCAST_REQUEST_INIT. The advice is averaged over any
feature left at 0, which takes up to 48 times as long. Set *targets* to the
number that the file system or pool has: no count passes it, and the advice may
go beyond the measured counts up to it. If *in_range* is 0, the answer is
extrapolated, and its range is wider.

## Darshan logs

*scast_log_load*() reads a log, and *scast_log_free*() frees it.
*scast_log_pattern*() describes one group of its files with the fields of a
request.

## Forecasts

*scast_forecaster_load*() loads a trained forecaster, *scast_forecaster_step*()
returns its step in seconds, and *scast_forecaster_free*() frees it.

*scast_forecast_new*() and *scast_forecast_free*() create and free a forecast,
which tracks the jobs of one file system. Report events to it with
*scast_forecast_start*(), *scast_forecast_transfer*() and
*scast_forecast_end*(). *scast_forecast_step*() forecasts the next step, and
*scast_forecast_job*() returns one job's bandwidth in that step, and the
*chance* that it moves any data. For sums over jobs or steps, use *mean_mib_s*.

## When to write

*scast_when*() gives the best start for a write within *within_s* seconds. It
asks the monitor or the service that _stripecast.conf_ names for *directory*, or
those in STRIPECAST_MONITOR_STATE and STRIPECAST_SERVICE. Initialize the write
with SCAST_WRITE_INIT, and the answer with SCAST_START_INIT.

If the *verdict* is SCAST_WAIT, starting after *wait_s* seconds is expected to
save *gain*. Any other verdict says why waiting is not worth it. *wait_s* is then
0, as it is after a failure. Jobs that tend to ask at the same moment, such as the
tasks of an array, should also add *stagger_s*. Ask once for each write, from one
rank, and pass the answer on.

The call returns within *timeout_s*, by default half a second. It does its work
in a thread, which outlives the call if a file or the service hangs.

# RETURN VALUE

A function that can fail returns a scast_status, which is SCAST_OK on success.
On failure it writes the cause to your scast_error, unless that is NULL.

# THREADS

Any number of threads may share a model or a forecaster. Only one thread at a
time may use a forecast.

# SEE ALSO

*stripecast*(1)

_advise.c_, _forecast.c_ and _when.c_ in _share/doc/stripecast/examples_ are complete programs.
