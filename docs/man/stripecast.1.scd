stripecast(1)

# NAME

stripecast - choose and set stripe counts on a parallel file system

# SYNOPSIS

*stripecast* _COMMAND_ [_OPTION_...] [_ARGUMENT_...]

# DESCRIPTION

*stripecast* measures a Lustre, BeeGFS, CephFS or OrangeFS file system and
trains a model on the results. It then advises for each job the smallest stripe
count that gives nearly the peak bandwidth, and can set that layout on the job's
directory.

A _target_ is a unit of storage that holds stripes, such as a Lustre OST or a
BeeGFS storage target. A _count_ is a stripe count: the number of targets over
which a file is spread.

# COMMANDS

*stripecast* _COMMAND_ *--help* lists all options of a command.

## Measuring and training

*doctor*
	Check that layouts can be read and set, and that the benchmark starts.

*calibrate*
	Benchmark a file system within a budget.

*import*
	Convert the results of IOR, IOPS, JUBE, elbencho, fio or h5bench to a table of runs.

*summarize*
	Show the measured bandwidths and best counts in a table.

*train*
	Train a model on benchmark runs. Like every command that reads runs, it leaves
	out copied, mistyped, cached and outdated ones, unless *--keep* names the flaw.
	If the runs name no file system, give it with *--dir* or *--filesystem*.

*describe*
	Show what a model covers, and its score.

*evaluate*
	Score models against rules of thumb, also on jobs larger than those that they
	were trained on.

*report*
	Write those scores and a proposed default layout as an HTML page.

## Advising jobs

*advise*
	Rank the causes of slow I/O in a Darshan log, each with a remedy, and
	recommend a stripe count, without changing anything. For a log,
	*--format markdown* gives a reply to the job's owner, and *-o* _PAGE.html_
	also writes a page with the time by cause and the heat map.

*inspect*
	Show the access patterns in a Darshan log, in the folder of a job with a log
	for each process, or in the text of *darshan-parser*.

*compare*
	Tell from Darshan logs what changed, which causes went away, and whether
	the I/O became faster.

*audit*
	Rank a site's applications by the time that their slow I/O costs, name
	the targets that several jobs found slow, and draft replies to the users.

## Setting layouts and sharing targets

*apply*
	Set a directory's layout, and save the former one. By rule, or outside the
	measured range, it and *run* keep the present layout unless a change is
	likely to pay or *--force* is given.

*undo*
	Restore the layout from before an *apply*, or from before a job that was
	killed. Each *run* counts as a step; *--apply* goes straight to the last *apply*.

*run*
	Set the layout and MPI-IO hints, then start a job. The layout is taken back
	when the last job in the directory ends, unless *--keep* is given.

*simulate*
	Compare ways of sharing the targets among jobs.

*status*
	Show the leases and targets of *stripecastd*(8).

## Learning from production

*monitor top*
	Show who is loading which target, and who is in a job's way.

*monitor collect*
	Poll a site's counters and read its new Darshan logs, until it is stopped or
	with *--once*. *stripecast.conf*(5) names the sources. This and the other
	commands that use its store run as *stripecast-monitor*, beside *stripecast*.

*monitor read*
	Show the bytes of each job and target in a dump of a site's monitoring.

*monitor replay*
	Predict each of a table's finished runs from the earlier ones, score that,
	and find lasting changes.

*monitor report*
	Draw the load, the changes, the score and the time saved as an HTML page.

*monitor export*
	Print the finished runs as a table, for *monitor replay* and *train*; or with
	*--load*, the bytes of each job and target; or with *--database*, the tables of
	IOPS or JUBE.

*monitor retrain*
	Replace the model if finished jobs give a better one, and keep a copy of the
	old one.

## Forecasting concurrent jobs

*forecast collect*
	Run benchmark jobs side by side, and trace their requests.

*forecast import*
	Convert Darshan logs, monitoring data or the monitor's store to traces.

*forecast train*
	Train a forecaster on traces.

*forecast evaluate*
	Score forecasters on held-out experiments.

*forecast predict*
	Forecast each job's bandwidth over time.

*forecast tune*
	Choose settings for a new job beside the running ones.

*forecast when*
	Tell the best time to start a write.

# OPTIONS

Several commands share these options. A later value of an option overrules an
earlier one, and lists add up. An option that names data to read, such as
*--like* or *--sacct*, refuses a second file.

*-o*, *--output* _FILE_
	Write this file. It replaces only an empty file or one of its own kind, and
	never an input.

