stripecastd(8)

# NAME

stripecastd - share the storage targets of a file system among jobs

# SYNOPSIS

*stripecastd* *--state* _DIR_ [*--socket* _PATH_] [*--port* _N_] [_OPTION_...]

# DESCRIPTION

*stripecastd* decides the stripe counts of concurrent jobs on one file system or
pool. *stripecast run* asks it for a _lease_, which records the job's layout and
expected load until the job ends. On an idle system a job gets about the count
that *stripecast advise* recommends, and never more. Under load it gets fewer
targets (OSTs) if that clearly lowers the total slowdown of all jobs.

A job outside the model's range gets a lease like any other. If no gain is
likely, it keeps its layout. If the section names no model, the service goes by
rule.

If the section has *monitor_state*, the service also goes by the load that
*stripecast monitor collect* measures, and avoids targets that are down, full or
slow. Without that, or while monitoring fails, it knows only the jobs that hold
leases.

While a user holds a lease on a directory, their other jobs in that directory get
the same layout, even beyond *max_leases_per_user*.

A lease records the count and the targets that the job's files really get. It
ends when the job does, even by SIGKILL. It expires while the job is suspended.
A running job that has no lease, for that or any other reason, asks again until
it has one.

It runs in the foreground, needs no privileges, and opens only its
configuration, its model, its state directory and the collector's. Its policy is one section of
*stripecast.conf*(5). A systemd unit is installed with it.

# OPTIONS

*--state* _DIR_
	Keep the leases and the audit log here. It must be on a local disk.

*--socket* _PATH_
	Listen on this Unix socket, where the peer's user ID identifies the caller.

*--port* _N_
	Listen on this TCP port, where a MUNGE credential identifies the caller.

*--metrics-port* _N_
	Serve Prometheus metrics, and nothing else, to anyone on this port.

*--bind* _ADDRESS_
	Bind both ports to this address instead of 127.0.0.1. Traffic is not
	encrypted and replies are not signed, so use the cluster's private network.

*--config* _FILE_
	Read this file. The default is *$STRIPECAST_CONF*, or else
	_/etc/stripecast.conf_.

*--filesystem* _NAME_
	Use this section, if the file has several.

*--check*
	Check that the policy and the model load, and exit.

# SIGNALS

SIGHUP reloads the policy and the model between two requests, and reopens the
audit log. If either fails to load, both old ones stay in force, and
*stripecast status* shows why. SIGTERM and SIGINT stop the service.

You can restart the service at any time. Jobs keep running, and every lease
gets a full term again.

# FILES

Both files are in the state directory.

_leases.sqlite_
	The leases. They survive SIGKILL, but a power failure may lose the last few.
	If a lease cannot be stored, the request fails.

_audit.jsonl_
	One JSON line for each start, grant, shadow, refuse, book, correct, release,
	expire, reload and monitoring event. The event book is a lease for a job that
	already runs.
	If the log cannot be written, leases are still granted, no part of the line
	stays, and the status and metrics count the failures.

	Of one user's refusals in a day, the first 64 are logged, and then the 128th,
	the 256th and so on. Each has its number in _refused_today_.

	At 32 MiB the log becomes _audit.1.jsonl_, and three such files are kept. One
	that is found to be larger gets a dated name, and stays. To keep more, move
	the log away and send SIGHUP.

_overflow.jsonl_
	The lines of any user beyond 4 MiB in a day, which is about 6,000 leases, so
	that they cannot push out the records of others. It is rotated in the same
	way, and one older file is kept.

# NOTES

While munged hangs or is down, TCP requests fail, and jobs use the model alone.
Leases do not expire while the service's own munged fails, or because the
service was suspended.

# SEE ALSO

*stripecast*(1), *stripecast.conf*(5), *munge*(7)

_docs/service.md_ describes the HTTP interface.
