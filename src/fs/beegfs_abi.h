/* The binary interface of the ioctls of BeeGFS's client that stripecast calls. Each request's
 * number holds the size of its argument, so a client with another form refuses it. */
#pragma once

#include <stdint.h>
#include <sys/ioctl.h>

enum { BEEGFS_RAID0 = 1, BEEGFS_BUDDY_MIRROR = 3 };

struct beegfs_config_file {
    char path[4096];
    int unused;
};

struct beegfs_stripe_info {
    unsigned type, chunk_size;
    uint16_t count;
};

struct beegfs_stripe_target {
    uint32_t index;              /* the question; the rest is the answer */
    uint32_t id;                 /* of a target, or of a buddy group */
    uint32_t primary, secondary; /* a buddy group's targets; else 0 */
    uint32_t server_ids[2];
    char server_names[2][256];
};

struct beegfs_new_file {
    const char *name;
    unsigned mode;
    unsigned count, chunk_size; /* 0 for the directory's */
};

/* BeeGFS calls them BEEGFS_IOC_GET_RUNTIME_CFG_FILE, _GET_STRIPEINFO, _GET_STRIPETARGET_V2 and
 * _MKFILE_STRIPEHINTS. The first and the last are asked of a directory. */
#define BEEGFS_GET_CONFIG_FILE _IOR('f', 23, struct beegfs_config_file)
#define BEEGFS_GET_STRIPE_INFO _IOR('f', 25, struct beegfs_stripe_info)
#define BEEGFS_GET_STRIPE_TARGET _IOR('f', 26, struct beegfs_stripe_target)
#define BEEGFS_CREATE_FILE _IOW('f', 27, struct beegfs_new_file)
