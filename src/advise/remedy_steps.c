/* docs/causes.md lists these steps, and src/diagnose/README.md says how to add one. */
#include "advise/remedy_steps.h"

#include "diagnose/rules.h"

#define EVERY_RANK "Every rank that opened the file must make each call, if need be with no data."

/* The causes that collective calls mend, where a job makes independent ones on a shared file. */
#define SCATTERED                                                                                  \
    (CODE(DATA_SIEVING) | CODE(RANDOM_ACCESS) | CODE(TINY_REQUESTS) | CODE(MISALIGNED))

#define ON_EACH_NODE                                                                               \
    "srun --nodes=\"$SLURM_JOB_NUM_NODES\" --ntasks=\"$SLURM_JOB_NUM_NODES\" --ntasks-per-node=1"

#define WITHOUT_SIEVING                                                                            \
    "Try one run without data sieving, with these lines in the job script. It can be slower, "     \
    "since each piece then is a call of its own, in all MPI-IO files of the job."

#define COLLECTIVE_MPIIO                                                                           \
    .text = "Make the calls collective, each with as much data as there is. " EVERY_RANK           \
            " Ranks must not write the same bytes in one call.",                                   \
    .c = "MPI_File_@op@_at_all(file, offset, data, count, type, MPI_STATUS_IGNORE);",              \
    .python = "file.@Op@_at_all(offset, data)"

#define COLLECTIVE_HDF5                                                                            \
    .text = "Make every transfer of a dataset collective. " EVERY_RANK                             \
            " HDF5 may ignore this where it converts types.",                                      \
    .c = "hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);\n"                                             \
         "H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);\n"                                         \
         "H5D@op@(dataset, type, memory_space, file_space, dxpl, data);\n"                         \
         "H5Pclose(dxpl);",                                                                        \
    .python = "with dataset.collective:  # no rank's slice may be empty, or h5py skips the call\n" \
              "    ...  # the reads or writes of the dataset"

#define COLLECTIVE_NETCDF                                                                          \
    .text = "Make the access to each variable collective. " EVERY_RANK,                            \
    .c = "nc_var_par_access(ncid, varid, NC_COLLECTIVE);",                                         \
    .python = "variable.set_collective(True)"

#define COLLECTIVE_PNETCDF                                                                         \
    .text = "Leave independent mode, and use the calls that end in _all, such as "                 \
            "ncmpi_put_vara_double_all. " EVERY_RANK,                                              \
    .c = "ncmpi_end_indep_data(ncid);"

