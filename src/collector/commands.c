#include "collector/commands.h"

scast_status monitor_site_open(struct site *out, const struct site_request *request,
                               scast_error *err)
{
    TRY(site_open(out, request, NULL, err));
    if (request->filesystem && *out->config && !*out->section.name)
        return FAIL(err, SCAST_EINPUT, "%s has no section [%s]", shown(out->config).text,
                    shown(request->filesystem).text);
    if (!*site_monitor_state(out))
        return FAIL(err, SCAST_EINVAL,
                    "name the monitor's folder with --state, or choose with --filesystem a section "
                    "of stripecast.conf that has monitor_state");
    return SCAST_OK;
}
