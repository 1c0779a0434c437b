"""Every speed figure of docs/figures.md, as Markdown. `make bench` runs it."""

import argparse

import campaigns
import commands
import forecast
import inspect_log
import learners
import limits
import logs
import many_patterns
import polls
import replay
import sharing
import store
import study

PARTS = (
    learners,
    commands,
    many_patterns,
    inspect_log,
    logs,
    campaigns,
    study,
    forecast,
    sharing,
    polls,
    store,
    replay,
    limits,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--only", choices=[part.__name__ for part in PARTS])
    arguments = parser.parse_args()

    print("Times are measured on this machine. The tables are simulated.\n")
    for part in PARTS:
        if arguments.only in (None, part.__name__):
            part.report(arguments.threads)
            print()


if __name__ == "__main__":  # the workers of a pool import this file too
    main()
