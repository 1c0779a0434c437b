#include "table/role.h"

#include <stdint.h>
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
                           "aggs datavolume amountofdata volumesize totalvolume",
                           "total volume filesize"},
    [FEATURE_OPERATION] = {NULL, QUANTITY_NONE, "op rw readwrite iotype", "access direction"},
    [FEATURE_API] = {NULL, QUANTITY_NONE, "ioapi iointerface", "interface ioengine"},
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
                   "jobstart createdat"},
    [ROLE_TARGETS] =
        {"ost_number", QUANTITY_NONE,
         "osts nosts ostnum numosts numost nost nbost nbosts ostcount numberofosts stripes "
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

/* Takes away the words around the name of a result, as in "mean_bw" and "ReadBandwidth_max", and
 * says what they tell. It stops at a name that has a role. */
static struct heading remove_qualifiers(struct phrase *word, const struct schema *schema)
{
    static const char *const qualifiers[] = {"write",  "read",    "wr",   "rd",      "mean",
                                             "median", "average", "avg",  "maximum", "max",
                                             "last",   "agg",     "total"};
    enum { OPERATIONS = 4, AVERAGES = 8 };
    struct heading heading = {.role = NO_ROLE, .certainty = LOOSE_NAME};
    for (size_t i = 0; i < COUNT_OF(qualifiers) && heading.role == NO_ROLE; i++) {
        bool is_all = strcmp(word->text, qualifiers[i]) == 0;
        if (!is_all && !remove_word(word->text, qualifiers[i]))
            continue;
        word->text[is_all ? 0 : strlen(word->text)] = '\0';
        if (i < OPERATIONS && heading.operation && *heading.operation != *qualifiers[i])
            return (struct heading){.role = NO_ROLE}; /* IOR's "wr/rd" is of either */
        heading.operation = i < OPERATIONS ? qualifiers[i % 2] : heading.operation;
        heading.certainty = i < AVERAGES ? heading.certainty : DERIVED_NAME;
        size_t role = by_name(word->text, schema).role;
        /* "write_time" and "time_avg" say how long, while "max_time" may be a limit. */
        if (strcmp(word->text, "time") == 0 && (heading.operation || i < AVERAGES))
            role = ROLE_RUNTIME;
        heading.role = role_is_result(role) ? role : NO_ROLE;
        i = SIZE_MAX; /* the next may be one that was hidden behind this one */
    }
    return heading;
}

static struct heading by_qualified_name(const char *text, const struct schema *schema)
{
    static const char *const owners[] = {"lustre", "beegfs", "lfs", "ior"};
    struct phrase word = folded(text);
    struct heading heading = by_name(word.text, schema);
    for (size_t i = 0; i < COUNT_OF(owners) && heading.role == NO_ROLE; i++)
        if (strncmp(word.text, owners[i], strlen(owners[i])) == 0) {
            remove_word(word.text, owners[i]);
            heading = by_name(word.text, schema);
            heading.certainty = heading.certainty == OWN_NAME ? OTHER_NAME : heading.certainty;
        }
    if (heading.role != NO_ROLE)
        return heading;
    heading = remove_qualifiers(&word, schema);
    return heading.role == NO_ROLE ? (struct heading){.role = NO_ROLE} : heading;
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
        if (strcmp(name.text, "requests") == 0) /* without a unit, it is their number */
            heading = (struct heading){.role = FEATURE_REQSIZE, .certainty = LOOSE_NAME};
        if (unit == text && unit_factor(QUANTITY_SIZE, unit) == 0 && strlen(unit) > 3)
            heading = (struct heading){.role = ROLE_BANDWIDTH, .certainty = LOOSE_NAME};
        if (unit_factor(role_quantity(heading.role), unit) > 0)
            return with_unit(heading, unit, strlen(unit));
    }
    return (struct heading){.role = NO_ROLE};
}

/* "Read (MiB/s)", "write_GB/s", "max_write[MiB/s]". */
static struct heading by_operation_and_unit(const char *text, const struct schema *schema)
{
    for (const char *unit = text + 1; *text && *unit; unit++) {
        if (unit_factor(QUANTITY_BANDWIDTH, unit) == 0 || unit_factor(QUANTITY_SIZE, unit) > 0)
            continue;
        struct phrase name = folded(phrase_of("%.*s", (int)(unit - text), text).text);
        struct heading heading = remove_qualifiers(&name, schema);
        heading.role = ROLE_BANDWIDTH;
        if (!*name.text && (heading.operation || heading.certainty == LOOSE_NAME))
            return with_unit(heading, unit, strcspn(unit, ")]"));
    }
    return (struct heading){.role = NO_ROLE};
}

