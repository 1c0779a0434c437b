#include "table/role.h"

#include <string.h>

/* Spellings are folded. A loose one has other meanings too, such as "clients" or "count". */
static const struct {
    const char *name; /* NULL for a feature, whose name the schema has */
    enum quantity quantity;
    const char *others, *loose;
} ROLES[ROLE_COUNT] = {
    [FEATURE_NODES] = {NULL, QUANTITY_NONE,
                       "nnodes numnodes nodecount numberofnodes nbnodes computenodes clientnodes",
                       "node clients hosts nhosts"},
    [FEATURE_PROCS] = {NULL, QUANTITY_NONE,
                       "processes nprocs numprocs nproc np nprocesses numprocesses totalprocs "
                       "totalprocesses numberofprocesses processcount tasks ntasks numtasks ranks "
                       "nranks numranks mpiranks mpiprocs mpitasks",
                       "proc writers cores"},
    [FEATURE_FILESTRATEGY] = {NULL, QUANTITY_NONE, "filemode filelayout filesharing",
                              "layout strategy sharing"},
    [FEATURE_SPATIALITY] = {NULL, QUANTITY_NONE, "spaciality accesspattern spatial", ""},
    [FEATURE_REQSIZE] =
        {NULL, QUANTITY_SIZE,
         "requestsize transfersize xfersize xfer xsize iosize accesssize recordsize",
         "request req bs"},
    [FEATURE_TOTALDATA] = {NULL, QUANTITY_SIZE,
                           "totalsize totalbytes datasize aggregatesize aggregatefilesize aggsize "
                           "aggs datavolume amountofdata",
                           "total volume filesize"},
    [FEATURE_OPERATION] = {NULL, QUANTITY_NONE, "op rw readwrite iotype", "access direction"},
    [FEATURE_API] = {NULL, QUANTITY_NONE, "ioapi iointerface", "interface"},
    [FEATURE_COLLECTIVE] = {NULL, QUANTITY_NONE, "collectiveio iscollective", ""},
    [ROLE_PPN] = {"ppn", QUANTITY_NONE,
                  "procspernode processespernode procsnode taskspernode ntaskspernode tasksnode "
                  "rankspernode ranksnode tpn",
                  "clientspernode corespernode"},
    [ROLE_STRIPE_SIZE] = {"stripe_size", QUANTITY_SIZE, "stripeunit stripingunit stripsize", ""},
    [ROLE_FILESYSTEM] = {"filesystem", QUANTITY_NONE, "fs fsname", ""},
    [ROLE_POOL] = {"pool", QUANTITY_NONE, "ostpool storagepool", ""},
    [ROLE_MECHANISM] = {"mechanism", QUANTITY_NONE, "", ""},
    [ROLE_TIME] = {"time", QUANTITY_TIME, "timestamp date datetime starttime endtime began started",
                   ""},
    [ROLE_TARGETS] =
        {"ost_number", QUANTITY_NONE,
         "osts nosts numosts numost nost nbost nbosts ostcount numberofosts stripes "
         "nstripes numstripes numberofstripes stripecnt stripingfactor stripefactor "
         "stripewidth targets ntargets numtargets targetcount numberoftargets storagetargets",
         "count ost stripe striping"},
    [ROLE_IO_NODES] = {"io_nodes", QUANTITY_NONE,
                       "forwarders forwardingnodes ioforwarders ioforwardingnodes nionodes "
                       "numionodes numberofionodes ions",
                       "ionode"},
    [ROLE_BANDWIDTH] = {"bandwidth", QUANTITY_BANDWIDTH,
                        "bw throughput iobandwidth aggregatebandwidth bandwith",
                        "speed rate performance perf"},
    [ROLE_RUNTIME] = {"runtime", QUANTITY_TIME,
                      "elapsed elapsedtime duration walltime iotime totaltime seconds", ""},
};

const char *role_name(size_t role, const struct schema *schema)
{
    return role < MAX_FEATURES ? schema->features[role].name : ROLES[role].name;
}

enum quantity role_quantity(size_t role)
{
    if (role >= STANDARD_FEATURES && role < MAX_FEATURES)
        return QUANTITY_SIZE; /* a site's own numbers may be written as sizes */
    return role < ROLE_COUNT ? ROLES[role].quantity : QUANTITY_NONE;
}

static struct heading by_name(const char *word, const struct schema *schema)
{
    if (word_in(word, "fpp fileperproc fileperprocess"))
        return (struct heading){FEATURE_FILESTRATEGY, OTHER_NAME, .yes = "file-per-process",
                                .no = "shared-file"};
    if (word_in(word, "shared sharedfile ssf singlesharedfile"))
        return (struct heading){FEATURE_FILESTRATEGY, OTHER_NAME, .yes = "shared-file",
                                .no = "file-per-process"};
    if (strcmp(word, "stripecount") == 0)
        return (struct heading){.role = ROLE_TARGETS, .certainty = OWN_NAME};
    int feature = *word ? schema_find(schema, word) : -1;
    if (feature >= 0)
        return (struct heading){.role = (size_t)feature, .certainty = OWN_NAME};
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        if (!ROLES[role].others)
            continue;
        if (ROLES[role].name && strcmp(folded(ROLES[role].name).text, word) == 0)
            return (struct heading){.role = role, .certainty = OWN_NAME};
        if (word_in(word, ROLES[role].others))
            return (struct heading){.role = role, .certainty = OTHER_NAME};
        if (word_in(word, ROLES[role].loose))
            return (struct heading){.role = role, .certainty = LOOSE_NAME};
    }
    return (struct heading){.role = NO_ROLE};
}

