/* Writes a made-up Darshan log of format 3.41, for what no real sample shows.
 *
 *   make-log OUT [KEY=VALUE...] [file=NAME [KEY=VALUE...]]...
 *
 * The keys are those of `struct job` and `struct file`. A layout is END:COUNT[:POOL] with commas
 * between its components, and -1 for the last end.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/units.h"

enum { HEADER = 1328, MAX_FILES = 16, JOB = 0, NAMES, POSIX, MPIIO, LUSTRE, DXT, REGIONS };

struct job {
    double procs, run, user, id, partial, big_endian, posix_version;
    double start;   /* seconds after a fixed moment */
    double zeros;   /* bytes of them at the end of the POSIX region */
    double targets; /* if not 0, the stripes are dealt to that many, from rank 0's on target 0 */
    const char *command, *type;
};

struct file {
    double bytes, request, seconds, meta, read;
    double each;        /* 1 for a file for each process, with its rank after the name */
    double slow;        /* how many times as long rank 0 takes, below any MPI-IO */
    double aggregators; /* if not 0, it goes through collective MPI-IO */
    double traced;      /* 1 for a trace in which each rank has its share at an even pace */
    double slow_every;  /* with `slow`: every so many ranks are slow, and not only rank 0 */
    double noise; /* with `each`: the share of the files, at random, that take 3 times as long */
    double strided, random;     /* 1 if no request adjoins the last, and if half go backwards too */
    double syncs, opens;        /* by each rank */
    double unaligned;           /* the share of the requests that are off a boundary */
    double extent;              /* of the file, if not its bytes */
    double independent;         /* 1 if it goes through independent MPI-IO */
    double moved, piece, below; /* the bytes, request and seconds below MPI-IO, where they differ */
    double small;               /* further independent calls of 512 bytes */
    double fill; /* further bytes of one rank, which is neither the fastest nor the slowest */
    const char *name, *layout;
};

struct region {
    unsigned char *bytes;
    size_t size, capacity;
    bool big_endian;
};

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* Returns where the new zeros begin. */
static size_t extend(struct region *r, size_t size)
{
    require(array_reserve(&r->bytes, &r->capacity, r->size + size, 1) && r->bytes);
    memset(r->bytes + r->size, 0, size);
    r->size += size;
    return r->size - size;
}

static void put_bits(struct region *r, size_t at, uint64_t bits, size_t size)
{
    for (size_t i = 0; i < size; i++, bits >>= 8)
        r->bytes[at + (r->big_endian ? size - 1 - i : i)] = (unsigned char)bits;
}

static void put(struct region *r, size_t at, double whole)
{
    put_bits(r, at, (uint64_t)(int64_t)whole, 8);
}

static void put_real(struct region *r, size_t at, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_bits(r, at, bits, 8);
}

static void add_text(struct region *r, const char *text)
{
    size_t at = extend(r, strlen(text) + 1);
    memcpy(r->bytes + at, text, strlen(text) + 1);
}

static size_t add_record(struct region *r, size_t size, double id, double rank)
{
    size_t at = extend(r, size);
    put(r, at, id);
    put(r, at + 8, rank);
    return at;
}

static size_t bin_of(double size)
{
    static const double ends[] = {100, KIB, 10 * KIB, 100 * KIB, MIB, 4 * MIB, 10 * MIB, 100 * MIB};
    size_t bin = 0;
    while (bin < COUNT_OF(ends) && size > ends[bin])
        bin++;
    return bin;
}

static double given_or(double given, double otherwise)
{
    return given > 0 ? given : otherwise;
}

static double seconds_of(const struct job *job, const struct file *f, double rank)
{
    uint64_t chance = ((uint64_t)(rank + 1) * 0x9e3779b97f4a7c15U) >> 32;
    bool is_noisy = rank >= 0 && (double)(chance * chance >> 16 & 1023) < 1024 * f->noise;
    bool is_slow = rank >= 0 && (int)rank % (int)given_or(f->slow_every, job->procs) == 0;
    return given_or(f->below, f->seconds) * (is_slow ? f->slow : is_noisy ? 3 : 1);
}

