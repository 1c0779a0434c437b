#include <string.h>

#include "base/file.h"
#include "base/units.h"
#include "probe/probe.h"

enum { MAX_REQUEST = 1 << 30 }; /* MPI counts in an int */

static const char HELP[] =
    "Usage: mpiexec -n PROCS stripecast-probe FILE --reqsize SIZE --totaldata SIZE [OPTION...]\n"
    "\n"
    "Times one access pattern, from open to sync and close, and prints one line of JSON.\n"
    "With file-per-process the files are FILE.0, FILE.1 and so on.\n"
    "\n"
    "  --reqsize SIZE          of one request\n"
    "  --totaldata SIZE        of all processes together\n"
    "  --filestrategy S        shared-file (default) or file-per-process\n"
    "  --spatiality S          contiguous (default), strided or random\n"
    "  --operation S           write (default), or read what another node has just written\n"
    "  --api S                 posix (default), mpiio or hdf5\n"
    "  --collective 0|1        for mpiio and hdf5 (default 0)\n"
    "  --hint KEY=VALUE        for mpiio and hdf5; may be repeated\n"
    "  --align-boundary SIZE   for hdf5: objects start at a multiple of this\n"
    "  --align-threshold SIZE  for hdf5: only objects at least this large\n"
    "  --chunk-size SIZE       for hdf5: make the dataset chunked\n"
    "  --direct                for posix: bypass the page cache\n"
    "  --deadline TIME         start no request after this long\n"
    "  --settle TIME           wait between creating the files and timing\n"
    "  --verify                check every byte that was written\n"
    "  --trace FILE            write the start and end of every request, as CSV\n"
    "  --gate FILE             create it when ready, and start once it is removed\n"
    "  --reuse                 use empty files that exist, with their layouts\n"
    "  --keep                  leave the files behind\n"
    "  --seed N                of the data and of the random order (default 1)\n"
    "  -h, --help; --version\n";

static bool take_switch(struct settings *s, const char *name)
{
    bool *value = strcmp(name, "direct") == 0   ? &s->is_direct
                  : strcmp(name, "verify") == 0 ? &s->verifies
                  : strcmp(name, "reuse") == 0  ? &s->reuses
                  : strcmp(name, "keep") == 0   ? &s->keeps
                                                : NULL;
    if (value)
        *value = true;
    return value != NULL;
}

static scast_status take_hint(struct settings *s, const char *text, scast_error *err)
{
    size_t length = strcspn(text, "=");
    if (length == 0 || !text[length] || !text[length + 1])
        return FAIL(err, SCAST_EINVAL, "write it as KEY=VALUE");
    if (length >= MPI_MAX_INFO_KEY || strlen(text + length) > MPI_MAX_INFO_VAL ||
        s->hint_count == MAX_HINTS)
        return FAIL(err, SCAST_EINVAL, "it is too long for MPI, or one too many");
    s->hints[s->hint_count++] = text;
    return SCAST_OK;
}

static scast_status take_value(struct settings *s, const char *name, const char *text,
                               scast_error *err)
{
    if (word_in(name, "reqsize totaldata filestrategy spatiality operation api collective"))
        return pattern_set(&s->pattern, &s->schema, name, text, err);
    if (word_in(name, "align-boundary align-threshold chunk-size"))
        return size_parse(*name == 'c'            ? &s->chunk
                          : strstr(name, "bound") ? &s->align_boundary
                                                  : &s->align_threshold,
                          text, err);
    if (word_in(name, "deadline settle")) {
        double *seconds = *name == 'd' ? &s->deadline : &s->settle;
        return quantity_parse(seconds, QUANTITY_TIME, text) && *seconds >= 0 && *seconds < 1e9
                   ? SCAST_OK
                   : FAIL(err, SCAST_EINVAL, "'%s' is no time, such as 30s", shown(text).text);
    }
    if (strcmp(name, "hint") == 0)
        return take_hint(s, text, err);
    if (word_in(name, "trace gate")) {
        *(*name == 't' ? &s->trace : &s->gate) = text;
        return SCAST_OK;
    }
    double seed;
    if (strcmp(name, "seed") != 0)
        return FAIL(err, SCAST_EINVAL, "there is no such option");
    if (!whole_parse(&seed, text, 0, 0x1p53))
        return FAIL(err, SCAST_EINVAL, "'%s' is not a whole number", shown(text).text);
    s->seed = (uint64_t)seed;
    return SCAST_OK;
}

