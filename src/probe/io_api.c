#include "probe/io_api.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "probe/failure.h"

static void posix_open(struct probe_file *f)
{
    int flags = (f->is_read ? O_RDONLY : O_WRONLY | O_CREAT) | O_CLOEXEC;
    bool is_direct = f->part->options->is_direct;
    f->fd = open(f->part->path, flags | (is_direct ? O_DIRECT : 0), 0666);
    if (f->fd < 0)
        probe_abort_errno(is_direct ? "open for direct I/O" : "open", f->part->path);
    /* The ranks open a shared file together, as with MPI-IO. On CephFS, a node that writes before
     * another has opened can stall for seconds, and chance would decide the result. */
    MPI_Barrier(partition_file_comm(f->part));
}

static void posix_transfer(struct probe_file *f, uint64_t offset, void *bytes)
{
    for (size_t done = 0, size = f->part->options->request; done < size;) {
        char *rest = (char *)bytes + done;
        ssize_t moved = f->is_read ? pread(f->fd, rest, size - done, (off_t)(offset + done))
                                   : pwrite(f->fd, rest, size - done, (off_t)(offset + done));
        if (moved == 0)
            probe_abort("%s is shorter than it should be", f->part->path);
        if (moved < 0 && errno != EINTR)
            probe_abort_errno(f->is_read ? "read" : "write", f->part->path);
        done += moved < 0 ? 0 : (size_t)moved;
    }
}

static void posix_close(struct probe_file *f)
{
    if ((!f->is_read && fsync(f->fd) != 0) || close(f->fd) != 0)
        probe_abort_errno("sync and close", f->part->path);
}

const struct io_api POSIX_API = {
    .name = "posix", .open = posix_open, .transfer = posix_transfer, .close = posix_close};

static void check_mpi(int code, const char *action, const char *path)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    if (code == MPI_SUCCESS)
        return;
    MPI_Error_string(code, text, &length);
    for (char *at = text; (at = strchr(at, '\n'));)
        *at = ' ';
    probe_abort("cannot %s %s: %s", action, path, text);
}

static MPI_Info hints_asked(const struct probe_options *options)
{
    MPI_Info info;
    MPI_Info_create(&info);
    for (size_t i = 0; i < options->hint_count; i++) {
        const char *hint = options->hints[i];
        int length = (int)strcspn(hint, "=");
        MPI_Info_set(info, phrase_of("%.*s", length, hint).text, hint + length + 1);
    }
    return info;
}

json_t *mpiio_hints_in_effect(MPI_File file)
{
    json_t *hints = json_object();
    MPI_Info info;
    int count;
    check_mpi(MPI_File_get_info(file, &info), "get the hints of", "the file");
    MPI_Info_get_nkeys(info, &count);
    for (int i = 0; i < count; i++) {
        char key[MPI_MAX_INFO_KEY + 1];
        char value[MPI_MAX_INFO_VAL + 1] = "";
        int is_set;
        MPI_Info_get_nthkey(info, i, key);
        MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &is_set);
        text_make_printable(key);
        text_make_printable(value);
        if (json_object_set_new(hints, key, json_string(value)) != 0)
            probe_abort("out of memory");
    }
    MPI_Info_free(&info);
    return hints;
}

static void mpiio_open(struct probe_file *f)
{
    MPI_Info info = hints_asked(f->part->options);
    /* Data sieving reads what it is about to write. */
    int mode = f->is_read ? MPI_MODE_RDONLY : MPI_MODE_RDWR | MPI_MODE_CREATE;
    check_mpi(MPI_File_open(partition_file_comm(f->part), f->part->path, mode, info, &f->mpi_file),
              "open", f->part->path);
    MPI_Info_free(&info);
}

static void mpiio_transfer(struct probe_file *f, uint64_t offset, void *bytes)
{
    const struct probe_options *o = f->part->options;
    MPI_Status status;
    int code;
    if (f->is_read)
        code = (o->is_collective ? MPI_File_read_at_all : MPI_File_read_at)(
            f->mpi_file, (MPI_Offset)offset, bytes, (int)o->request, MPI_BYTE, &status);
    else
        code = (o->is_collective ? MPI_File_write_at_all : MPI_File_write_at)(
            f->mpi_file, (MPI_Offset)offset, bytes, (int)o->request, MPI_BYTE, &status);
    check_mpi(code, f->is_read ? "read" : "write", f->part->path);
    int moved = 0;
    MPI_Get_count(&status, MPI_BYTE, &moved);
    if ((uint64_t)moved != o->request)
        probe_abort("a request to %s moved only %d bytes", f->part->path, moved);
}

static void mpiio_close(struct probe_file *f)
{
    if (!f->is_read)
        check_mpi(MPI_File_sync(f->mpi_file), "sync", f->part->path);
    check_mpi(MPI_File_close(&f->mpi_file), "close", f->part->path);
}