/* "bwMiB_write", and JUBE's "bw_MiB_avg": the unit is not last. */
static struct heading by_unit_and_qualifier(const char *text, const struct schema *schema)
{
    const char *last = strrchr(text, '_');
    struct phrase turned =
        phrase_of("%s_%.*s", last ? last + 1 : "", last ? (int)(last - text) : 0, text);
    struct heading heading = by_name_and_unit(turned.text, schema);
    return role_is_result(heading.role) ? heading : (struct heading){.role = NO_ROLE};
}

static struct heading by_plain_name(const char *text, const struct schema *schema)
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
    if (heading.role == NO_ROLE)
        heading = by_operation_and_unit(text, schema);
    return heading.role == NO_ROLE ? by_unit_and_qualifier(text, schema) : heading;
}

/* A feature of the site's own keeps its values as they are, whatever its name says. */
static struct heading by_transformed_name(const char *text, const struct schema *schema)
{
    struct heading plain = by_plain_name(text, schema);
    struct phrase rest;
    enum transform transform = transform_read(&rest, text);
    if (!transform || (plain.role >= STANDARD_FEATURES && plain.role < MAX_FEATURES))
        return plain;
    struct heading heading = by_plain_name(rest.text, schema);
    bool is_number = heading.role < MAX_FEATURES
                         ? heading.role < STANDARD_FEATURES &&
                               schema->features[heading.role].kind != KIND_CATEGORY
                         : heading.role < ROLE_FILESYSTEM || heading.role > ROLE_TIME;
    if (!is_number || (transform == TRANSFORM_RESCALED && !role_is_result(heading.role)))
        heading = (struct heading){.role = NO_ROLE};
    heading.transform = transform;
    heading.certainty = heading.role == NO_ROLE ? NOT_KNOWN : DERIVED_NAME;
    return heading;
}

const char *heading_operation(const char *text)
{
    bool reads = text_has_word(text, "read reads rd") || strstr(text, "Read");
    bool writes = text_has_word(text, "write writes wr") || strstr(text, "Write");
    return reads == writes ? NULL : reads ? "read" : "write";
}

const char *heading_leaf(const char *text)
{
    const char *leaf = text;
    for (const char *at = text; is_letter(*at) || is_digit(*at) || *at == '_' || *at == '.'; at++)
        if (*at == '.' && at > text && is_letter(at[1]))
            leaf = at + 1;
    return leaf;
}

/* IOPS puts a group before each name. Of other groups, nothing is known. */
static struct heading in_group(struct heading heading, const char *text)
{
    struct phrase group = folded(phrase_of("%.*s", (int)strcspn(text, "."), text).text);
    bool is_setting = word_in(group.text, "vars labels");
    if (word_in(group.text, "benchmark execution round metadata version"))
        return (struct heading){.role = heading.role == ROLE_TIME ? ROLE_TIME : NO_ROLE,
                                .is_record = true};
    if (is_setting && role_is_result(heading.role))
        return (struct heading){.role = NO_ROLE}; /* a time limit, or a rate that was asked for */
    if (strcmp(group.text, "metrics") == 0 && !role_is_result(heading.role))
        heading.certainty = DERIVED_NAME;
    /* Its "size_mb" goes to IOR as "mb", which is binary there. */
    if (is_setting && word_in(folded(heading.unit).text, "kb mb gb tb"))
        heading.unit[1] = '\0';
    if (role_is_result(heading.role) && !heading.operation)
        heading.operation = heading_operation(text);
    /* "mem.total" and "latency.count" are of something else. */
    if (heading.certainty == LOOSE_NAME && !role_is_result(heading.role) && !is_setting &&
        !word_in(group.text, "params parameters config settings args job ior"))
        return (struct heading){.role = NO_ROLE};
    return heading;
}

struct heading heading_read(const char *text, const struct schema *schema)
{
    struct heading heading = by_transformed_name(text, schema);
    const char *leaf = heading_leaf(text);
    if (heading.role != NO_ROLE || leaf == text)
        return heading;
    struct heading of_leaf = by_transformed_name(leaf, schema);
    /* R makes "bw.norm" and "log10.bw" of other headings, so a group may be a transform too. */
    if (heading.transform && !of_leaf.transform)
        return heading;
    return in_group(of_leaf, text);
}

scast_status role_parse(size_t *out, const char *name, const struct schema *schema,
                        scast_error *err)
{
    struct heading heading = heading_read(name, schema);
    *out = heading.role;
    if (heading.role != NO_ROLE && !heading.yes && !heading.unit[0] && !heading.transform)
        return SCAST_OK;
    char roles[1024] = "";
    for (size_t role = 0; role < ROLE_COUNT; role++)
        if (role < schema->count || role >= MAX_FEATURES)
            text_list(roles, sizeof roles, role_name(role, schema));
    return FAIL(err, SCAST_EINVAL, "'%s' is no role; the roles are %s", shown(name).text, roles);
}