static scast_status choose_api(struct settings *s, scast_error *err)
{
    const struct io_api *apis[] = {&POSIX_API, &MPIIO_API, &HDF5_API, NULL};
    struct phrase name = feature_shown(&s->schema, FEATURE_API, s->pattern.value[FEATURE_API]);
    for (size_t i = 0; apis[i]; i++)
        if (strcmp(apis[i]->name, name.text) == 0)
            s->api = apis[i];
    if (!s->api)
        return FAIL(err, SCAST_EINVAL, "--api: '%s' is none of posix, mpiio, hdf5", name.text);
    if (!s->api->open)
        return FAIL(err, SCAST_EINPUT, "this probe was built without parallel HDF5");
    if (s->api == &POSIX_API && (s->is_collective || s->hint_count > 0))
        return FAIL(err, SCAST_EINVAL, "--collective and --hint need --api mpiio or hdf5");
    if (s->api != &HDF5_API && (s->chunk || s->align_boundary || s->align_threshold))
        return FAIL(err, SCAST_EINVAL, "chunks and alignment need --api hdf5");
    if (s->align_threshold && !s->align_boundary)
        return FAIL(err, SCAST_EINVAL, "--align-threshold needs --align-boundary");
    if (s->is_direct && (s->api != &POSIX_API || s->request % PAGE != 0))
        return FAIL(err, SCAST_EINVAL, "--direct needs --api posix, and whole pages of 4 KiB");
    return SCAST_OK;
}

static scast_status complete(struct settings *s, scast_error *err)
{
    double *value = s->pattern.value;
    if (!s->path || !is_known(value[FEATURE_REQSIZE]) || !is_known(value[FEATURE_TOTALDATA]))
        return FAIL(err, SCAST_EINVAL, "give a FILE, --reqsize and --totaldata");
    if (strlen(s->path) + 16 > PATH_MAX)
        return FAIL(err, SCAST_ELIMIT, "the file's name is too long");
    if (value[FEATURE_REQSIZE] > MAX_REQUEST || value[FEATURE_TOTALDATA] > 0x1p53)
        return FAIL(err, SCAST_ELIMIT, "the limits are 1 GiB a request and 8 PiB in all");
    for (size_t f = FEATURE_FILESTRATEGY; f < STANDARD_FEATURES; f++)
        value[f] = is_known(value[f]) ? value[f] : 0; /* each default is the first level */
    s->request = (uint64_t)value[FEATURE_REQSIZE];
    s->total = (uint64_t)value[FEATURE_TOTALDATA];
    s->is_shared = value[FEATURE_FILESTRATEGY] == SHARED_FILE;
    s->is_read = value[FEATURE_OPERATION] == OPERATION_READ;
    s->is_collective = value[FEATURE_COLLECTIVE] > 0;
    return choose_api(s, err);
}

scast_status settings_parse(struct settings *out, char **words, scast_error *err)
{
    *out = (struct settings){.pattern = pattern_unknown(), .seed = 1};
    schema_init(&out->schema);
    for (char **word = words; *word; word++) {
        if (word_in(*word, "--help -h --version")) {
            out->only_shows =
                (*word)[2] == 'v' ? "stripecast-probe " STRIPECAST_VERSION "\n" : HELP;
            return SCAST_OK;
        }
        if (strncmp(*word, "--", 2) != 0) {
            if (out->path)
                return FAIL(err, SCAST_EINVAL, "'%s' would be a second FILE", shown(*word).text);
            out->path = *word;
            continue;
        }
        const char *equals = strchr(*word, '=');
        struct phrase name = phrase_of("%.*s", (int)strcspn(*word + 2, "="), *word + 2);
        if (!equals && take_switch(out, name.text))
            continue;
        const char *text = equals ? equals + 1 : word[1] ? *++word : "";
        scast_status status = take_value(out, name.text, text, err);
        if (status != SCAST_OK) {
            error_prefix(err, "--%s: ", shown(name.text).text);
            return status;
        }
    }
    return complete(out, err);
}