const struct io_api MPIIO_API = {
    .name = "mpiio", .open = mpiio_open, .transfer = mpiio_transfer, .close = mpiio_close};

#ifndef HAVE_HDF5
const struct io_api HDF5_API = {.name = "hdf5"};
#else
#include <hdf5.h>

/* An HDF5 file is one dataset of bytes, and a request is a hyperslab of it. */
static const char DATASET[] = "data";

static herr_t keep_deepest(unsigned depth, const H5E_error2_t *error, void *cause)
{
    if (depth == 0 && error->desc)
        *(struct phrase *)cause = phrase_of("%s", error->desc);
    return 0;
}

/* Identifiers and statuses alike are negative on failure. */
static hid_t checked(const struct probe_file *f, hid_t result)
{
    if (result < 0) {
        struct phrase cause = {""};
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_deepest, &cause);
        probe_abort("HDF5 cannot %s %s: %s", f->is_read ? "read" : "write", f->part->path,
                    cause.text);
    }
    return result;
}

static hid_t create_dataset(const struct probe_file *f)
{
    hsize_t size = partition_file_size(f->part);
    hsize_t chunk = f->part->options->chunk < size ? f->part->options->chunk : size;
    hid_t creation = checked(f, H5Pcreate(H5P_DATASET_CREATE));
    checked(f, H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER)); /* or all is written twice */
    if (chunk > 0)
        checked(f, H5Pset_chunk(creation, 1, &chunk));
    hid_t data = checked(f, H5Dcreate2(f->h5_file, DATASET, H5T_NATIVE_UCHAR, f->h5_file_space,
                                       H5P_DEFAULT, creation, H5P_DEFAULT));
    checked(f, H5Pclose(creation));
    return data;
}

static void hdf5_open(struct probe_file *f)
{
    const struct probe_options *o = f->part->options;
    checked(f, H5Eset_auto2(H5E_DEFAULT, NULL, NULL));
    hid_t access = checked(f, H5Pcreate(H5P_FILE_ACCESS));
    MPI_Info info = hints_asked(o);
    checked(f, H5Pset_fapl_mpio(access, partition_file_comm(f->part), info));
    MPI_Info_free(&info);
    if (o->align_boundary)
        checked(f, H5Pset_alignment(access, o->align_threshold, o->align_boundary));
    /* Truncation keeps the file, and so its layout. */
    f->h5_file =
        checked(f, f->is_read ? H5Fopen(f->part->path, H5F_ACC_RDONLY, access)
                              : H5Fcreate(f->part->path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    void *file = NULL;
    checked(f, H5Fget_vfd_handle(f->h5_file, access, &file));
    f->mpi_file = *(MPI_File *)file;
    checked(f, H5Pclose(access));

    f->h5_file_space =
        checked(f, H5Screate_simple(1, &(hsize_t){partition_file_size(f->part)}, NULL));
    f->h5_memory_space = checked(f, H5Screate_simple(1, &(hsize_t){o->request}, NULL));
    f->h5_data =
        f->is_read ? checked(f, H5Dopen2(f->h5_file, DATASET, H5P_DEFAULT)) : create_dataset(f);
    f->h5_transfer = checked(f, H5Pcreate(H5P_DATASET_XFER));
    checked(f, H5Pset_dxpl_mpio(f->h5_transfer,
                                o->is_collective ? H5FD_MPIO_COLLECTIVE : H5FD_MPIO_INDEPENDENT));
}

static void hdf5_transfer(struct probe_file *f, uint64_t offset, void *bytes)
{
    checked(f, H5Sselect_hyperslab(f->h5_file_space, H5S_SELECT_SET, &(hsize_t){offset}, NULL,
                                   &(hsize_t){f->part->options->request}, NULL));
    if (f->is_read)
        checked(f, H5Dread(f->h5_data, H5T_NATIVE_UCHAR, f->h5_memory_space, f->h5_file_space,
                           f->h5_transfer, bytes));
    else
        checked(f, H5Dwrite(f->h5_data, H5T_NATIVE_UCHAR, f->h5_memory_space, f->h5_file_space,
                            f->h5_transfer, bytes));
}

static void hdf5_close(struct probe_file *f)
{
    checked(f, H5Pclose(f->h5_transfer));
    checked(f, H5Sclose(f->h5_memory_space));
    checked(f, H5Sclose(f->h5_file_space));
    checked(f, H5Dclose(f->h5_data));
    if (!f->is_read)
        checked(f, H5Fflush(f->h5_file, H5F_SCOPE_GLOBAL));
    checked(f, H5Fclose(f->h5_file));
}

const struct io_api HDF5_API = {
    .name = "hdf5", .open = hdf5_open, .transfer = hdf5_transfer, .close = hdf5_close};
#endif
