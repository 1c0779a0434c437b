/* place TARGETS FILE                       prints the targets of a file that was placed
 * place TARGETS FILE COUNT UNIT [LIST]     creates one on COUNT targets: those of LIST, or any
 *
 * With very large objects a CephFS file is COUNT objects, and on the testbed each lies on the OSD
 * that the hash of its namespace and name gives. So this looks for a namespace under which they
 * fall as wanted. It holds for the first COUNT GiB of the file.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_TARGETS = 16, OBJECT_SIZE = 1 << 30, MOST_TRIES = 100000000 };

/* Bob Jenkins' 1996 hash (public domain), which Ceph applies to object names. */
static void mix(uint32_t v[3])
{
    static const int shift[9] = {13, 8, 13, 12, 16, 5, 3, 10, 15};
    for (int i = 0; i < 9; i++) {
        uint32_t y = v[(i + 1) % 3];
        uint32_t z = v[(i + 2) % 3];
        v[i % 3] = (v[i % 3] - y - z) ^ (i % 3 == 1 ? z << shift[i] : z >> shift[i]);
    }
}

static uint32_t jenkins(const unsigned char *text, int length)
{
    uint32_t v[3] = {0x9e3779b9, 0x9e3779b9, 0};
    int left = length;
    for (; left >= 12; left -= 12, text += 12) {
        for (int i = 0; i < 12; i++)
            v[i / 4] += (uint32_t)text[i] << (i % 4 * 8);
        mix(v);
    }
    v[2] += (uint32_t)length;
    for (int i = 0; i < left; i++)
        v[i / 4] += (uint32_t)text[i] << ((i % 4 + (i >= 8)) * 8);
    mix(v);
    return v[2];
}

struct file {
    const char *path;
    unsigned long targets, count;
    unsigned long long inode;
    char space[32];
};

static unsigned long target_of(const struct file *file, unsigned long object)
{
    char name[96];
    int length = snprintf(name, sizeof name, "%s\037%llx.%08lx", file->space, file->inode, object);
    return jenkins((unsigned char *)name, length) % file->targets;
}

static int fail(const char *path)
{
    perror(path);
    return EXIT_FAILURE;
}

static int show(struct file *file)
{
    struct stat facts;
    char count[32] = "";
    if (stat(file->path, &facts) != 0 ||
        getxattr(file->path, "ceph.file.layout.stripe_count", count, sizeof count - 1) < 0 ||
        getxattr(file->path, "ceph.file.layout.pool_namespace", file->space,
                 sizeof file->space - 1) < 0)
        return fail(file->path);
    file->inode = facts.st_ino;
    file->count = *file->space ? strtoul(count, NULL, 10) : 0;
    for (unsigned long i = 0; i < file->count; i++)
        printf("%s%lu", i ? "," : "", target_of(file, i));
    return puts("") < 0;
}

/* `allowed` has a bit for each target. */
static int create(struct file *file, unsigned long unit, unsigned long allowed)
{
    struct stat facts;
    int fd = open(file->path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0644);
    if (fd < 0 || fstat(fd, &facts) != 0 || close(fd) != 0)
        return fail(file->path);
    file->inode = facts.st_ino;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        (void)snprintf(file->space, sizeof file->space, "n%d", tries);
        unsigned long placed = 0;
        for (unsigned long unused = allowed; placed < file->count; placed++) {
            unsigned long bit = 1UL << target_of(file, placed);
            if (!(unused & bit))
                break;
            unused &= ~bit;
        }
        if (placed < file->count)
            continue;
        char layout[160];
        (void)snprintf(layout, sizeof layout,
                       "stripe_unit=%lu stripe_count=%lu object_size=%lu pool_namespace=%s", unit,
                       file->count, OBJECT_SIZE / unit * unit, file->space);
        return setxattr(file->path, "ceph.file.layout", layout, strlen(layout), 0) != 0
                   ? fail(file->path)
                   : EXIT_SUCCESS;
    }
    (void)fputs("place: found no namespace without a collision\n", stderr);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    struct file file = {.path = argc > 2 ? argv[2] : "",
                        .targets = argc > 2 ? strtoul(argv[1], NULL, 10) : 0,
                        .count = argc > 4 ? strtoul(argv[3], NULL, 10) : 0};
    unsigned long unit = argc > 4 ? strtoul(argv[4], NULL, 10) : 0;
    if (file.targets < 1 || file.targets > MOST_TARGETS)
        file.count = 0;
    else if (argc == 3)
        return show(&file);
    unsigned long all = file.count ? (1UL << file.targets) - 1 : 0;
    unsigned long allowed = argc > 5 ? 0 : all;
    for (char *id = argc > 5 ? argv[5] : NULL; id && *id >= '0' && *id <= '9'; id += *id == ',')
        allowed |= 1UL << strtoul(id, &id, 10) % 32;
    if (file.count < 1 || file.count > (unsigned long)__builtin_popcountl(allowed & all) ||
        unit < 1 || unit > OBJECT_SIZE) {
        (void)fputs("usage: place TARGETS FILE [COUNT UNIT [LIST]], with COUNT of the TARGETS\n",
                    stderr);
        return 2;
    }
    return create(&file, unit, allowed);
}