*-m*, *--model* _FILE_
	Use this model. The default is *$STRIPECAST_MODEL*, or else the one that
	*stripecast.conf*(5) names. If none is named, *advise*, *apply*, *run* and
	*audit* go by rule, and predict no bandwidth.

*--targets* _N_
	For those four commands, the number of targets of the file system or pool.
	The rule needs it, and a model may then advise more than the measured counts.
	The default is from *stripecast.conf*(5), the directory or the Darshan log.

*--config* _FILE_, *--filesystem* _NAME_
	Use this configuration file, and this section of it.

*--format* text|json|csv
	Choose the format of the result (*run* prints none). In JSON and CSV, sizes are in bytes,
	bandwidths are in MiB/s, and shares run from 0 to 1. CSV text that a
	spreadsheet would take for a formula starts with an added apostrophe.

*--current* _LAYOUT_
	Compare with this layout: a stripe count (4), a count and stripe size (4:1M),
	or a progressive file layout (PFL) such as 4M=1,64M=4,16. See "Writing a
	layout" in _docs/apply.md_.

*-n*, *--dry-run*
	Show what would be done, without changing a layout or starting a job.

*--encoding* _NAME_
	Read tables, IOR output, sacct output and traces in this encoding instead of
	UTF-8. Any name that *iconv*(1) knows works, such as windows-1252 or utf-16.
	The encoding is never detected. A leading byte order mark is ignored. Bytes
	that do not decode, as in a compressed or binary file, are refused with
	their line number.

*--seed* _N_, *--threads* _N_
	Set the random seed (default 1) and the number of threads (default up to 4).
	The same input and seed give the same result with any number of threads and
	any order of rows.

*-q*, *--quiet*
	Results go to standard output, and notes, progress and warnings go to
	standard error. This option suppresses the notes and the progress.

In sizes, K, M, G and KiB, MiB, GiB are binary, while kB, KB, MB, GB are decimal.
A size that was rounded, such as 3.36E+07, is the round size that it stands for.

A _TIME_ is a number of seconds, or is written as 40m, 1.5h, 1h30m, "2 hours",
1d, 2w, 01:30:00, or 1-12:00:00 as in Slurm. 1:30 is a minute and a half.

# ENVIRONMENT

*STRIPECAST_MODEL*, *STRIPECAST_CONF*, *STRIPECAST_SERVICE*
	The defaults for *--model*, *--config* and *--service*.

*STRIPECAST_MONITOR_STATE*
	The monitor's folder, instead of *monitor_state* in *stripecast.conf*(5).

*STRIPECAST_STATE*, *XDG_STATE_HOME*, *XDG_CONFIG_HOME*
	See FILES.

*STRIPECAST_KERNELS*
	Forces the forecaster's vector instructions: plain, avx2, avx512 or neon.

*SLURM_JOB_ID*, *SLURM_JOB_NUM_NODES*, *SLURM_NTASKS*, *SLURM_CPUS_ON_NODE*
	Inside a Slurm job, these supply the job's size and select *srun* as the
	launcher.

*ROMIO_HINTS*, *MPICH_MPIIO_HINTS*
	Existing MPI-IO hints, to which *apply* and *run* add their own.

*SLURM_EXPORT_ENV*, *SRUN_EXPORT_ENV*
	What *srun* passes on. The names of the hints' variables are added.

# FILES

_stripecast.conf_
	The site's models and policy. See *stripecast.conf*(5).

_~/.local/state/stripecast/_
	The layouts saved for *undo*, and the targets last counted.
	*$STRIPECAST_STATE*, or else
	_$XDG_STATE_HOME/stripecast_, replaces this directory.

_DIR/.stripecast-jobs/_
	The running jobs that use a directory, and their hints. The last one removes it.

# EXIT STATUS

The status is 0 on success, 1 for bad input or a failure, and 2 for wrong usage.
An *apply* that keeps the layout succeeds. *run* exits as its job does. *calibrate --check* exits with 0 only if it finds
that the model still fits.

# EXAMPLES

Measure a file system, train a model, and use it for a job:

```
stripecast calibrate /scratch/me --budget 4h -o runs.csv
stripecast train runs.csv -o site.model
stripecast advise -m site.model job.darshan --nodes 16
stripecast run -m site.model --dir out --like job.darshan -- srun ./app
```

# SEE ALSO

*stripecast.conf*(5), *stripecastd*(8), *stripecast-probe*(1),
*libstripecast*(3), *lfs-setstripe*(1)

The full manual starts at _share/doc/stripecast/README.md_ below the
installation prefix.
