/* The tables of `beegfs-ctl --serverstats` (BeeGFS 7) and `beegfs stats server --raw` (8). A row is
 * one second of one server, or of all. */
#include <stdlib.h>

#include "base/keyset.h"
#include "monitor/dump_reader.h"
#include "monitor/text_set.h"

enum { MAX_COLUMNS = 16, MAX_BEEGFS_ROWS = 10 * 1000 * 1000 };
enum { WRITTEN = OPERATION_WRITE, READ = OPERATION_READ, TIME, NODE, NAME, ROLES };

static const char *const HEADINGS[ROLES] = {[WRITTEN] = "write_kib written",
                                            [READ] = "read_kib read",
                                            [TIME] = "time_index time",
                                            [NODE] = "nodeid node_id",
                                            [NAME] = "name alias"};

struct table {
    size_t columns; /* 0 before the first heading */
    size_t places[ROLES];
    uint64_t unit;
    double time; /* of a table that has a row for each server */
    bool has_bytes;
    struct text_set servers;
    struct keyset seconds; /* a tool that repeats its table repeats seconds too */
};

bool shows_beegfs(const char *line)
{
    return (strstr(line, " qlen") && strstr(line, " bsy")) ||
           (strstr(line, "WRITTEN ") && strstr(line, " READ"));
}

static void take_heading(struct table *table, char *const *words, size_t count)
{
    table->columns = count;
    table->unit = 1;
    for (size_t role = 0; role < ROLES; role++)
        table->places[role] = count;
    for (size_t i = 0; i < count; i++) {
        for (char *c = words[i]; *c; c++)
            *c = to_lower(*c);
        for (size_t role = 0; role < ROLES; role++)
            if (word_in(words[i], HEADINGS[role]))
                table->places[role] = i;
        if (strcmp(words[i], "write_kib") == 0)
            table->unit = 1024;
    }
    table->has_bytes |= table->places[WRITTEN] < count && table->places[READ] < count;
}

static scast_status give_once(struct dump_reader *reader, struct table *table,
                              const struct sample *row, scast_error *err)
{
    uint32_t number;
    TRY_MEMORY(text_set_add(&table->servers, row->target, &number), err);
    double key[2] = {number, row->time};
    size_t known = table->seconds.count;
    if (known == MAX_BEEGFS_ROWS)
        return FAIL(err, SCAST_ELIMIT, "it has more than the limit of %d rows", MAX_BEEGFS_ROWS);
    TRY_MEMORY(keyset_add(&table->seconds, key, &number), err);
    return number == known || isnan(row->time) ? dump_give(reader, row, err) : SCAST_OK;
}

static scast_status take_row(struct dump_reader *reader, struct table *table, char *const *words,
                             scast_error *err)
{
    const char *cells[ROLES];
    for (size_t role = 0; role < ROLES; role++) {
        cells[role] = table->places[role] < table->columns ? words[table->places[role]] : NULL;
        cells[role] = cells[role] && strcmp(cells[role], "n/a") != 0 ? cells[role] : NULL;
    }
    if (!cells[WRITTEN] || !cells[READ] || (cells[NODE] && after_prefix(cells[NODE], "m:")))
        return SCAST_OK; /* a metadata server */
    struct sample row = sample_of(SAMPLE_SECOND);
    for (size_t i = 0; i < 2; i++) {
        const char *end = scan_count(&row.bytes[i], cells[i]);
        if (end && *end && end[strlen(end) - 1] == 'B')
            return FAIL(err, SCAST_EINPUT, "line %zu: the bytes are rounded; add --raw to beegfs",
                        reader->line);
        if (!end || *end || __builtin_mul_overflow(row.bytes[i], table->unit, &row.bytes[i])) {
            dump_note_damage(reader);
            return SCAST_OK;
        }
        row.has_bytes[i] = true;
    }
    row.time = cells[TIME] ? scan_real(cells[TIME]) : table->time;
    const char *name = cells[NAME] ? cells[NAME] : cells[NODE];
    char target[JOB_ID_SIZE];
    row.target = name && copy_name(target, name, strlen(name), false) ? target : NULL;
    /* BeeGFS 8 gives a server that did not answer the time 0. */
    return row.time == 0 ? SCAST_OK : give_once(reader, table, &row, err);
}

static scast_status read_tables(struct dump_reader *reader, struct table *table, scast_error *err)
{
    for (;;) {
        struct dump_line line;
        TRY(dump_next_line(&line, reader, err));
        if (!line.text)
            break;
        const char *time = after_prefix(line.text, "===== time index:");
        if (time)
            table->time = scan_real(skip_blanks(time));
        if (time || after_prefix(line.text, "Total results"))
            continue;
        bool is_heading = shows_beegfs(line.text);
        char *words[MAX_COLUMNS];
        size_t count = 0;
        for (char *word; count < MAX_COLUMNS && (word = strsep(&line.text, " \t"));)
            if (*word)
                words[count++] = word;
        if (is_heading)
            take_heading(table, words, count);
        else if (count > 0 && count == table->columns && line.is_whole)
            TRY(take_row(reader, table, words, err));
        else if (count > 0 && table->columns > 0)
            dump_note_damage(reader);
    }
    if (!table->has_bytes)
        return FAIL(err, SCAST_EINPUT, "these statistics have no bytes; ask for storage servers");
    return SCAST_OK;
}

scast_status read_beegfs(struct dump_reader *reader, scast_error *err)
{
    struct table table = {.time = NAN, .seconds = {.key_size = 2 * sizeof(double)}};
    scast_status status = read_tables(reader, &table, err);
    text_set_free(&table.servers);
    keyset_free(&table.seconds);
    return status;
}
