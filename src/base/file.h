/* Whole files, read within a limit and replaced in one step. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/error.h"

/* malloc'ed, with a NUL after the last byte. */
struct content {
    char *bytes;
    size_t size;
};

/* Judges a file by its first bytes, so that a huge file of the wrong kind is refused quickly. */
typedef scast_status file_screen(const char *start, size_t size, scast_error *err);

/* Reads a file or a pipe; "-" is standard input. `screen` may be NULL. The caller names the file
 * in the error. */
scast_status file_read(struct content *out, const char *path, size_t limit, file_screen *screen,
                       scast_error *err);

/* A file or a pipe that is read in parts. */
struct infile {
    int fd;
    size_t limit, bytes_read;
    size_t file_size; /* 0 for a pipe */
    bool has_ended;
};

/* "-" is standard input. Call infile_close even on failure. */
scast_status infile_open(struct infile *out, const char *path, size_t limit, scast_error *err);

/* Adds to the `*used` bytes until there are `size`, or the file ends. */
scast_status infile_read(struct infile *input, char *bytes, size_t *used, size_t size,
                         scast_error *err);

/* As file_read, of a file that is open. Give `out` to infile_close. */
scast_status infile_read_all(struct content *out, struct infile *input, file_screen *screen,
                             scast_error *err);

/* Fails if the file is known by now to be larger than its limit. */
scast_status infile_check_size(const struct infile *input, scast_error *err);

/* Returns `status`. If that is a failure, it frees `content`, which may be NULL. */
scast_status infile_close(struct infile *input, struct content *content, scast_status status);

/* Whatever goes wrong, and whenever the process dies, `path` holds its old content or the new. */
scast_status file_replace(const char *path, const void *bytes, size_t size, scast_error *err);

/* The same for a folder that another user can change: it writes through no link and to no pipe. */
scast_status file_replace_entry(const char *path, const void *bytes, size_t size, scast_error *err);

/* The descriptor that a name such as /dev/stdout stands for, or -1. file_replace writes to it where
 * it stands, since it may lead to a job's log. */
int file_descriptor_named(const char *path);

/* Whether it is such a name, a pipe, a terminal or /dev/null, of which a write replaces nothing. */
bool file_is_stream(const char *path);

/* Whether something would be lost if it were replaced. */
bool file_has_content(const char *path);

/* Says early, before long work, whether file_replace has a chance. */
scast_status file_check_replaceable(const char *path, scast_error *err);

/* Writes all of the bytes, and syncs them if `durable`. Returns 0 or an errno. */
int file_write(int fd, const void *bytes, size_t size, bool durable);

/* Does file_write, and closes the file even if that failed. */
int file_finish(int fd, const void *bytes, size_t size, bool durable);

/* Does file_write to a file opened with O_APPEND, and adds either all of the bytes or none. */
int file_append(int fd, const void *bytes, size_t size, bool durable);

/* Locks one byte until `fd` is closed. False if another process has it; a
 * file system without locks refuses nobody. */
bool file_lock_byte(int fd, size_t byte);

/* Waits for an event of poll(), or a hang-up. False once clock_steady() reaches `end`. */
bool file_await(int fd, short event, double end);

/* Differs once a file or folder has been changed or replaced. */
uint64_t file_stamp(const struct stat *facts);

/* Also of a file that is yet to be made. */
bool file_is_same(const char *path, const char *other);

/* The length of `folder` if `path` is it or lies below it, else 0. It goes by the names alone. */
size_t path_prefix_length(const char *folder, const char *path);

/* What follows the last slash. */
const char *file_base_name(const char *path);
