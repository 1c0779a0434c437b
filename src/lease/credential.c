#include "lease/credential.h"

#include "base/text.h"

#ifdef HAVE_MUNGE
#include <munge.h>
#include <stdlib.h>
#include <string.h>

bool has_munge(void)
{
    return true;
}

static munge_ctx_t context_for(const char *socket)
{
    munge_ctx_t context = munge_ctx_create();
    if (context && *socket && munge_ctx_set(context, MUNGE_OPT_SOCKET, socket) != EMUNGE_SUCCESS) {
        munge_ctx_destroy(context);
        return NULL;
    }
    return context;
}

static scast_status finish(munge_ctx_t context, munge_err_t result, scast_error *err)
{
    const char *detail = munge_ctx_strerror(context);
    scast_status status = result == EMUNGE_SUCCESS
                              ? SCAST_OK
                              : FAIL(err, result == EMUNGE_SOCKET ? SCAST_EIO : SCAST_EINPUT,
                                     "MUNGE: %s", detail ? detail : munge_strerror(result));
    munge_ctx_destroy(context);
    return status;
}

/* The payload, which keeps a credential that was made for Slurm from being accepted here. */
static struct phrase purpose_of(const char *method, const char *route)
{
    return phrase_of("stripecast %s %s", method, route);
}

scast_status credential_make(char **out, const char *socket, const char *method, const char *route,
                             scast_error *err)
{
    *out = NULL;
    munge_ctx_t context = context_for(socket);
    TRY_MEMORY(context, err);
    struct phrase purpose = purpose_of(method, route);
    return finish(context, munge_encode(out, context, purpose.text, (int)strlen(purpose.text)),
                  err);
}

scast_status credential_check(uint32_t *user, const char *credential, const char *socket,
                              const char *method, const char *route, scast_error *err)
{
    munge_ctx_t context = context_for(socket);
    TRY_MEMORY(context, err);
    void *payload = NULL;
    int length = 0;
    uid_t uid = 0;
    munge_err_t result = munge_decode(credential, context, &payload, &length, &uid, NULL);
    struct phrase purpose = purpose_of(method, route);
    bool fits = payload && (size_t)length == strlen(purpose.text) &&
                memcmp(payload, purpose.text, (size_t)length) == 0;
    free(payload);
    TRY(finish(context, result, err));
    *user = uid;
    return fits ? SCAST_OK
                : FAIL(err, SCAST_EINPUT, "the credential's payload must be '%s'",
                       shown(purpose.text).text);
}

#else

bool has_munge(void)
{
    return false;
}

scast_status credential_make(char **out, const char *socket, const char *method, const char *route,
                             scast_error *err)
{
    (void)socket, (void)method, (void)route;
    *out = NULL;
    return FAIL(err, SCAST_EINPUT, "TCP needs MUNGE, and this build has none");
}

scast_status credential_check(uint32_t *user, const char *credential, const char *socket,
                              const char *method, const char *route, scast_error *err)
{
    char *none;
    (void)credential;
    *user = UINT32_MAX;
    return credential_make(&none, socket, method, route, err);
}

#endif
