/* An MPI program that writes or reads as it is told, well or badly, and prints the seconds that it
 * took. causes.py uses it to plant causes of slow I/O.
 *
 *   causes-program PATH [KEY=NUMBER...]
 *
 * The keys are those of `struct plan`.
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct plan {
    long size, request;            /* the bytes of a rank, and of one call */
    long read;                     /* 1 to read */
    long stdio, mpiio, collective; /* 1 for that interface; without any it is POSIX */
    long each;                     /* 1 for a file for each rank */
    long split;                    /* 1 for a file for each request */
    long reopen;                   /* 1 to stat, open and close the file for each request */
    long sync;                     /* 1 for a sync after each request */
    long interleave;               /* 1 if the ranks take turns, request by request */
    long piece;  /* if not 0, they take turns in pieces of this size, through a file view */
    long spread; /* the distance of the pieces, as a multiple of their size */
    long shift;  /* bytes before the data */
    long seed;   /* if not 0, the requests are shuffled */
    long same;   /* 1 if all ranks use the same part of the file */
    long fill;   /* 1 if rank 0 first writes the whole file, as NetCDF does with fill values */
    long gather; /* 1 if rank 0 collects the data and writes it */
    long passes; /* over the data */
    const char *path;
    int rank, procs;
    char *buffer;
};

struct file {
    int descriptor;
    FILE *stream;
    MPI_File handle;
};

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    perror(what);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

static void take_word(struct plan *p, const char *word)
{
    const struct {
        const char *key;
        long *value;
    } keys[] = {{"size=", &p->size},     {"request=", &p->request},
                {"read=", &p->read},     {"stdio=", &p->stdio},
                {"mpiio=", &p->mpiio},   {"collective=", &p->collective},
                {"each=", &p->each},     {"split=", &p->split},
                {"reopen=", &p->reopen}, {"interleave=", &p->interleave},
                {"sync=", &p->sync},     {"piece=", &p->piece},
                {"spread=", &p->spread}, {"shift=", &p->shift},
                {"seed=", &p->seed},     {"same=", &p->same},
                {"fill=", &p->fill},     {"gather=", &p->gather},
                {"passes=", &p->passes}};
    size_t i = 0;
    while (strncmp(word, keys[i].key, strlen(keys[i].key)) != 0)
        require(++i < sizeof keys / sizeof *keys, word);
    char *end;
    *keys[i].value = strtol(word + strlen(keys[i].key), &end, 10);
    require(*end == '\0' && *keys[i].value >= 0, word);
}

static void set_view(const struct plan *p, MPI_File handle)
{
    MPI_Datatype piece;
    MPI_Datatype turn;
    MPI_Type_contiguous((int)p->piece, MPI_BYTE, &piece);
    MPI_Type_create_resized(piece, 0, p->piece * p->spread * p->procs, &turn);
    MPI_Type_commit(&turn);
    MPI_File_set_view(handle, p->rank * p->piece * p->spread, MPI_BYTE, turn, "native",
                      MPI_INFO_NULL);
    MPI_Type_free(&piece);
    MPI_Type_free(&turn);
}

static struct file open_file(const struct plan *p, long request)
{
    struct file f = {.descriptor = -1, .handle = MPI_FILE_NULL};
    char path[4096];
    int length = snprintf(path, sizeof path, "%s.%d.%ld", p->path, p->each ? p->rank : 0,
                          p->split ? request : 0);
    require(length < (int)sizeof path, p->path);
    struct stat status;
    if (p->reopen && request > 0)
        require(stat(path, &status) == 0, path);
    if (p->mpiio)
        MPI_File_open(p->each ? MPI_COMM_SELF : MPI_COMM_WORLD, path,
                      p->read ? MPI_MODE_RDONLY : MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                      &f.handle);
    else if (p->stdio)
        require((f.stream = fopen(path, p->read ? "r" : "w")) != NULL, path);
    else
        require((f.descriptor = open(path, p->read ? O_RDONLY : O_CREAT | O_WRONLY, 0644)) >= 0,
                path);
    if (p->piece)
        set_view(p, f.handle);
    return f;
}

