/* Sorts the lines of a Lustre dump by the servers that clush, pdsh or dshbak gathered them from. */
#include <stdlib.h>

#include "monitor/lustre_lines.h"
#include "monitor/text_set.h"

enum { MAX_DUMP_SERVERS = 20000 };

struct servers {
    struct text_set names;
    struct lustre_server **list; /* by their names' numbers, and first that of unnamed lines */
    size_t count, capacity;
    struct arena arena;
    struct lustre_server *unprefixed; /* the one of the last banner */
    struct lustre_server *prefixed;   /* the one of the last line with a prefix */
    int banner_lines;                 /* still to come */
};

bool shows_lustre(const char *line)
{
    const char *text = skip_blanks(line);
    return after_prefix(text, "job_stats:") || after_prefix(text, "- job_id:") ||
           after_prefix(text, "snapshot_time") || after_prefix(text, "obdfilter.");
}

static scast_status find_server(struct lustre_server **out, struct servers *servers,
                                const char *text, size_t length, scast_error *err)
{
    char name[JOB_ID_SIZE] = "";
    uint32_t number;
    /* A name takes up to four times its bytes when it is made printable. */
    (void)copy_name(name, text, size_min(length, sizeof name / 4 - 1), false);
    TRY_MEMORY(text_set_add(&servers->names, *name ? name : NULL, &number), err);
    if (number > MAX_DUMP_SERVERS)
        return FAIL(err, SCAST_ELIMIT, "it names more than the limit of %d servers",
                    MAX_DUMP_SERVERS);
    if (number == servers->count) {
        struct lustre_server *server = ARENA_NEW(&servers->arena, struct lustre_server, 1);
        TRY_MEMORY(server && array_reserve(&servers->list, &servers->capacity, number + 1,
                                           sizeof(struct lustre_server *)),
                   err);
        memcpy(server->name, name, sizeof name);
        servers->list[servers->count++] = server;
    }
    *out = servers->list[number];
    return SCAST_OK;
}

/* The length of HOST in "HOST: line", or 0. Lustre's own lines that begin alike are known by their
 * names, or by a counter's brace. */
static size_t prefix_length(const char *text)
{
    size_t length = 0;
    while (is_letter(text[length]) || is_digit(text[length]) || text[length] == '.' ||
           text[length] == '-' || text[length] == '_')
        length++;
    if (length == 0 || text[length] != ':' || text[length + 1] != ' ' ||
        *skip_blanks(text + length + 1) == '{' || after_prefix(text, "snapshot_time") ||
        after_prefix(text, "start_time") || after_prefix(text, "elapsed_time"))
        return 0;
    return length;
}

static scast_status take_line(struct dump_reader *reader, struct servers *servers,
                              struct dump_line line, scast_error *err)
{
    char *text = line.text;
    if (after_prefix(text, "--------")) {
        servers->banner_lines = servers->banner_lines == 1 ? 0 : 2;
        return SCAST_OK;
    }
    if (servers->banner_lines > 0 && --servers->banner_lines == 1)
        return find_server(&servers->unprefixed, servers, text, strcspn(text, " "), err);
    if (after_prefix(text, "==> ")) { /* as head and tail name their files */
        text[strlen(text) - strlen(" <==")] = '\0';
        return lustre_take_path(reader, servers->unprefixed, text, err);
    }
    size_t length = prefix_length(text);
    if (length == 0)
        return lustre_take_line(reader, servers->unprefixed, text, line.is_whole, err);
    text[length] = '\0';
    if (strcmp(servers->prefixed->name, text) != 0)
        TRY(find_server(&servers->prefixed, servers, text, length, err));
    return lustre_take_line(reader, servers->prefixed, text + length + 1, line.is_whole, err);
}

static scast_status read_servers(struct dump_reader *reader, struct servers *servers,
                                 scast_error *err)
{
    TRY(find_server(&servers->unprefixed, servers, "", 0, err));
    servers->prefixed = servers->unprefixed;
    if (reader->source->path)
        TRY(lustre_take_path(reader, servers->unprefixed, reader->source->path, err));
    struct phrase first_line = {""};
    for (;;) {
        struct dump_line line;
        TRY(dump_next_line(&line, reader, err));
        if (!line.text)
            break;
        if (!*first_line.text)
            first_line = shown(line.text);
        TRY(take_line(reader, servers, line, err));
    }
    bool is_known = !*first_line.text && dump_position(reader) <= 2 * reader->line;
    if (is_known && servers->unprefixed->section == IN_NOTHING) /* an idle target of Lustre 2.17 */
        TRY(lustre_take_line(reader, servers->unprefixed, "job_stats:", true, err));
    for (size_t i = 0; i < servers->count; i++) {
        is_known |= servers->list[i]->section >= IN_JOB_STATS;
        TRY(lustre_finish(reader, servers->list[i], err));
    }
    if (!is_known && reader->facts->samples == 0)
        return FAIL(err, SCAST_EINPUT,
                    "it has no job_stats or OST stats of Lustre, and is not from an exporter, "
                    "Prometheus, Ceph, LDMS or BeeGFS; it begins with '%s'",
                    first_line.text);
    return SCAST_OK;
}

scast_status read_lustre(struct dump_reader *reader, scast_error *err)
{
    struct servers servers = {0};
    scast_status status = read_servers(reader, &servers, err);
    text_set_free(&servers.names);
    free(servers.list);
    arena_free(&servers.arena);
    return status;
}
