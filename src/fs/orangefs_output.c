#include "fs/orangefs_output.h"

#include <endian.h>
#include <string.h>

#include "fs/tool.h"

scast_status pvfs2_statfs_parse(struct targets *out, const char *text, scast_error *err)
{
    text = strstr(text, "I/O server statistics:");
    while (text && (text = strstr(text + 1, "\nserver:")))
        TRY(targets_add(out, out->count, true, "up", word_after(text, "server:").text, err));
    return SCAST_OK;
}

struct phrase pvfs2_silent_server(const char *errors)
{
    return shown(word_after(errors, "msgpair to server ").text);
}

scast_status pvfs2_ping_parse(struct targets *out, const char *text, const char *errors,
                              scast_error *err)
{
    static const char HEADING[] = "data servers:";
    text = strstr(text, HEADING);
    text = text ? text + strlen(HEADING) : "";
    for (struct phrase server; strstr((server = next_word(&text)).text, "://");) {
        bool is_up = !strstr(errors, phrase_of("msgpair to server %s ", server.text).text);
        TRY(targets_add(out, out->count, is_up, is_up ? "up" : "down", server.text, err));
    }
    return SCAST_OK;
}

scast_status pvfs2_viewdist_parse(struct found_layout *out, const char *text, scast_error *err)
{
    struct phrase size = word_after(text, "strip_size:");
    return found_set_striping(out, word_after(text, "datafiles/servers =").text,
                              *size.text ? size.text : "0", err);
}

/* It is the name's length in 4 bytes, the name and its NUL, padding to a multiple of 8 bytes, and
 * then the parameters. All numbers are little-endian. */
uint64_t pvfs2_strip_size(const unsigned char *distribution, size_t size)
{
    static const struct {
        const char *name;
        size_t offset; /* of the strip size */
    } KINDS[] = {{"simple_stripe", 24}, {"twod_stripe", 20}};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        uint64_t strip;
        if (size < KINDS[i].offset + sizeof strip ||
            memcmp(distribution + 4, KINDS[i].name, strlen(KINDS[i].name) + 1) != 0)
            continue;
        memcpy(&strip, distribution + KINDS[i].offset, sizeof strip);
        return le64toh(strip) <= 1ULL << 40 ? le64toh(strip) : 0;
    }
    return 0;
}
