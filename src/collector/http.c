#include "collector/http.h"

#ifdef HAVE_CURL

#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/units.h"
#include "output/json.h"

enum { MAX_SECRET_BYTES = 16384 };

struct http {
    CURL *curl;
    const volatile sig_atomic_t *stop;
    bool has_secret;
    struct buffer answer;
    char cause[CURL_ERROR_SIZE];
};

scast_status http_init(scast_error *err)
{
    return curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK
               ? SCAST_OK
               : FAIL(err, SCAST_EIO, "cannot start libcurl");
}

static size_t take_bytes(char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *answer = &((struct http *)context)->answer;
    if (answer->size + size * count > MAX_ANSWER_BYTES)
        return 0;
    buffer_add_bytes(answer, bytes, size * count);
    return answer->failed ? 0 : size * count;
}

static int is_stopped(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    return *((struct http *)context)->stop;
}

/* Its one line. The caller frees it. */
static scast_status read_secret(struct content *out, const char *path, bool is_token,
                                scast_error *err)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return FAIL_ERRNO(err, errno, "cannot open it");
    if (facts.st_mode & 007)
        return FAIL(err, SCAST_EINPUT, "every user can open it; close it with chmod o=");
    TRY(file_read(out, path, MAX_SECRET_BYTES, NULL, err));
    while (out->size > 0 && strchr("\r\n", out->bytes[out->size - 1]))
        out->bytes[--out->size] = '\0';
    bool is_one_line =
        out->size > 0 && strlen(out->bytes) == out->size && !strpbrk(out->bytes, "\r\n");
    if (!is_one_line || (is_token ? strchr(out->bytes, ' ') != NULL : !strchr(out->bytes, ':')))
        return FAIL(err, SCAST_EINPUT, "it must have one line with %s",
                    is_token ? "the token alone" : "USER:PASSWORD");
    return SCAST_OK;
}

static scast_status set_secret(struct http *http, const char *path, bool is_token, scast_error *err)
{
    struct content secret = {0};
    scast_status status = read_secret(&secret, path, is_token, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(path).text);
    else if (curl_easy_setopt(http->curl, CURLOPT_HTTPAUTH,
                              is_token ? CURLAUTH_BEARER : CURLAUTH_BASIC) ||
             curl_easy_setopt(http->curl, is_token ? CURLOPT_XOAUTH2_BEARER : CURLOPT_USERPWD,
                              secret.bytes))
        status = FAIL(err, SCAST_EIO, "libcurl does not take the token or password");
    free(secret.bytes);
    http->has_secret = true;
    return status;
}

scast_status http_open(struct http **out, const char *url, const struct monitor_settings *settings,
                       const volatile sig_atomic_t *stop, scast_error *err)
{
    struct http *http = *out = calloc(1, sizeof *http);
    TRY_MEMORY(http && (http->curl = curl_easy_init()), err);
    http->stop = stop;
    CURL *curl = http->curl;
    char address[SETTING_SIZE + 16] = "";
    text_append(address, sizeof address, "%s%sapi/v1/query", url,
                url[strlen(url) - 1] == '/' ? "" : "/");
    /* libcurl follows no redirect unless it is told to, so a secret goes only to this address. */
    if (curl_easy_setopt(curl, CURLOPT_URL, address) ||
        curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) ||
        curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(1e3 * smaller(settings->timeout, 1e6))) ||
        curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "") ||
        curl_easy_setopt(curl, CURLOPT_USERAGENT, "stripecast/" STRIPECAST_VERSION) ||
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->cause) ||
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes) ||
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, http) ||
        curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_stopped) ||
        curl_easy_setopt(curl, CURLOPT_XFERINFODATA, http) ||
        curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L) ||
        (*settings->ca_file && curl_easy_setopt(curl, CURLOPT_CAINFO, settings->ca_file)))
        return FAIL(err, SCAST_EIO, "libcurl refuses an option");
    if (*settings->ca_file) /* a library without folders of certificates refuses this */
        (void)curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    if (*settings->token_file)
        return set_secret(http, settings->token_file, true, err);
    return *settings->login_file ? set_secret(http, settings->login_file, false, err) : SCAST_OK;
}