/* `histogram` and `common` are where the record has its bins and its most common sizes. */
static void put_sizes(struct region *r, size_t histogram, size_t common, double size, double calls,
                      double small)
{
    put(r, histogram + 8 * bin_of(512), small);
    put(r, histogram + 8 * bin_of(size), calls + (bin_of(size) == bin_of(512) ? small : 0));
    put(r, common, size);
    put(r, common + 32, calls);
    put(r, common + 8, small > 0 ? 512 : 0);
    put(r, common + 40, small);
}

/* Of the bytes of a rank, if `ranks` of them share `bytes` evenly, and one has `fill` besides. */
static double variance_of(const struct job *job, double bytes, double ranks, double fill)
{
    double each = bytes / ranks;
    double mean = (bytes + fill) / job->procs;
    return ((ranks - 1) * each * each + (each + fill) * (each + fill)) / job->procs - mean * mean;
}

static void add_posix(struct region *r, const struct job *job, const struct file *f, double id,
                      double rank)
{
    size_t at = add_record(r, 704, id, rank);
    size_t of_write = f->read > 0 ? 0 : 8;
    double ranks = rank >= 0 ? 1 : given_or(f->aggregators, job->procs);
    double bytes = given_or(f->moved, f->bytes) / (rank >= 0 ? job->procs : 1);
    double request = given_or(f->piece, f->request);
    double calls = (bytes + f->fill) / request;
    double seconds = seconds_of(job, f, rank);
    double all_bytes = bytes + f->fill + 512 * f->small;
    put(r, at + 16, (rank >= 0 ? 1 : job->procs) * given_or(f->opens, 1));
    put(r, at + 40 + of_write, calls + f->small);
    put(r, at + 80, f->syncs * ranks);
    put(r, at + 128 + of_write, all_bytes);
    put(r, at + 144 + of_write, given_or(f->extent, bytes) - 1);
    put(r, at + 160 + of_write, f->strided > 0 || f->random > 0 ? 0 : calls - ranks);
    put(r, at + 176 + of_write, f->random > 0 ? calls / 2 : calls - 1);
    put(r, at + 216, f->unaligned * calls + f->small);
    put_sizes(r, at + 248 + 10 * of_write, at + 472, request, calls, f->small);
    put(r, at + 408, f->strided * (ranks - 1) * request);
    put(r, at + 440, f->strided * (calls - ranks));
    put_real(r, at + 632 + of_write, seconds * ranks);
    put_real(r, at + 648, f->meta * ranks);
    put_real(r, at + 680, seconds * (rank < 0 ? given_or(f->slow, 1) : 1) + f->meta);
    put_real(r, at + 696, variance_of(job, bytes, ranks, f->fill));
}

static void add_mpiio(struct region *r, const struct job *job, const struct file *f, double id)
{
    size_t at = add_record(r, 560, id, -1);
    size_t of_write = f->read > 0 ? 0 : 8;
    double calls = f->bytes / f->request;
    double collective = f->independent > 0 ? 0 : calls;
    put(r, at + 24, job->procs);
    put(r, at + 32 + of_write, calls - collective + f->fill / f->request + f->small);
    put(r, at + 48 + of_write, collective);
    put(r, at + 128 + of_write, f->bytes + f->fill + 512 * f->small);
    put_sizes(r, at + 168 + 10 * of_write, at + 328, f->request, calls + f->fill / f->request,
              f->small);
    put(r, at + 400, f->bytes / job->procs);
    put(r, at + 416, f->bytes / job->procs);
    put_real(r, at + 488 + of_write, f->seconds * job->procs);
    put_real(r, at + 536, f->seconds);
    put_real(r, at + 552, variance_of(job, f->bytes, job->procs, f->fill));
}

static double number(const char *text)
{
    double value;
    require(quantity_parse(&value, QUANTITY_SIZE,
                           phrase_of("%.*s", (int)strcspn(text, ":,"), text).text));
    return value;
}

