/* stripecastd: its command line. docs/service.md describes the program. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/service.h"
#include "options/options.h"

enum { EXIT_USAGE = 2 };

#define AT(field) offsetof(struct service_options, field)

static const struct option_row ROWS[] = {
    OPTION("state", "FOLDER", option_text, AT(state),
           "for the leases and the audit log, on a local disk"),
    OPTION("socket", "PATH", option_text, AT(socket),
           "listen there; the peer's user id says who asks"),
    OPTION("port", "N", option_whole, AT(port), "listen on TCP; MUNGE says who asks", .min = 1,
           .max = UINT16_MAX),
    OPTION("metrics-port", "N", option_whole, AT(metrics_port), "serve /metrics there, to anyone",
           .min = 1, .max = UINT16_MAX),
    OPTION("bind", "ADDRESS", option_text, AT(address), "of both ports", .preset = "127.0.0.1"),
    OPTION("config", "FILE", option_text, AT(config),
           "else $STRIPECAST_CONF, else /etc/stripecast.conf"),
    OPTION("filesystem", "NAME", option_text, AT(filesystem),
           "the section, unless there is only one"),
    OPTION("check", NULL, NULL, AT(only_checks),
           "say whether the policy and the model load, and end"),
    OPTION("version", NULL, NULL, AT(wants_version), "show the release"),
    {0},
};

static const struct option_group GROUPS[] = {{.title = "Options", .rows = ROWS}, {0}};

static int print_help(void)
{
    struct buffer buffer = {0};
    buffer_add(&buffer,
               "Usage: stripecastd --state FOLDER [--socket PATH] [--port N] [OPTION...]\n\n"
               "Shares the targets of one file system among jobs. Its model and policy are a\n"
               "section of stripecast.conf, which SIGHUP reloads. It stays in the foreground.\n");
    options_write_help(&buffer, GROUPS);
    bool has_failed = buffer.failed || fputs(buffer.text, stdout) < 0 || fflush(stdout) != 0;
    buffer_free(&buffer);
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static scast_status check_usage(const struct service_options *o, const struct command_line *line,
                                scast_error *err)
{
    if (line->operand_count > 0)
        return FAIL(err, SCAST_EINVAL, "'%s' is no option", shown(line->operands[0]).text);
    return o->only_checks || (o->state && (o->socket || o->port))
               ? SCAST_OK
               : FAIL(err, SCAST_EINVAL, "give --state, and --socket or --port");
}

int main(int argc, char **argv)
{
    (void)argc;
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    const char *named = getenv("STRIPECAST_CONF");
    static struct service service;
    struct service_options *options = &service.options;
    options->config = named && *named ? named : "/etc/stripecast.conf";
    struct command_line line;
    scast_error error;
    scast_status status = options_parse(&line, options, GROUPS, argv, &error);
    if (line.wants_help)
        return print_help();
    if (status == SCAST_OK && options->wants_version)
        return puts("stripecastd " STRIPECAST_VERSION) < 0 || fflush(stdout) != 0;
    if (status != SCAST_OK || check_usage(options, &line, &error) != SCAST_OK) {
        service_log("error: %s\nSee 'stripecastd --help'.", error.text);
        return EXIT_USAGE;
    }

    status = options->only_checks ? service_load(&service, &error) : service_run(&service, &error);
    if (status != SCAST_OK)
        service_log("error: %s", error.text);
    service_free(&service);
    return status == SCAST_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
