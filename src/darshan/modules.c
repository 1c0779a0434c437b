#include "darshan/modules.h"

static const struct {
    const char *name, *key;
    uint32_t newest;
    uint8_t slots[LOG_FORMAT_COUNT];
} MODULES[MODULE_COUNT] = {
    [MODULE_POSIX] = {"POSIX", "posix", 4, {1, 1, 1, 1}},
    [MODULE_MPIIO] = {"MPI-IO", "mpiio", 3, {2, 2, 2, 2}},
    [MODULE_STDIO] = {"STDIO", "stdio", 2, {0, 7, 8, 9}},
    [MODULE_H5F] = {"H5F", "h5f", 3, {3, 3, 3, 3}},
    [MODULE_H5D] = {"H5D", "h5d", 2, {0, 0, 4, 4}},
    [MODULE_PNETCDF_FILE] = {"PNETCDF_FILE", "pnetcdf_file", 0, {4, 4, 5, 5}},
    [MODULE_PNETCDF_VAR] = {"PNETCDF_VAR", "pnetcdf_var", 0, {0, 0, 0, 6}},
    [MODULE_BGQ] = {"BG/Q", "bgq", 0, {5, 5, 6, 7}},
    [MODULE_LUSTRE] = {"LUSTRE", "lustre", 2, {0, 6, 7, 8}},
    [MODULE_DXT_POSIX] = {"DXT_POSIX", "dxt_posix", 2, {0, 8, 9, 10}},
    [MODULE_DXT_MPIIO] = {"DXT_MPIIO", "dxt_mpiio", 3, {0, 9, 10, 11}},
    [MODULE_MDHIM] = {"MDHIM", "mdhim", 0, {0, 10, 11, 12}},
    [MODULE_APXC] = {"APXC", "apxc", 0, {0, 0, 12, 13}},
    [MODULE_APMPI] = {"APMPI", "apmpi", 1, {0, 0, 13, 14}},
    [MODULE_HEATMAP] = {"HEATMAP", "heatmap", 1, {0, 0, 14, 15}},
    [MODULE_DFS] = {"DFS", "dfs", 0, {0, 0, 0, 16}},
    [MODULE_DAOS] = {"DAOS", "daos", 0, {0, 0, 0, 17}},
};

const char *module_name(enum module module)
{
    return MODULES[module].name;
}

const char *module_key(enum module module)
{
    return MODULES[module].key;
}

uint32_t module_newest(enum module module)
{
    return MODULES[module].newest;
}

size_t module_slot(enum module module, size_t format)
{
    return MODULES[module].slots[format];
}