static bool remove_word(char *text, const char *word)
{
    size_t length = strlen(text);
    size_t cut = strlen(word);
    if (length <= cut)
        return false;
    if (strncmp(text, word, cut) == 0)
        memmove(text, text + cut, length - cut + 1);
    else if (strcmp(text + length - cut, word) == 0)
        text[length - cut] = '\0';
    return strlen(text) < length;
}

/* Also knows results with a word before or after: "mean_bw", "ReadBandwidth". */
static struct heading by_qualified_name(const char *text, const struct schema *schema)
{
    static const char *const qualifiers[] = {"write", "read", "mean", "median", "average", "avg"};
    struct phrase word = folded(text);
    struct heading heading = by_name(word.text, schema);
    const char *operation = NULL;
    for (size_t i = 0; i < COUNT_OF(qualifiers) && heading.role == NO_ROLE; i++) {
        if (!remove_word(word.text, qualifiers[i]))
            continue;
        operation = i < 2 ? qualifiers[i] : operation;
        size_t role = by_name(word.text, schema).role;
        if (role_is_result(role))
            heading = (struct heading){role, LOOSE_NAME, .operation = operation};
    }
    return heading;
}

static struct heading with_unit(struct heading heading, const char *unit, size_t length)
{
    if (role_quantity(heading.role) != QUANTITY_NONE)
        text_append(heading.unit, sizeof heading.unit, "%.*s", (int)length, unit);
    bool may_be_time = heading.role == ROLE_TIME ||
                       (heading.role == FEATURE_TOTALDATA && heading.certainty == LOOSE_NAME);
    if (may_be_time && unit_factor(QUANTITY_TIME, heading.unit) > 0) {
        heading.role = ROLE_RUNTIME; /* "time (s)" is how long, not when; "total (s)" no size */
        heading.certainty = LOOSE_NAME;
    }
    return heading;
}

/* "size_kib", "FileSizeMB", "bandwidth in MB/s", and a bare "MiB/s". */
static struct heading by_name_and_unit(const char *text, const struct schema *schema)
{
    for (const char *unit = text; *unit; unit++) {
        if (!(unit_factor(QUANTITY_BANDWIDTH, unit) > 0 || unit_factor(QUANTITY_TIME, unit) > 0))
            continue;
        struct phrase name = folded(phrase_of("%.*s", (int)(unit - text), text).text);
        struct heading heading = by_qualified_name(name.text, schema);
        if (heading.role == NO_ROLE && remove_word(name.text, "in"))
            heading = by_qualified_name(name.text, schema);
        if (unit == text && unit_factor(QUANTITY_SIZE, unit) == 0 && strlen(unit) > 3)
            heading = (struct heading){.role = ROLE_BANDWIDTH, .certainty = LOOSE_NAME};
        if (unit_factor(role_quantity(heading.role), unit) > 0)
            return with_unit(heading, unit, strlen(unit));
    }
    return (struct heading){.role = NO_ROLE};
}

/* "Read (MiB/s)", "write_GB/s". */
static struct heading by_operation_and_unit(const char *text)
{
    static const char *const operations[] = {"write", "read"};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        int length = (int)strlen(operations[i]);
        if (!text_same_but_for_case(phrase_of("%.*s", length, text).text, operations[i]))
            continue;
        const char *unit = text + length + strspn(text + length, " _([");
        if (unit_factor(QUANTITY_BANDWIDTH, unit) > 0 && unit_factor(QUANTITY_SIZE, unit) == 0)
            return with_unit(
                (struct heading){ROLE_BANDWIDTH, LOOSE_NAME, .operation = operations[i]}, unit,
                strcspn(unit, ")]"));
    }
    return (struct heading){.role = NO_ROLE};
}

struct heading heading_read(const char *text, const struct schema *schema)
{
    if (strlen(text) >= NAME_SIZE)
        return (struct heading){.role = NO_ROLE};
    struct heading heading = by_qualified_name(text, schema);
    const char *bracket = strpbrk(text, "([");
    if (heading.role == NO_ROLE && bracket) {
        heading = by_qualified_name(phrase_of("%.*s", (int)(bracket - text), text).text, schema);
        bracket += 1 + strspn(bracket + 1, " ");
        heading = with_unit(heading, bracket, strcspn(bracket, ")]"));
    }
    if (heading.role == NO_ROLE)
        heading = by_name_and_unit(text, schema);
    return heading.role == NO_ROLE ? by_operation_and_unit(text) : heading;
}

scast_status role_parse(size_t *out, const char *name, const struct schema *schema,
                        scast_error *err)
{
    struct heading heading = heading_read(name, schema);
    *out = heading.role;
    if (heading.role != NO_ROLE && !heading.yes && !heading.unit[0])
        return SCAST_OK;
    char roles[1024] = "";
    for (size_t role = 0; role < ROLE_COUNT; role++)
        if (role < schema->count || role >= MAX_FEATURES)
            text_list(roles, sizeof roles, role_name(role, schema));
    return FAIL(err, SCAST_EINVAL, "'%s' is no role; the roles are %s", shown(name).text, roles);
}