const struct step_row REMEDY_STEPS[] = {
    /* Layouts */
    {CODE(ONE_STRIPE) | CODE(FEW_STRIPES) | CODE(MANY_STRIPES), .add = add_stripe_count_steps},
    {CODE(FEW_WRITERS), .needs = IS_ON_LUSTRE | HAS_FEW_STRIPES, .add = add_stripe_count_steps},
    {CODE(MISALIGNED), .unless = IS_AGGREGATED, .add = add_stripe_size_step},

    /* Hints */
    {CODE(DATA_SIEVING), .needs = IS_SHARED, .unless = IS_COLLECTIVE,
     .text = WITHOUT_SIEVING " The sure remedy is collective calls, which take a change of code.",
     .hints = {{"romio_ds_@op@", "disable"}}},
    {CODE(DATA_SIEVING), .unless = IS_SHARED | IS_COLLECTIVE,
     .text =
         WITHOUT_SIEVING " The sure remedy is a file with no gaps, which takes a change of code.",
     .hints = {{"romio_ds_@op@", "disable"}}},
    {CODE(DATA_SIEVING), .needs = IS_COLLECTIVE, .unless = WRITES,
     .text = "Let each rank read only its own pieces, with these lines in the job script. That "
             "holds for all MPI-IO files of the job, and can be slower for small pieces.",
     .hints = {{"romio_cb_read", "disable"}, {"romio_ds_read", "disable"}}},
    {CODE(FEW_WRITERS), .unless = HAS_FEW_STRIPES,
     .text = "Ask for @aggregators@ aggregators in the job script. Each takes a buffer's memory. A "
             "cb_nodes hint that the program sets may overrule this.",
     .hints = {{"cb_nodes", "@aggregators@"}}},
    {CODE(COLLECTIVE_OVERHEAD), .needs = HAS_SLOW_CALL,
     .text = "Run the job again before you change it. One call took most of the time, so a rank "
             "came late or the system stalled, and no setting of MPI-IO mends that."},
    {CODE(COLLECTIVE_OVERHEAD), .needs = IS_COLLECTIVE | HAS_LARGE_CALLS | IS_AGGREGATED,
     .unless = HAS_SLOW_CALL,
     .text = "If each rank's part of a call is one piece of the file, try without the exchange of "
             "data, in the job script. Where the parts interleave, this is far slower.",
     .hints = {{"romio_cb_@op@", "disable"}}},
    /* On Lustre, a round of the exchange is one stripe whatever the buffer. */
    {CODE(COLLECTIVE_OVERHEAD), .needs = FILLS_BUFFER, .unless = IS_ON_LUSTRE | HAS_SLOW_CALL,
     .text = "Exchange the data in fewer rounds, in the job script. Each aggregator then takes "
             "@buffer_shown@ of memory or more.",
     .hints = {{"cb_buffer_size", "@buffer@"}}},
    {CODE(TINY_REQUESTS) | CODE(RANDOM_ACCESS) | CODE(MISALIGNED),
     .needs = IS_COLLECTIVE | IS_SHARED, .unless = IS_AGGREGATED,
     .text = "The calls are collective, but MPI-IO does not gather them. Make it do so in the job "
             "script, at the cost of an exchange of data in each collective call.",
     .hints = {{"romio_cb_@op@", "enable"}}},

    /* The system's faults */
    {CODE(SLOW_TARGET),
     .text = "Send the administrators this log, and say: \"Files on @slow_names@ were far slower "
             "than on the other targets. Please check for a rebuild, a failing disk or heavy load, "
             "and until then keep new files away with max_create_count=0.\""},
    {CODE(SLOW_TARGET),
     .text = "To see whether it still is slow, write 256 MiB to the slowest target and to a usual "
             "one. If they are alike now, just run the job again.",
     .shell = "probe=$(mktemp -d @directory@/probe.XXXXXX) && for ost in @slowest_index@ "
              "@usual_index@; do\n"
              "    lfs setstripe -c 1 -i $ost \"$probe/$ost\" &&\n"
              "        dd if=/dev/zero of=\"$probe/$ost\" bs=1M count=256 conv=fsync\n"
              "done && rm -r \"$probe\""},
    {CODE(SLOW_TARGET), .needs = IS_INPUT,
     .text = "List the files that lie there, and give the job copies of them. A new copy most "
             "likely gets another target.",
     .shell = "lfs find @directory@ -type f --ost @slow_indexes@"},
    {CODE(SLOW_TARGET), .unless = IS_INPUT,
     .text = "Meanwhile, write to another file system, or to a pool without @slow_names@ if the "
             "site has one. More stripes would only put more files on a slow target.",
     .shell = "lfs pool_list @directory@"},
    {CODE(STRAGGLERS),
     .text = "Run the job again with a trace, which makes the log larger. It names the host of "
             "each rank. If the same host is slow again, report it, and avoid it with sbatch's "
             "--exclude.",
     .shell = "export DXT_ENABLE_IO_TRACE=1"},
    {CODE(STRAGGLERS), .needs = IS_ON_LUSTRE,
     .text = "See whether a target is full or inactive, and tell the administrators if so.",
     .shell = "lfs df -h @directory@"},
    {CODE(CACHED),
     .text = "Change nothing because of this speed. To measure the file system, read on other "
             "nodes than those that wrote, and sync the writes before the clock stops."},

    /* Many files, and the nodes' own disks */
    {CODE(PYTHON_IMPORTS),
     .text = "Unpack the virtual or conda environment on each node, in the job script (here for "
             "Slurm), and start the program as 'python'. It takes room in /tmp, which may be "
             "memory. Delete the archive whenever the environment changes.",
     .shell = "[ -e python-env.tar ] || tar -C \"${VIRTUAL_ENV:-${CONDA_PREFIX:?}}\" -cf "
              "python-env.tar .\n"
              "copy=/tmp/python-env-$SLURM_JOB_ID\n" ON_EACH_NODE " \\\n"
              "    sh -c 'mkdir \"$0\" && tar -C \"$0\" -xf python-env.tar' \"$copy\" && export "
              "PATH=\"$copy/bin:$PATH\""},
    {CODE(PYTHON_IMPORTS),
     .text = "Or run from a container image, such as Apptainer's, which is one file to the file "
             "system."},
    {CODE(PYTHON_IMPORTS), .changes_code = true,
     .text = "Import large packages only where they are used, and keep worker processes alive "
             "instead of starting new ones."},
    {CODE(MANY_FILES), .needs = IS_INPUT,
     .text = "If the files fit in each node's /tmp, pack them once, unpack them there in the job "
             "script (here for Slurm), and point the program at $copy. Delete the archive "
             "whenever the files change.",
     .shell = "archive=@directory@.packed.tar copy=/tmp/input-$SLURM_JOB_ID\n"
              "[ -e \"$archive\" ] || tar -C @directory@ -cf \"$archive\" .\n" ON_EACH_NODE " \\\n"
              "    sh -c 'mkdir \"$0\" && tar -C \"$0\" -xf \"$1\"' \"$copy\" \"$archive\""},
    {CODE(REDUNDANT_READS) | CODE(RANDOM_ACCESS) | CODE(TINY_REQUESTS), .needs = IS_INPUT,
     .unless = USES_MPIIO,
     .text = "If the input fits in each node's /tmp, which may be memory, copy it there in the job "
             "script (with Slurm, by sbcast), and point the program at the copy.",
     .shell = "sbcast @file@ \"/tmp/input-$SLURM_JOB_ID\""},
    {CODE(MANY_FILES) | CODE(RANDOM_ACCESS) | CODE(FREQUENT_SYNC), .needs = WRITES,
     .unless = IS_SHARED,
     .text = "Have the program write to each node's own disk, and copy the files back as one "
             "archive before the job ends. What is not yet copied is lost if the job is killed."},
    {CODE(METADATA), .unless = HAS_COUNTLESS_CALLS,
     .text = "The metadata server was probably busy: run again, and tell the administrators if it "
             "stays slow."},
    {CODE(MANY_FILES), .changes_code = true,
     .text = "Keep the data in a few large files, such as HDF5 files or tar shards, and open each "
             "once."},
    {CODE(METADATA), .changes_code = true,
     .text = "Open each file once and keep it open, and let one rank look for files and tell the "
             "others. Data in a file that stays open may be lost in a crash until it is flushed."},

    /* Buffers and syncs */
    {CODE(TINY_REQUESTS), LIB_PLAIN, .unless = IS_SHARED | IS_PYTHON | IS_STREAM,
     .text = "If the program is in Fortran, give it larger buffers in the job script (for Intel's "
             "compiler and for GNU's). A crash loses what is in them.",
     .shell = "export FORT_BUFFERED=true\n"
              "export GFORTRAN_FORMATTED_BUFFER_SIZE=@stripe@ "
              "GFORTRAN_UNFORMATTED_BUFFER_SIZE=@stripe@"},
    {CODE(STDIO), .needs = OF_JOB,
     .text = "Turn down the program's verbosity, and drop what unbuffers its output, such as "
             "srun's --unbuffered or PYTHONUNBUFFERED. A crash may then lose the last lines."},
    {CODE(STDIO), .needs = OF_JOB, .changes_code = true,
     .text = "Print from one rank only, and keep data in files of their own."},
    {CODE(FREQUENT_SYNC),
     .text = "If the program has a setting for how often it syncs or flushes, make that rarer. A "
             "crash loses what was written since the last time."},
    {CODE(FREQUENT_SYNC), LIB_PLAIN, .changes_code = true,
     .text = "Call fsync or fflush once for each checkpoint, and not after each write. Keep those "
             "after which another process reads the data."},
    {CODE(FREQUENT_SYNC), LIB_MPIIO, .changes_code = true,
     .text = "Call MPI_File_sync once for each checkpoint; closing syncs too. Keep those between "
             "one rank's write and another's read or write of the same bytes."},
    {CODE(FREQUENT_SYNC), LIB_HDF5, .changes_code = true,
     .text = "Call H5Fflush (flush in h5py) once for each checkpoint; closing flushes too. A crash "
             "between two flushes can leave the whole file unreadable."},
    {CODE(FREQUENT_SYNC), LIB_NETCDF, .changes_code = true,
     .text = "Call nc_sync once for each checkpoint; closing syncs too. A crash between two syncs "
             "can leave the whole file unreadable."},
    {CODE(FREQUENT_SYNC), LIB_PNETCDF, .changes_code = true,
     .text = "Call ncmpi_sync once for each checkpoint, and open without NC_SHARE, unless another "
             "program reads the file meanwhile."},
    {CODE(STDIO), .unless = OF_JOB,
     .text = "Give each stream a buffer of @stripe_shown@, right after it is opened, and free that "
             "after fclose. A crash loses what is in it.",
     .c = "char *buffer = malloc(@stripe@);\n"
          "setvbuf(stream, buffer, _IOFBF, @stripe@);"},
    {CODE(STDIO), .unless = OF_JOB,
     .text = "Move whole arrays in binary, and not one value at a time or as text. That changes "
             "the file's format if it was text.",
     .c = "f@op@(values, sizeof *values, count, stream);"},

    /* Collective calls */
    {SCATTERED, LIB_MPIIO, IS_SHARED, IS_COLLECTIVE, COLLECTIVE_MPIIO},
    {SCATTERED, LIB_HDF5, USES_MPIIO | IS_SHARED, IS_COLLECTIVE, COLLECTIVE_HDF5},
    {SCATTERED, LIB_NETCDF, USES_MPIIO | IS_SHARED, IS_COLLECTIVE, COLLECTIVE_NETCDF},
    {SCATTERED, LIB_PNETCDF, IS_SHARED, IS_COLLECTIVE, COLLECTIVE_PNETCDF},
    /* Here the job may make collective calls as well. */
    {CODE(INDEPENDENT_IO), LIB_MPIIO, COLLECTIVE_MPIIO},
    {CODE(INDEPENDENT_IO), LIB_HDF5, COLLECTIVE_HDF5},
    {CODE(INDEPENDENT_IO), LIB_NETCDF, COLLECTIVE_NETCDF},
    {CODE(INDEPENDENT_IO), LIB_PNETCDF, COLLECTIVE_PNETCDF},
    {CODE(INDEPENDENT_IO) | CODE(METADATA), LIB_HDF5, USES_MPIIO | IS_SHARED, IS_PYTHON,
     .text = "Make HDF5's own metadata collective, before the file is opened. Every rank must then "
             "open each group, dataset and attribute, in the same order.",
     .c = "H5Pset_all_coll_metadata_ops(fapl, 1);\n"
          "H5Pset_coll_metadata_write(fapl, 1);"},
    {CODE(COLLECTIVE_OVERHEAD),
     .text = "Time a barrier before the collective calls. If the time moves there, some ranks come "
             "late, and it is the computation that needs balancing.",
     .c = "double waited = -MPI_Wtime();\n"
          "MPI_Barrier(comm);\n"
          "waited += MPI_Wtime();",
     .python = "start = MPI.Wtime()\n"
               "comm.Barrier()\n"
               "waited = MPI.Wtime() - start"},
    {CODE(COLLECTIVE_OVERHEAD), LIB_PNETCDF, WRITES, HAS_SLOW_CALL,
     .text = "Post all variables, and write them in one collective call. The buffers must stay "
             "untouched until it returns.",
     .c = "ncmpi_iput_vara_double(ncid, varid, start, count, data, NULL); /* for each variable */\n"
          "ncmpi_wait_all(ncid, NC_REQ_ALL, NULL, NULL);"},
    {CODE(COLLECTIVE_OVERHEAD), .unless = HAS_SLOW_CALL, .changes_code = true,
     .text = "Make fewer and larger collective calls, such as one for several variables or steps. "
             "That takes the memory to hold them."},
    {CODE(FEW_WRITERS), .changes_code = true,
     .text = "If the program sets the hint cb_nodes, raise it to @aggregators@ or drop it. On "
             "Lustre, MPI-IO takes no more aggregators than the file has stripes, by default."},

    /* Holes and order */
    {CODE(SPARSE_WRITES), .changes_code = true,
     .text = "Make each collective write fill a range of the file with no holes: size the array to "
             "the data that is written, and check each rank's start and count against its "
             "dimensions. Programs that read the file must follow a change of shape."},
    {CODE(SPARSE_WRITES), LIB_MPIIO, .changes_code = true,
     .text = "If other calls fill the holes later, such as with other variables, write them all in "
             "one call, or give each variable a range of its own in the file."},
    {CODE(SPARSE_WRITES), LIB_HDF5,
     .text =
         "Where the shape must stay, make each rank's block one chunk, with the same chunk size "
         "on all ranks. Without fill values, what is never written reads as arbitrary bytes.",
     .c = "H5Pset_chunk(dcpl, dimensions, block);\n"
          "H5Pset_fill_time(dcpl, H5D_FILL_TIME_NEVER);",
     .python = "dataset = file.create_dataset(name, shape, dtype, chunks=block)"},
    {CODE(SPARSE_WRITES), LIB_NETCDF,
     .text =
         "Where the shape must stay, make each rank's block one chunk, with the same chunk size "
         "on all ranks. Without fill values, what is never written reads as arbitrary bytes.",
     .c = "nc_def_var_chunking(ncid, varid, NC_CHUNKED, block);\n"
          "nc_def_var_fill(ncid, varid, NC_NOFILL, NULL);"},
    {CODE(SPARSE_WRITES), LIB_PNETCDF,
     .text = "Record variables interleave in the file. Where each has its own call, post them all "
             "and write them in one "
             "call. The buffers must stay untouched until it returns.",
     .c = "ncmpi_iput_vara_double(ncid, varid, start, count, data, NULL); /* for each variable */\n"
          "ncmpi_wait_all(ncid, NC_REQ_ALL, NULL, NULL);"},
    {CODE(DATA_SIEVING), .changes_code = true,
     .text = "Lay the file out so that what a rank needs lies in one piece. That changes its "
             "format."},
    {CODE(RANDOM_ACCESS), .changes_code = true,
     .text = "Sort the requests by offset and join neighbours, or move blocks of @stripe_shown@ "
             "and pick from them in memory. Writes that overlap must keep their order."},

    /* Reading once */
    {CODE(REDUNDANT_READS), .needs = IS_SHARED, .unless = LACKS_MPI,
     .text = "If all ranks need the same data, read it on one and broadcast it. Every rank must "
             "make the call.",
     .c = "MPI_Bcast(data, count, MPI_BYTE, 0, comm); /* after rank 0 has read it */",
     .python = "data = comm.bcast(data, root=0)  # after rank 0 has read it"},
    {CODE(REDUNDANT_READS), .changes_code = true,
     .text = "Keep what was read in memory, if it fits, and read only the part that is needed."},
    {CODE(REDUNDANT_READS) | CODE(RANDOM_ACCESS), LIB_HDF5, READS,
     .text = "Give chunked datasets a cache that holds the chunks in use. This one "
             "takes up to 256 MiB for each open dataset in each process.",
     .c = "H5Pset_chunk_cache(dapl, 12421, 256 << 20, H5D_CHUNK_CACHE_W0_DEFAULT);",
     .python = "file = h5py.File(name, \"r\", rdcc_nbytes=256 << 20, rdcc_nslots=12421)"},
    {CODE(REDUNDANT_READS) | CODE(RANDOM_ACCESS), LIB_NETCDF, READS,
     .text = "Give a chunked variable a cache that holds the chunks in use. This one "
             "takes up to 256 MiB in each process.",
     .c = "nc_set_var_chunk_cache(ncid, varid, 256 << 20, 12421, 0.75F);",
     .python = "variable.set_var_chunk_cache(size=256 << 20, nelems=12421)"},

    /* Larger and aligned requests */
    {CODE(TINY_REQUESTS), LIB_PLAIN, .unless = IS_SHARED,
     .text = "Gather the requests in a buffer of @stripe_shown@, as a stream does if they follow "
             "one another. A crash loses the writes that are in it.",
     .c = "char *buffer = malloc(@stripe@); /* free it after fclose */\n"
          "setvbuf(stream, buffer, _IOFBF, @stripe@); /* right after fopen */\n"
          "f@op@(record, size, 1, stream);",
     .python = "file = open(name, mode, buffering=@stripe@)"},
    {CODE(TINY_REQUESTS) | CODE(INDEPENDENT_IO), .needs = IS_SHARED, .changes_code = true,
     .text = "Gather each rank's small pieces in memory, and move them in calls of @stripe_shown@ "
             "or more. Many small collective calls can be as slow as independent ones."},
    {CODE(TINY_REQUESTS), LIB_MPIIO, .unless = IS_SHARED, .changes_code = true,
     .text =
         "Gather the small pieces in memory, and move them in calls of @stripe_shown@ or more."},
    {CODE(TINY_REQUESTS), LIB_HDF5 | LIB_NETCDF | LIB_PNETCDF, .changes_code = true,
     .text = "Move whole slabs of an array in one call, keep few and large variables, and make any "
             "chunks about @stripe_shown@."},
    {CODE(MISALIGNED), LIB_HDF5,
     .text = "Start each large dataset and chunk on a stripe, which pads the file. Each rank's "
             "part should be a multiple of @stripe_shown@ as well.",
     .c = "H5Pset_alignment(fapl, @stripe@, @stripe@);",
     .python = "file = h5py.File(name, mode, driver=\"mpio\", comm=comm,\n"
               "                 alignment_threshold=@stripe@, alignment_interval=@stripe@)"},
    {CODE(MISALIGNED), LIB_NETCDF,
     .text = "Start each large variable and chunk on a stripe, which pads the file. Call this "
             "before it is created (from NetCDF 4.9).",
     .c = "nc_set_alignment(@stripe@, @stripe@);"},
    {CODE(MISALIGNED), LIB_PLAIN | LIB_MPIIO,
     .text = "Start each rank's part at a multiple of @stripe_shown@. That pads the file, so its "
             "readers must do the same.",
     .c = "offset = (offset + @stripe@ - 1) / @stripe@ * @stripe@;",
     .python = "offset = (offset + @stripe@ - 1) // @stripe@ * @stripe@"},
    {CODE(MISALIGNED), .changes_code = true,
     .text = "Write larger pieces, since only the stripes at their ends are shared."},

    /* Who does the I/O */
    {CODE(RANK_IMBALANCE), LIB_NETCDF, WRITES,
     .text = "Turn off fill values, with which one rank may write each variable beforehand. What "
             "is never written then reads as arbitrary bytes.",
     .c = "int old_mode;\n"
          "nc_set_fill(ncid, NC_NOFILL, &old_mode); /* before the variables are defined */",
     .python = "dataset.set_fill_off()  # before the variables are defined"},
    {CODE(RANK_IMBALANCE), LIB_HDF5, WRITES,
     .text = "Turn off fill values, with which one rank may write each dataset beforehand. What is "
             "never written then reads as arbitrary bytes.",
     .c = "H5Pset_fill_time(dcpl, H5D_FILL_TIME_NEVER);"},
    {CODE(RANK_IMBALANCE), .changes_code = true,
     .text = "Give each rank an even share of the data. Look for arrays that one rank gathers, or "
             "moves for all."},
    {CODE(SINGLE_PROCESS),
     .text = "If the program has a setting for parallel I/O, or for a file for each rank, turn it "
             "on. More stripes do little for one process."},
    {CODE(SINGLE_PROCESS), LIB_PLAIN | LIB_MPIIO,
     .text = "Let each rank move its own part of the file, with MPI-IO. " EVERY_RANK,
     .c = "MPI_File_@op@_at_all(file, offset, data, count, MPI_BYTE, MPI_STATUS_IGNORE);",
     .python = "file.@Op@_at_all(offset, data)"},
    {CODE(SINGLE_PROCESS), LIB_HDF5,
     .text = "Open the file on all ranks with parallel HDF5, and let each move its own slab. Every "
             "rank must then create each group, dataset and attribute.",
     .c = "H5Pset_fapl_mpio(fapl, comm, MPI_INFO_NULL);",
     .python = "file = h5py.File(name, mode, driver=\"mpio\", comm=comm)"},
    {CODE(SINGLE_PROCESS), LIB_NETCDF | LIB_PNETCDF, .changes_code = true,
     .text = "Open the file on all ranks, with nc_create_par or nc_open_par or with PnetCDF, and "
             "let each move its own slab. Every rank must then define each variable."},
};

const size_t REMEDY_STEP_COUNT = COUNT_OF(REMEDY_STEPS);