static void add_layout(struct region *r, const struct job *job, const char *layout, double id,
                       int rank)
{
    size_t start = add_record(r, 32, id, -1);
    double components = 0;
    int stripes = 0;
    for (const char *text = layout; *text; text += *text == ',') {
        size_t at = extend(r, 72);
        put(r, at, MIB);
        put(r, at + 40, number(text));
        text += strcspn(text, ":") + 1;
        put(r, at + 8, number(text));
        stripes += job->targets > 0 ? (int)number(text) : 0;
        text += strcspn(text, ":,");
        text += *text == ':';
        memcpy(r->bytes + at + 56, text, size_min(strcspn(text, ","), 16));
        text += strcspn(text, ",");
        put(r, start + 16, ++components);
    }
    put(r, start + 24, stripes);
    for (int i = 0; i < stripes; i++)
        put(r, extend(r, 8), ((rank < 0 ? 0 : rank) * stripes + i) % (int)job->targets);
}

static void add_trace(struct region *r, const struct job *job, const struct file *f, double id)
{
    int calls = (int)(f->bytes / job->procs / f->request);
    for (int rank = 0; rank < job->procs; rank++) {
        size_t at = add_record(r, 104, id, rank);
        memcpy(r->bytes + at + 24, "node", sizeof "node");
        put(r, at + (f->read > 0 ? 96 : 88), calls);
        for (int i = 0; i < calls; i++) {
            at = add_record(r, 32, (rank * calls + i) * f->request, f->request);
            put_real(r, at + 16, f->seconds * i / calls);
            put_real(r, at + 24, f->seconds * (i + 1) / calls);
        }
    }
}

static void add_file(struct region *regions, const struct job *job, const struct file *f,
                     double first_id)
{
    for (int rank = f->each > 0 ? 0 : -1; rank < (f->each > 0 ? job->procs : 0); rank++) {
        double id = first_id + rank + 2;
        put(&regions[NAMES], extend(&regions[NAMES], 8), id);
        add_text(&regions[NAMES], rank < 0 ? f->name : phrase_of("%s%d", f->name, rank).text);
        add_posix(&regions[POSIX], job, f, id, rank);
        if (f->aggregators > 0 || f->independent > 0)
            add_mpiio(&regions[MPIIO], job, f, id);
        if (f->traced > 0)
            add_trace(&regions[DXT], job, f, id);
        if (f->layout)
            add_layout(&regions[LUSTRE], job, f->layout, id, rank);
    }
}

static void add_packed(struct region *out, const unsigned char *bytes, size_t size, size_t times)
{
    uLongf packed = compressBound(size);
    size_t at = extend(out, packed);
    require(compress(out->bytes + at, &packed, bytes, size) == Z_OK);
    out->size = at + packed;
    for (size_t i = 1; i < times; i++) {
        size_t copy = extend(out, packed);
        memcpy(out->bytes + copy, out->bytes + at, packed);
    }
}

static void assemble(struct region *out, const struct region *regions, const struct job *job)
{
    static const unsigned char zeros[1 << 20];
    static const size_t slots[REGIONS] = {[POSIX] = 1, [MPIIO] = 2, [LUSTRE] = 8, [DXT] = 10};
    const uint64_t versions[REGIONS] = {
        [POSIX] = (uint64_t)job->posix_version, [MPIIO] = 3, [LUSTRE] = 2, [DXT] = 1};
    extend(out, HEADER);
    memcpy(out->bytes, "3.41", sizeof "3.41");
    put(out, 8, 6567223);
    put(out, 24, 2 * job->partial);
    for (size_t i = 0; i < REGIONS; i++) {
        size_t start = out->size;
        if (regions[i].size > 0)
            add_packed(out, regions[i].bytes, regions[i].size, 1);
        if (i == POSIX && job->zeros > 0)
            add_packed(out, zeros, sizeof zeros, (size_t)job->zeros / sizeof zeros);
        if (i == JOB)
            continue;
        size_t entry = i == NAMES ? 32 : 48 + 16 * slots[i];
        put(out, entry, (double)start);
        put(out, entry + 8, (double)(out->size - start));
        put_bits(out, 1072 + 4 * slots[i], versions[i], 4);
    }
}

