stripecast.conf(5)

# NAME

stripecast.conf - models and striping policy of a site's file systems

# DESCRIPTION

*stripecast*(1) reads the file given by *--config*, or else by
*$STRIPECAST_CONF*. Otherwise it reads the first _stripecast.conf_ that it finds
in the working directory, _~/.config/stripecast_ (or
_$XDG_CONFIG_HOME/stripecast_) and _/etc_. A file found by this search may set
*command* or *service* only if it belongs to you or to root.

The file is always UTF-8. It has a section, headed [_NAME_], for each file
system or pool, with lines of the form _key_ = _value_. Comments start with a
semicolon or a hash sign. An unknown key is an error, and so are a section that
is given twice and a second value for a key that may not be repeated. While the
file has an error, *run* starts its job and sets nothing.

A path may begin with ~/ for the home directory of whoever reads the file.
Variables are not expanded, and only *exclude* takes lists and wildcards.

*--filesystem* selects a section by name, and a directory selects the innermost
section whose *path* contains it. With a Darshan log, each group of files selects
its own section. If there is only one section, you need not select it. A directory
outside every *path* goes by rule, and has no limits but *exclude*.

*apply*, *run* and *calibrate* always follow the directory's section. *advise*
and *audit* do too, but with *-m* they read this file only if *--dir*,
*--filesystem* or *--config* is given.

# FILE SYSTEM

*path* = _DIRECTORY_
	The absolute path of the mount point, or of the tree that this section covers.

*type* = lustre|beegfs|beegfs7|beegfs8|cephfs|orangefs
	The type of file system. By default it is taken from the mount.

*command* = _COMMAND_
	The site's own program for reading and setting layouts, used instead of a
	*type*. _docs/filesystems.md_ describes its interface.

*model* = _FILE_
	The model that *stripecast train* wrote. A relative path starts at the
	directory of this file. Without this key, advice goes by rule.

*target_count* = _N_
	The number of targets, up to which advice may go. Without it, and for a
	directory in a pool other than *pool*, the file system is asked. The service
	counts its own *targets* instead.

*filesystem* = _NAME_, *pool* = _NAME_, *mechanism* = _NAME_
	The file system, the pool and the way of setting layouts that the model must
	have been measured with. Any other model is refused. *filesystem* defaults
	to the section's name, unless the model records none.
	The service refuses directories outside *pool*.

*default_layout* = _LAYOUT_
	The site's current default layout, which is used when *--current* is not
	given. It does not change the file system. Write a stripe count (4), a
	count and stripe size (4:1M), or a progressive file layout (PFL), such as
	1M=mdt,1G=1@flash,8:4M@disk. "Writing a layout" in _docs/apply.md_ has the
	syntax.

*default_count* = _N_, *default_stripe_size* = _SIZE_
	Another way to write a plain *default_layout*.

*romio_hints* = _FILE_
	The site's ROMIO hints, which *apply* and *run* merge with their own.

# POLICY

These keys also bind a job that cannot reach the service.

*max_count* = _N_
	The largest stripe count to advise, set or measure.

*max_bytes_per_target* = _SIZE_
	The most data that one file may put on one target (OST). The stripe count is
	raised to keep within it. If *--counts* leaves no count that both limits
	allow, the command refuses and says so.

*mode* = on|shadow|off
	The default is on. In shadow mode the service decides, records leases and
	logs, but *run* sets no layout. With off, *run* and the service set nothing,
	and *apply* refuses unless forced.

*exclude* = _DIRECTORY_[, _DIRECTORY_...]
	Absolute paths at and below which no layout is set, as if *mode* were off,
	whichever section applies. The key may be repeated. The shell's wildcards
	\*, ? and [...] match within one name, as in /scratch/\*/db. A backslash makes
	the next character plain, such as a comma.

	Symbolic links in a path are followed up to its first wildcard. The service
	does so when it starts or reloads.

# SERVICE

Jobs read *service* and *munge_socket* to reach *stripecastd*(8). Only the
service reads the other keys, so test them with *stripecastd --check*.

*service* = _SOCKET_|_HOST_:_PORT_
	The address at which jobs reach the service.

*munge_socket* = _PATH_
	The socket of munged, if it is not the default one.

*targets* = _LIST_ [on _SERVER_]
	The decimal indexes of the OSTs to share, such as 0-3, 8. The service requires this
	key unless the section has *monitor_state*. Repeat it for each server
	(OSS), so that jobs are spread over the servers.
	*stripecast doctor* _DIR_ *--format json* lists the targets.

*down* = _LIST_, *full* = _LIST_
	Targets that get no new leases. Both may be repeated.

*max_leases_per_user* = _N_
	The most leases that one user may hold. The default is 1000.

*lease_time* = _TIME_
	How long a lease lasts unless it is renewed, from 1s to 24h. The default is 2min.

*io_share* = _SHARE_
	The share of its time that a job is assumed to spend in I/O when neither its
	log nor *--io-share* says. The default is 0.1.

# MONITORING

*stripecast monitor collect* reads these keys, and _docs/monitor.md_ explains them. It
takes them from a file found by the search only if that belongs to you or to
root. Relative paths start at the directory of this file. The first five keys
after *monitor_state* name sources, and may be repeated up to 32 times in all.

*monitor_state* = _DIRECTORY_
	The collector's private folder, on a local disk. Each section needs its own.
	The service, *monitor top*, *run* and *advise* read it too.

*monitor_file* = _FILE_
	A dump of counters that something else rewrites, or a folder of them.

*monitor_command* = _COMMAND_
	A command that prints such a dump. It runs without a shell.

*monitor_prometheus* = _URL_
	A Prometheus server that scrapes a Lustre or Ceph exporter.

*monitor_ldms* = _FILE_
	A growing file of LDMS's Darshan connector, or the folder of such files.

*monitor_logs* = _DIRECTORY_
	A tree of Darshan logs.

*monitor_sacct* = _FILE_, *monitor_sacct_command* = _COMMAND_
	The output of *sacct*, which tells the nodes of the jobs in those logs.

*monitor_interval* = _TIME_
	The time between polls. The default is 30s.

*monitor_timeout* = _TIME_
	The longest that a command or a query may take. The default is 20s.

*keep_jobs* = _TIME_, *keep_load* = _TIME_
	How long finished jobs and past load are kept. The defaults are 400d and 7d.

*lustre_name* = _NAME_
	The part before -OST in the names of this file system's targets, where the
	sources report several file systems.

*jobid_name* = _TEMPLATE_
	Lustre's setting of that name, such as %j:%u:%H. It tells which part of a job
	id is the job, and which the user.

*prometheus_ca* = _FILE_
	The certificates to trust, instead of the system's.

*prometheus_token* = _FILE_, *prometheus_login* = _FILE_
	A file with a bearer token, or with _USER_:_PASSWORD_. It is read at each poll,
	and refused if every user can open it. Use https, or it travels in the clear.

*prometheus_labels* = _MATCHERS_
	Labels that every series must have, such as cluster="a".

# EXAMPLE

```
[scratch]
path = /lustre/scratch
model = /opt/site/scratch.model
target_count = 32
default_layout = 4M=1,64M=4,16
max_count = 32
max_bytes_per_target = 500G
exclude = /lustre/scratch/db
service = admin1:7433
targets = 0-15 on oss1
targets = 16-31 on oss2
```

# SEE ALSO

*stripecast*(1), *stripecastd*(8)
