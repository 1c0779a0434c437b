/* Byte offsets in Darshan's records, named for its counters and fields, and the records' sizes.
 * Those of POSIX, MPI-IO and STDIO are in counters.c. */
#pragma once

#include "darshan/region.h"

/* clang-format off */
enum { RECORD_ID = 0, RECORD_RANK = 8, RECORD_COUNTERS = 16 }; /* in every record */
enum { NAME_LENGTH_3_00 = 8, NAME_START_3_00 = 12, NAME_START = 8 };
enum { LUSTRE_STRIPE_SIZE = 40, LUSTRE_STRIPE_WIDTH = 48, LUSTRE_V1_BYTES = 56 };
enum { LUSTRE_NUM_COMPS = 16, LUSTRE_NUM_STRIPES = 24, LUSTRE_V2_BYTES = 32 };
enum { LUSTRE_COMP_STRIPE_SIZE = 0, LUSTRE_COMP_STRIPE_COUNT = 8, LUSTRE_COMP_STRIPE_PATTERN = 16,
       LUSTRE_COMP_EXT_END = 40, LUSTRE_COMP_MIRROR_ID = 48, LUSTRE_POOL_NAME = 56,
       LUSTRE_COMP_BYTES = 72 };
enum { H5F_V1_BYTES = 40, H5F_V2_BYTES = 56, H5F_BYTES = 80 };
enum { H5D_FILE_REC_ID = 16, H5D_BYTES_READ = 56, H5D_BYTES_WRITTEN = 64, H5D_ACCESS1_ACCESS = 280,
       H5D_BYTES = 912 };
enum { APMPI_HEADER_BYTES = 48, APMPI_NODE_NAME = 5104, APMPI_BYTES = 5232 };
enum { HEATMAP_BIN_WIDTH = 16, HEATMAP_NBINS = 24, HEATMAP_BYTES = 48 };
enum { DXT_HOSTNAME = 24, DXT_WRITE_COUNT = 88, DXT_READ_COUNT = 96, DXT_BYTES = 104 };
enum { DXT_OFFSET = 0, DXT_LENGTH = 8, DXT_START_TIME = 16, DXT_END_TIME = 24,
       DXT_SEGMENT_BYTES = 32, DXT_THREAD_ID_BYTES = 8 };
/* clang-format on */

/* Stripe patterns: that of a record that was converted from version 1, and that of Data-on-MDT. */
enum { PATTERN_NOT_RECORDED = -1, LLAPI_LAYOUT_MDT = 2 };

enum {
    MAX_NAME_BYTES = MAX_TAKE_BYTES - 1,
    MAX_STORED_BINS = MAX_TAKE_BYTES / 8,
    MAX_STRIPES = 1 << 20
};