static void take_word(struct job *job, struct file *f, const char *word)
{
    const struct {
        const char *key;
        double *number;
        const char **text;
    } keys[] = {{"procs=", .number = &job->procs},
                {"run=", .number = &job->run},
                {"user=", .number = &job->user},
                {"id=", .number = &job->id},
                {"partial=", .number = &job->partial},
                {"big_endian=", .number = &job->big_endian},
                {"posix_version=", .number = &job->posix_version},
                {"start=", .number = &job->start},
                {"traced=", .number = &f->traced},
                {"zeros=", .number = &job->zeros},
                {"command=", .text = &job->command},
                {"type=", .text = &job->type},
                {"bytes=", .number = &f->bytes},
                {"request=", .number = &f->request},
                {"seconds=", .number = &f->seconds},
                {"meta=", .number = &f->meta},
                {"read=", .number = &f->read},
                {"each=", .number = &f->each},
                {"slow=", .number = &f->slow},
                {"aggregators=", .number = &f->aggregators},
                {"slow_every=", .number = &f->slow_every},
                {"noise=", .number = &f->noise},
                {"strided=", .number = &f->strided},
                {"random=", .number = &f->random},
                {"syncs=", .number = &f->syncs},
                {"opens=", .number = &f->opens},
                {"unaligned=", .number = &f->unaligned},
                {"extent=", .number = &f->extent},
                {"independent=", .number = &f->independent},
                {"moved=", .number = &f->moved},
                {"piece=", .number = &f->piece},
                {"below=", .number = &f->below},
                {"small=", .number = &f->small},
                {"fill=", .number = &f->fill},
                {"targets=", .number = &job->targets},
                {"file=", .text = &f->name},
                {"layout=", .text = &f->layout}};
    size_t i = 0;
    while (strncmp(word, keys[i].key, strlen(keys[i].key)) != 0)
        require(++i < COUNT_OF(keys));
    if (keys[i].number)
        *keys[i].number = number(word + strlen(keys[i].key));
    else
        *keys[i].text = word + strlen(keys[i].key);
}

int main(int argc, char **argv)
{
    struct job job = {.procs = 16,
                      .run = 1000,
                      .user = 1000,
                      .id = 77,
                      .posix_version = 4,
                      .command = "/bin/app",
                      .type = "lustre"};
    struct file files[MAX_FILES + 1]; /* the first has what comes before any name */
    size_t count = 0;
    files[0] = (struct file){.bytes = 16 * KIB * MIB, .request = MIB, .seconds = 160, .slow = 1};
    for (int i = 2; i < argc; i++) {
        if (strncmp(argv[i], "file=", 5) == 0) {
            require(count < MAX_FILES);
            files[++count] = files[0];
        }
        take_word(&job, &files[count], argv[i]);
    }
    struct region regions[REGIONS + 1];
    for (size_t i = 0; i <= REGIONS; i++)
        regions[i] = (struct region){.big_endian = job.big_endian > 0};
    extend(&regions[JOB], 1080);
    const double facts[] = {job.user, 1e9 + job.start, 0,     1e9 + job.start + job.run,
                            0,        job.procs,       job.id};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        put(&regions[JOB], 8 * i, facts[i]);
    add_text(&regions[JOB], phrase_of("%s\n%s\t/scratch\next4\t/", job.command, job.type).text);
    for (size_t i = 1; i <= count; i++)
        add_file(regions, &job, &files[i], 1e7 * (double)i);
    struct region *out = &regions[REGIONS];
    assemble(out, regions, &job);
    FILE *stream = argc > 1 ? fopen(argv[1], "wb") : NULL;
    require(stream && fwrite(out->bytes, 1, out->size, stream) == out->size && fclose(stream) == 0);
    for (size_t i = 0; i <= REGIONS; i++)
        free(regions[i].bytes);
    return 0;
}
