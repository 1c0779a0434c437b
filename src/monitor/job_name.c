#include "monitor/job_name.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Lustre cuts an id to that many bytes. Each is shown as four at most. */
enum { LUSTRE_ID_BYTES = 31, MAX_FIELDS = 6 };

struct match {
    bool may_be_cut;
    const char *job, *user;
    size_t job_length;
};

/* Reads the field after a "%", such as "j", ".8h" or "j?%H", and returns what follows it. */
static const char *read_field(char *letter, const char *text)
{
    if (*text == '.')
        text += 1 + strspn(text + 1, "0123456789");
    *letter = *text;
    text += *text != '\0';
    return *letter == 'j' && text[0] == '?' && text[1] == '%' && text[2] ? text + 3 : text;
}

static size_t longest_value(char letter, const char *id)
{
    if (strchr("ugp", letter))
        return strspn(id, "0123456789");
    return strcspn(id, letter == 'H' ? ":/ ." : letter == 'h' ? ":/ " : "");
}

/* Each field takes as much as it can, so that what a user puts into a job's or a program's name
 * does not pass for the fields after it. The depth is that of the template's fields. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool fits(struct match *match, const char *id, const char *form)
{
    for (; *form && *form != '%'; form++) {
        if (!*id)
            return match->may_be_cut;
        if (*form != ' ' && *id++ != *form)
            return false;
    }
    if (!*form || (!*id && match->may_be_cut))
        return !*id;
    char letter;
    const char *rest = read_field(&letter, form + 1);
    for (size_t length = longest_value(letter, id) + 1; length-- > (letter != 'j');) {
        /* Any id would fit as a name that was cut. */
        bool is_cut = match->may_be_cut && !id[length];
        if ((is_cut && *rest && strchr("je", letter)) || !fits(match, id + length, rest))
            continue;
        if (letter == 'j') {
            match->job = id;
            match->job_length = length;
        }
        if (letter == 'u' && !is_cut && length <= strlen("4294967295"))
            match->user = id;
        return true;
    }
    return false;
}

struct job_name job_name_of(const char *id, const char *jobid_name)
{
    struct job_name name = {.user = NO_USER};
    size_t length = strlen(id);
    struct match match = {.may_be_cut = length >= LUSTRE_ID_BYTES};
    if (length > LUSTRE_ID_BYTES * (size_t)4)
        match.job = NULL;
    else if (jobid_name && *jobid_name)
        (void)(jobid_name_check(jobid_name, NULL) == SCAST_OK && fits(&match, id, jobid_name));
    else if (!fits(&match, id, "%j:%u:%H") && !is_digit(*id)) /* 123.1 may be a job's step */
        (void)fits(&match, id, "%e.%u");
    if (match.job && match.job_length > 0)
        memcpy(name.job, match.job, match.job_length);
    else
        text_append(name.job, sizeof name.job, "%s", id);
    long long user = match.user ? strtoll(match.user, NULL, 10) : NO_USER;
    name.user = user <= UINT32_MAX ? user : NO_USER;
    return name;
}

scast_status jobid_name_check(const char *jobid_name, scast_error *err)
{
    size_t fields = 0;
    for (const char *at = jobid_name; (at = strchr(at, '%'));) {
        char letter;
        at = read_field(&letter, at + 1);
        if (!letter || !strchr("jeugphH", letter))
            return FAIL(err, SCAST_EINPUT,
                        "'%s' has a field other than %%j, %%e, %%u, %%g, %%p, %%h and %%H",
                        shown(jobid_name).text);
        if (*at == '%' || is_digit(*at) || ++fields > MAX_FIELDS)
            return FAIL(err, SCAST_EINPUT,
                        "'%s' needs a mark between its fields, of which it may have %d",
                        shown(jobid_name).text, MAX_FIELDS);
    }
    return SCAST_OK;
}
