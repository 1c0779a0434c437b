#include "probe/options.h"

#include <stdio.h>
#include <string.h>

#include "options/options.h"
#include "probe/failure.h"
#include "probe/io_api.h"

enum { MAX_REQUEST = 1 << 30 }; /* MPI counts in an int */

/* The option has the name of a feature of the pattern. */
static scast_status parse_feature(void *options, const struct option_row *row, const char *text,
                                  scast_error *err)
{
    struct probe_options *o = options;
    return pattern_set(&o->pattern, &o->schema, row->name, text, err);
}

static scast_status parse_hint(void *options, const struct option_row *row, const char *text,
                               scast_error *err)
{
    (void)row;
    struct probe_options *o = options;
    size_t length = strcspn(text, "=");
    if (length == 0 || !text[length] || !text[length + 1])
        return FAIL(err, SCAST_EINVAL, "write it as KEY=VALUE");
    if (length >= MPI_MAX_INFO_KEY || strlen(text + length) > MPI_MAX_INFO_VAL ||
        o->hint_count == MAX_PROBE_HINTS)
        return FAIL(err, SCAST_EINVAL, "it is too long for MPI, or one too many");
    o->hints[o->hint_count++] = text;
    return SCAST_OK;
}

#define AT(field) offsetof(struct probe_options, field)

static const struct option_row ROWS[] = {
    OPTION("reqsize", "SIZE", parse_feature, 0, "of one request"),
    OPTION("totaldata", "SIZE", parse_feature, 0, "of all processes together"),
    OPTION("filestrategy", "S", parse_feature, 0, "shared-file or file-per-process",
           .preset = "shared-file"),
    OPTION("spatiality", "S", parse_feature, 0, "contiguous, strided or random",
           .preset = "contiguous"),
    OPTION("operation", "S", parse_feature, 0, "write, or read what another node wrote",
           .preset = "write"),
    OPTION("api", "S", parse_feature, 0, "posix, mpiio or hdf5", .preset = "posix"),
    OPTION("collective", "0|1", parse_feature, 0, "for mpiio and hdf5", .preset = "0"),
    OPTION("hint", "KEY=VALUE", parse_hint, 0, "for mpiio and hdf5; may be repeated"),
    OPTION("align-boundary", "SIZE", option_size, AT(align_boundary),
           "for hdf5: objects start at a multiple of this"),
    OPTION("align-threshold", "SIZE", option_size, AT(align_threshold),
           "for hdf5: only objects at least this large"),
    OPTION("chunk-size", "SIZE", option_size, AT(chunk), "for hdf5: make the dataset chunked"),
    OPTION("direct", NULL, NULL, AT(is_direct), "for posix: bypass the page cache"),
    OPTION("deadline", "TIME", option_time, AT(deadline), "start no request after this long",
           .min = -1),
    OPTION("settle", "TIME", option_time, AT(settle), "wait between creating the files and timing",
           .min = -1),
    OPTION("verify", NULL, NULL, AT(verifies), "check every byte that was written"),
    OPTION("trace", "FILE", option_text, AT(trace),
           "write the start and end of every request, as CSV"),
    OPTION("gate", "FILE", option_text, AT(gate),
           "create it when ready, and start once it is removed"),
    OPTION("reuse", NULL, NULL, AT(reuses), "use empty files that exist, with their layouts"),
    OPTION("keep", NULL, NULL, AT(keeps), "leave the files behind"),
    OPTION("seed", "N", option_whole, AT(seed), "of the data and of the random order",
           .max = 0x1p53, .preset = "1"),
    OPTION("version", NULL, NULL, AT(wants_version), "show the release and the APIs"),
    {0},
};

static const struct option_group GROUPS[] = {{.title = "Options", .rows = ROWS}, {0}};

int probe_print_help(void)
{
    struct buffer buffer = {0};
    buffer_add(
        &buffer,
        "Usage: mpiexec -n PROCS stripecast-probe FILE --reqsize SIZE --totaldata SIZE "
        "[OPTION...]\n\n"
        "Times one access pattern, from open to sync and close, and prints one line of JSON.\n"
        "With file-per-process the files are FILE.0, FILE.1 and so on.\n");
    options_write_help(&buffer, GROUPS);
    bool has_failed = buffer.failed || fputs(buffer.text, stdout) < 0 || fflush(stdout) != 0;
    buffer_free(&buffer);
    return has_failed;
}

static scast_status choose_api(struct probe_options *o, scast_error *err)
{
    const struct io_api *apis[] = {&POSIX_API, &MPIIO_API, &HDF5_API, NULL};
    struct phrase name = feature_shown(&o->schema, FEATURE_API, o->pattern.value[FEATURE_API]);
    for (size_t i = 0; apis[i]; i++)
        if (strcmp(apis[i]->name, name.text) == 0)
            o->api = apis[i];
    if (!o->api)
        return FAIL(err, SCAST_EINVAL, "--api: '%s' is none of posix, mpiio, hdf5", name.text);
    if (!o->api->open)
        return FAIL(err, SCAST_EINPUT, "this probe was built without parallel HDF5");
    if (o->api == &POSIX_API && (o->is_collective || o->hint_count > 0))
        return FAIL(err, SCAST_EINVAL, "--collective and --hint need --api mpiio or hdf5");
    if (o->api != &HDF5_API && (o->chunk || o->align_boundary || o->align_threshold))
        return FAIL(err, SCAST_EINVAL, "chunks and alignment need --api hdf5");
    if (o->align_threshold && !o->align_boundary)
        return FAIL(err, SCAST_EINVAL, "--align-threshold needs --align-boundary");
    if (o->is_direct && (o->api != &POSIX_API || o->request % PAGE_BYTES != 0))
        return FAIL(err, SCAST_EINVAL, "--direct needs --api posix, and whole pages of 4 KiB");
    return SCAST_OK;
}

static scast_status complete(struct probe_options *o, scast_error *err)
{
    double *value = o->pattern.value;
    if (!o->path || !is_known(value[FEATURE_REQSIZE]) || !is_known(value[FEATURE_TOTALDATA]))
        return FAIL(err, SCAST_EINVAL, "give a FILE, --reqsize and --totaldata");
    if (strlen(o->path) + 16 > PATH_MAX)
        return FAIL(err, SCAST_ELIMIT, "the file's name is too long");
    if (value[FEATURE_REQSIZE] > MAX_REQUEST || value[FEATURE_TOTALDATA] > 0x1p53)
        return FAIL(err, SCAST_ELIMIT, "the limits are 1 GiB a request and 8 PiB in all");
    o->request = (uint64_t)value[FEATURE_REQSIZE];
    o->total = (uint64_t)value[FEATURE_TOTALDATA];
    o->is_shared = value[FEATURE_FILESTRATEGY] == SHARED_FILE;
    o->is_read = value[FEATURE_OPERATION] == OPERATION_READ;
    o->is_collective = value[FEATURE_COLLECTIVE] > 0;
    return choose_api(o, err);
}

scast_status probe_options_parse(struct probe_options *out, char **argv, scast_error *err)
{
    *out = (struct probe_options){.pattern = pattern_unknown()};
    schema_init(&out->schema);
    struct command_line line;
    scast_status status = options_parse(&line, out, GROUPS, argv, err);
    out->wants_help = line.wants_help;
    TRY(status);
    if (line.operand_count > 1)
        return FAIL(err, SCAST_EINVAL, "'%s' would be a second FILE", shown(line.operands[1]).text);
    out->path = line.operands[0];
    return complete(out, err);
}