static void sync_file(const struct plan *p, const struct file *f)
{
    if (p->mpiio)
        MPI_File_sync(f->handle);
    else if (f->stream)
        require(fflush(f->stream) == 0 && fsync(fileno(f->stream)) == 0, "sync");
    else
        require(fsync(f->descriptor) == 0, "sync");
}

static void close_file(const struct plan *p, struct file *f)
{
    if (p->mpiio)
        MPI_File_close(&f->handle);
    else
        require((f->stream ? fclose(f->stream) : close(f->descriptor)) == 0, "close");
}

/* A stream has no use for the offset. */
static void move(const struct plan *p, const struct file *f, long offset, bool is_collective)
{
    int count = (int)p->request;
    size_t size = (size_t)p->request;
    if (p->mpiio && p->read)
        (is_collective ? MPI_File_read_at_all : MPI_File_read_at)(
            f->handle, offset, p->buffer, count, MPI_BYTE, MPI_STATUS_IGNORE);
    else if (p->mpiio)
        (is_collective ? MPI_File_write_at_all : MPI_File_write_at)(
            f->handle, offset, p->buffer, count, MPI_BYTE, MPI_STATUS_IGNORE);
    else if (f->stream)
        require((p->read ? fread(p->buffer, size, 1, f->stream)
                         : fwrite(p->buffer, size, 1, f->stream)) == 1,
                "stream");
    else
        require((p->read ? pread(f->descriptor, p->buffer, size, offset)
                         : pwrite(f->descriptor, p->buffer, size, offset)) == count,
                "transfer");
}

static long offset_of(const struct plan *p, long request)
{
    if (p->split)
        return 0;
    if (p->each || p->same || p->piece)
        return request * p->request;
    return p->shift + (p->interleave ? (request * p->procs + p->rank) * p->request
                                     : p->rank * p->size + request * p->request);
}

static long *order_of(const struct plan *p, long count)
{
    long *order = calloc((size_t)count, sizeof *order);
    require(order != NULL, "memory");
    unsigned short state[3] = {(unsigned short)p->seed, (unsigned short)p->rank, 1};
    for (long i = 0; i < count; i++) {
        long other = p->seed ? nrand48(state) % (i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static void run(const struct plan *p)
{
    long count = p->size / p->request;
    long *order = order_of(p, count);
    struct file f = open_file(p, 0);
    MPI_Barrier(MPI_COMM_WORLD); /* testbed/README.md tells why all open before any writes */
    for (long i = 0; p->fill && p->rank == 0 && i < count * p->procs; i++)
        move(p, &f, i * p->request, false);
    for (long i = 0; i < count * p->passes; i++) {
        if (i > 0 && (p->split || p->reopen)) {
            close_file(p, &f);
            f = open_file(p, i);
        }
        move(p, &f, offset_of(p, order[i % count]), p->collective);
        if (p->sync)
            sync_file(p, &f);
    }
    if (!p->read)
        sync_file(p, &f);
    close_file(p, &f);
    free(order);
}

static void run_gathered(const struct plan *p)
{
    long count = p->size / p->request;
    if (p->rank > 0) {
        for (long i = 0; i < count; i++)
            MPI_Send(p->buffer, (int)p->request, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        return;
    }
    struct file f = open_file(p, 0);
    for (long i = 0; i < count * p->procs; i++) {
        if (i >= count)
            MPI_Recv(p->buffer, (int)p->request, MPI_BYTE, (int)(i / count), 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        move(p, &f, i * p->request, false);
    }
    sync_file(p, &f);
    close_file(p, &f);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    require(argc > 1, "no path");
    struct plan p = {.size = 1 << 22, .request = 1 << 20, .spread = 1, .passes = 1};
    p.path = argv[1];
    for (int i = 2; i < argc; i++)
        take_word(&p, argv[i]);
    p.mpiio |= p.collective || p.piece;
    require(p.request > 0 && p.request <= p.size, "request");
    MPI_Comm_rank(MPI_COMM_WORLD, &p.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &p.procs);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    require((p.buffer = malloc((size_t)p.request)) != NULL, "memory");
    memset(p.buffer, 'x', (size_t)p.request);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    (p.gather ? run_gathered : run)(&p);
    MPI_Barrier(MPI_COMM_WORLD);
    if (p.rank == 0)
        printf("%.3f\n", MPI_Wtime() - start);
    free(p.buffer);
    MPI_Finalize();
    return 0;
}
