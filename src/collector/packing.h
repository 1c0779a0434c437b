/* What a codec writes, compressed as it comes. The counters of a large site would otherwise be in
 * memory three times over: in the meter, encoded, and in SQLite's row. */
#pragma once

#include <zlib.h>

#include "collector/database.h"

struct packer {
    struct codec codec; /* to write to */
    z_stream stream;
    unsigned char *bytes;
    size_t capacity;
};

void packer_begin(struct packer *packer);

/* The bytes, which last until packer_free. A failure is the database's. */
struct sql_value packer_end(struct packer *packer, struct database *db);
void packer_free(struct packer *packer);

/* Makes a codec that is about to read such bytes read what they hold. */
void codec_unpack(struct codec *codec);
