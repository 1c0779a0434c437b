#include "site/site.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"

const char *environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

size_t environment_count(const char *name)
{
    double number;
    return environment(name) && whole_parse(&number, environment(name), 1, 1e9) ? (size_t)number
                                                                                : 0;
}

static const char *named_config(const struct site_request *request)
{
    return request->config ? request->config : environment("STRIPECAST_CONF");
}

bool site_locate_config(char path[PATH_MAX], const struct site_request *request)
{
    path[0] = '\0';
    if (named_config(request))
        return text_copy(path, PATH_MAX, named_config(request));
    const char *own = environment("XDG_CONFIG_HOME");
    const char *places[][2] = {
        {".", ""},
        {own ? own : environment("HOME"), own ? "/stripecast" : "/.config/stripecast"},
        {"/etc", ""}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (places[i][0])
            text_append(path, PATH_MAX, "%s%s/stripecast.conf", places[i][0], places[i][1]);
        if (access(path, F_OK) == 0)
            return true;
        path[0] = '\0';
    }
    return false;
}

const char *site_named_model(const struct site_request *request)
{
    return request->model ? request->model : environment("STRIPECAST_MODEL");
}

scast_status site_open(struct site *out, const struct site_request *request, const char *directory,
                       scast_error *err)
{
    *out = (struct site){.request = request};
    if (!site_locate_config(out->config, request))
        return SCAST_OK;
    TRY(site_find(&out->section, out->config, request->filesystem, directory, false, err));
    /* A name of the user's own for the file system does not lift the directory's policy. */
    if (!*out->section.name && request->filesystem && directory)
        TRY(site_find(&out->section, out->config, NULL, directory, false, err));
    return SCAST_OK;
}

scast_status site_open_for_runs(struct site *out, const struct site_request *request,
                                const char *filesystem, scast_error *err)
{
    *out = (struct site){.request = request};
    const char *name = request->filesystem ? request->filesystem : filesystem;
    bool is_asked = request->filesystem || request->config;
    if ((*name || is_asked) && site_locate_config(out->config, request))
        TRY(site_find(&out->section, out->config, *name ? name : NULL, NULL, false, err));
    if (is_asked && !*out->section.name)
        return FAIL(err, SCAST_EINPUT, "stripecast.conf has no section %s",
                    *name ? phrase_of("[%s]", shown(name).text).text
                          : "that is the only one; choose with --filesystem");
    return SCAST_OK;
}

scast_status site_check_owner(const struct site *site, const char *does, scast_error *err)
{
    struct stat facts;
    if (named_config(site->request) ||
        (stat(site->config, &facts) == 0 && (facts.st_uid == 0 || facts.st_uid == geteuid())))
        return SCAST_OK;
    return FAIL(err, SCAST_EINPUT,
                "%s %s, and is neither yours nor root's; if you trust it, name it with --config",
                shown(site->config).text, does);
}

scast_status site_check_trust(const struct site *site, scast_error *err)
{
    bool runs_command = site_fs_choice(site).command && !site->request->fs.command;
    return runs_command || *site->section.service.text
               ? site_check_owner(site, "names a command to run or a service", err)
               : SCAST_OK;
}

const char *site_monitor_state(const struct site *site)
{
    const char *named = site->request->monitor_state ? site->request->monitor_state
                                                     : environment("STRIPECAST_MONITOR_STATE");
    return named ? named : site->section.monitor_state;
}

struct fs_choice site_fs_choice(const struct site *site)
{
    struct fs_choice choice = site->request->fs;
    if (!choice.type && !choice.command) {
        choice.type = *site->section.type.text ? site->section.type.text : NULL;
        choice.command = *site->section.command.text ? site->section.command.text : NULL;
    }
    return choice;
}

struct phrase site_service(const struct site *site)
{
    const char *named =
        site->request->service ? site->request->service : environment("STRIPECAST_SERVICE");
    return named ? phrase_of("%s", named) : site->section.service;
}

const char *site_romio_hints(const struct site *site)
{
    return *site->section.romio_hints   ? site->section.romio_hints
           : environment("ROMIO_HINTS") ? environment("ROMIO_HINTS")
                                        : "/etc/romio-hints";
}
