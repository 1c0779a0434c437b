stripecast-probe(1)

# NAME

stripecast-probe - time one I/O access pattern with MPI

# SYNOPSIS

*mpiexec* -n _PROCS_ *stripecast-probe* _FILE_ *--reqsize* _SIZE_ *--totaldata* _SIZE_ [_OPTION_...]

# DESCRIPTION

*stripecast-probe* is the benchmark that *stripecast calibrate* runs. It times
one access pattern and prints one line of JSON.

It first creates the files, and waits for the time given by *--settle*. Timing
runs from a barrier before the open until the last process has synced and
closed. Requests to a shared file begin once every process has opened it.
Each process makes totaldata / procs / reqsize requests, rounded down,
and starts no more after *--deadline*. The data is random and every page is
stamped with its offset, so compression and deduplication gain nothing.

The probe never overwrites a file that holds data, and removes its own files
unless you give *--keep*.

# OPTIONS

*--help* lists all options.

*--spatiality* contiguous|strided|random
	In a shared file, contiguous gives each process one range, and strided makes
	the processes take turns. With a file per process, contiguous goes in order,
	and strided takes the even blocks before the odd ones. Random visits every
	block once, in an order set by *--seed*.

*--operation* read
	Write the data untimed, then read each part on another node than the one that
	wrote it. The servers' caches are not emptied, so read more data than they
	hold. For POSIX, *--direct* bypasses the client's page cache.

*--api* hdf5
	Use one dataset of bytes, shaped by *--chunk-size*, *--align-boundary* and
	*--align-threshold*. This needs a build with parallel HDF5.

*--verify*
	Read the data back, and fail if it differs. In a read test, the comparison
	is part of the measured time.

*--gate* _FILE_
	Create this file when ready, and start once someone removes it.

*--trace* _FILE_
	Write rank,bytes,start_s,end_s for every request, in seconds since 1970 on
	rank 0's clock. Clocks are compared before and after the run, to correct
	their offset and drift.

# OUTPUT

*mib_s*, *bytes*, *seconds*
	The measured totals of all processes.

*pattern*
	The pattern as it ran. Its *nodes* is the number of distinct host names.

*complete*, *verified*
	Whether the run finished before the deadline, and whether the data was compared.

*hints*
	The hints that MPI-IO reports, which may differ from those given with *--hint*.

*may_be_cached*
	True if a node read its own data without *--direct*.

*clock_doubt_s*
	With *--trace*, how far the processes' clocks may disagree.

# SEE ALSO

*stripecast*(1)