void http_close(struct http *http)
{
    if (!http)
        return;
    curl_easy_cleanup(http->curl);
    buffer_free(&http->answer);
    free(http);
}

/* Only Prometheus's own errors are quoted: the page of a proxy may repeat the request's headers. */
static scast_status explain(const struct http *http, long code, scast_error *err)
{
    if (code == 401 || code == 403)
        return FAIL(err, SCAST_EIO, "the server %s (HTTP %ld)",
                    http->has_secret ? "refuses the token or password"
                                     : "wants a login; set prometheus_token or prometheus_login",
                    code);
    if (code >= 300 && code < 400)
        return FAIL(
            err, SCAST_EIO,
            "the server redirects (HTTP %ld), which is not followed; give the final address", code);
    json_t *body = json_loadb(http->answer.text, http->answer.size, 0, NULL);
    const char *type = json_text_at(body, "errorType");
    scast_status status =
        word_in(type, "bad_data execution timeout canceled unavailable internal not_found")
            ? FAIL(err, word_in(type, "execution timeout") ? SCAST_ELIMIT : SCAST_EIO,
                   "Prometheus answered: %s", shown(json_text_at(body, "error")).text)
            : FAIL(err, SCAST_EIO,
                   "the server answered HTTP %ld; check that the address is that of Prometheus, "
                   "without /api",
                   code);
    json_decref(body);
    return status;
}

scast_status http_query(const struct buffer **answer, struct http *http, const char *query,
                        double time, scast_error *err)
{
    char *escaped = curl_easy_escape(http->curl, query, 0);
    struct buffer form = {.failed = !escaped};
    buffer_add(&form, "query=%s", escaped ? escaped : "");
    if (!isnan(time))
        buffer_add(&form, "&time=%.3f", time);
    curl_free(escaped);
    CURLcode result = form.failed ? CURLE_OUT_OF_MEMORY
                                  : curl_easy_setopt(http->curl, CURLOPT_COPYPOSTFIELDS, form.text);
    buffer_free(&form);
    buffer_free(&http->answer);
    *answer = &http->answer;
    *http->cause = '\0';
    long code = 0;
    if (result == CURLE_OK)
        result = curl_easy_perform(http->curl);
    if (result == CURLE_OK)
        result = curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &code);
    TRY_MEMORY(result != CURLE_OUT_OF_MEMORY && !http->answer.failed, err);
    if (result == CURLE_WRITE_ERROR)
        return FAIL(err, SCAST_ELIMIT, "an answer is larger than the limit of %s",
                    size_shown(MAX_ANSWER_BYTES).text);
    /* Its own words for these have milliseconds, so each poll would seem to fail in a new way. */
    if (result == CURLE_OPERATION_TIMEDOUT || result == CURLE_COULDNT_CONNECT)
        return FAIL(err, SCAST_EIO, "%s",
                    result == CURLE_COULDNT_CONNECT
                        ? "cannot connect to the server"
                        : "the server did not answer within monitor_timeout");
    if (result != CURLE_OK)
        return FAIL(err, SCAST_EIO, "%s%s",
                    shown(*http->cause ? http->cause : curl_easy_strerror(result)).text,
                    result == CURLE_PEER_FAILED_VERIFICATION
                        ? "; prometheus_ca names the certificates to trust"
                        : "");
    return code == 200 ? SCAST_OK : explain(http, code, err);
}

#else

scast_status http_init(scast_error *err)
{
    return FAIL(
        err, SCAST_EINPUT,
        "stripecast-monitor was built without libcurl, so it cannot ask Prometheus; install "
        "libcurl's headers and build it again");
}

scast_status http_open(struct http **out, const char *url, const struct monitor_settings *settings,
                       const volatile sig_atomic_t *stop, scast_error *err)
{
    (void)url, (void)settings, (void)stop;
    *out = NULL;
    return http_init(err);
}

void http_close(struct http *http)
{
    (void)http;
}

scast_status http_query(const struct buffer **answer, struct http *http, const char *query,
                        double time, scast_error *err)
{
    (void)answer, (void)http, (void)query, (void)time;
    return http_init(err);
}

#endif
