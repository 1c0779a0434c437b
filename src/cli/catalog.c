/* Every command, with its help. */
#include "cli/commands.h"

const struct catalog_row CATALOG[] = {
    {{DOCTOR, "doctor", "DIR [OPTION...]",
      "Try every operation on a file system, and say what works",
      "It works in a folder of its own in DIR, which it removes. Run it first, and attach its "
      "output to a bug report.",
      "  stripecast doctor /scratch/me\n"
      "  stripecast doctor /scratch/me --nodes 2 --launcher srun --format json\n"},
     run_doctor},
    {{CALIBRATE, "calibrate", "DIR --budget TIME [-o OUT.csv] [OPTION...]",
      "Measure a file system within a budget",
      "It runs stripecast-probe in a folder of its own in DIR, chooses each run by what the others "
      "showed, and leaves a table to train on. After a kill, the same command resumes.",
      "  stripecast calibrate /scratch/me --budget 4h --dry-run\n"
      "  stripecast calibrate /scratch/me --budget 4h -o runs.csv\n"
      "  stripecast calibrate /scratch/me --check -m site.model\n"
      "  stripecast calibrate --replay runs.csv --max-runs 100 -o drawn.csv\n"},
     run_calibrate},
    {{TRAIN, "train", "FILE... -o MODEL [OPTION...]", "Learn a model from benchmark runs",
      "A table has one row a run, with a count (ost_number, stripe_count or io_nodes), a result "
      "(bandwidth or runtime), and any of nodes, procs, filestrategy, spatiality, reqsize, "
      "totaldata, operation, api, collective and stripe_size. IOR output and folders of it serve "
      "too. It ends with the model's score on patterns that were held out.",
      "  stripecast train runs.csv -o site.model\n"
      "  stripecast train a.csv b.csv --column bandwidth=speed:GB/s -o site.model\n"
      "  stripecast train runs.csv --algorithm rf --tolerance 0.05 -o forest.model\n"},
     run_train},
    {{ADVISE, "advise", "-m MODEL [LOG] [OPTION...]", "Tell a job how many storage targets to use",
      "That is the fewest whose bandwidth is within the tolerance of the peak. The job is a "
      "Darshan log, or is described by flags; a feature that is left out is averaged over. It "
      "changes nothing on the file system.",
      "  stripecast advise -m site.model job.darshan --nodes 16\n"
      "  stripecast advise -m site.model --nodes 4 --procs 8 --reqsize 1M --current 1 \\\n"
      "      --filestrategy shared-file --spatiality strided --totaldata 32M\n"
      "  stripecast advise -m site.model --patterns jobs.csv --counts 1,2,4 --format csv\n"},
     run_advise},
    {{APPLY, "apply", "DIR [LOG] [-m MODEL] [OPTION...]",
      "Set a directory's layout to what is advised",
      "The job is a Darshan log, or is described by flags. The former layout is saved first, for "
      "undo. Files that exist keep theirs.",
      "  stripecast apply out/ job.darshan -m site.model --nodes 16 --dry-run\n"
      "  stripecast apply out/ -m site.model --nodes 4 --procs 8 --reqsize 1M \\\n"
      "      --filestrategy shared-file --spatiality strided --totaldata 32M\n"
      "  stripecast apply out/ --count 4\n"},
     run_apply},
    {{UNDO, "undo", "DIR [OPTION...]", "Bring back the layout that the last apply replaced",
      "It refuses if someone has changed the layout since.",
      "  stripecast undo out/ --dry-run\n"
      "  stripecast undo out/\n"},
     run_undo},
    {{RUN, "run", "--dir DIR [--like LOG] [OPTION...] -- COMMAND...",
      "Set the layout and the hints, and run a job",
      "It asks the service, or else the model, and ends as the job does. Whatever fails, the job "
      "starts, and a line says what was set. The layout stays, and undo takes it back.",
      "  stripecast run --dir out/ --like last.darshan -- srun ./app\n"
      "  stripecast run --dir out/ --filestrategy shared-file --spatiality strided \\\n"
      "      --reqsize 1M --totaldata 64G -- srun ./app\n"},
     run_without_job},
    {{STATUS, "status", "[OPTION...]", "Show the service's leases and targets",
      "You see your own leases; root and the service's user see all.",
      "  stripecast status\n"
      "  stripecast status --service /run/stripecast/socket --format json\n"},
     run_status},
    {{INSPECT, "inspect", "LOG [OPTION...]", "Show a job's access patterns, from its Darshan log",
      "Files that behave alike form a group, with its features, layout and speed. Most logs do not "
      "show the nodes; give them with --nodes, --ppn or --sacct.",
      "  stripecast inspect job.darshan\n"
      "  stripecast inspect job.darshan --ppn 64 --format json\n"},
     run_inspect},
    {{COMPARE, "compare", "BEFORE AFTER [OPTION...]",
      "Tell from two logs whether a change of layout helped",
      "The change counts only if it is larger than the noise between runs. That comes from "
      "--noise, from folders of repeated runs, or from the model; else 25% is assumed.",
      "  stripecast compare before.darshan after.darshan -m site.model\n"
      "  stripecast compare logs-before/ logs-after/\n"},
     run_compare},
    {{AUDIT, "audit", "DIR... [-m MODEL] [OPTION...]",
      "Rank a site's applications by what better layouts would bring",
      "It reads every Darshan log below the folders, and skips and names the bad ones. Without a "
      "model it ranks by time in I/O.",
      "  stripecast audit /logs/2026 -m site.model --ppn 64\n"
      "  stripecast audit /logs/2026 -m site.model --ppn 64 -o audit.html\n"
      "  stripecast audit /logs -m site.model --shard 3/16 --format json >shard-3.json\n"
      "  stripecast audit --merge shard-*.json --anonymize --format csv\n"},
     run_audit},
    {{EVALUATE, "evaluate", "FILE... [OPTION...]",
      "Score models on patterns that they have not seen",
      "Beside them stand each fixed count, the published rules of thumb, the site's default, and "
      "an oracle that knows the measurements. The parts of --study are scorecard; best-counts, "
      "correlations, variability, pca, scenarios, features and importance (together: paper); and "
      "protocols, noise, learning, extrapolation, coverage and defaults.",
      "  stripecast evaluate runs.csv --current 4\n"
      "  stripecast evaluate runs.csv --protocol paper --study paper\n"
      "  stripecast evaluate runs.csv --study defaults\n"
      "  stripecast evaluate runs.csv --test applications.csv\n"
      "  stripecast evaluate runs.csv --algorithm curve,rf --repeats 10 --format json\n"},
     run_evaluate},
    {{REPORT, "report", "FILE... -o PAGE.html [OPTION...]",
      "Write a page that shows whether a model is worth trusting",
      "It has the verdict, the scorecard, the default to set, and the whole study as charts. The "
      "page is one file that loads nothing, so it can be mailed.",
      "  stripecast report runs.csv -o site.html --current 4\n"
      "  stripecast report runs.csv -o site.html --current 4M=1,64M=4,16\n"},
     run_report},
    {{SIMULATE, "simulate", "FILE... [OPTION...]", "Compare ways to share the targets among jobs",
      "Applications are drawn from the measured patterns, and compute and do I/O in turn. An "
      "allocator that learns sees only predictions for them.",
      "  stripecast simulate runs.csv --apps 20 --targets 20 --load 0.4\n"
      "  stripecast simulate runs.csv --placement greedy -o sharing.html\n"},
     run_simulate},
    {{SUMMARIZE, "summarize", "FILE... [OPTION...]",
      "Show the measured curves and their best counts",
      "Use it to check that a table is read as you meant it.",
      "  stripecast summarize runs.csv\n"
      "  stripecast summarize runs.csv --tolerance 0.2 --format csv\n"},
     run_summarize},
    {{IMPORT, "import", "IOR_OUTPUT... [OPTION...]", "Turn IOR's output into a table of runs",
      "It takes text, JSON and CSV of IOR 2.8 and later, also inside job output or cut short, and "
      "folders of them. A row is one repetition. train and evaluate take the same files directly.",
      "  stripecast import slurm-*.out --format csv >runs.csv\n"
      "  stripecast import results/ --path-pattern 'stripes-{ost_number}/*' --format csv\n"},
     run_import},
    {{DESCRIBE, "describe", "[MODEL] [OPTION...]",
      "Show where a model came from and how good it is", "It also proves that the file is whole.",
      "  stripecast describe site.model\n"},
     run_describe},
    {{FORECAST_COLLECT, "forecast collect", "DIR --budget TIME [-o FOLDER] [OPTION...]",
      "Run jobs side by side, and trace every request",
      "Each experiment starts several probes one after another, with random settings, in a folder "
      "of its own in DIR. After a kill, the same command resumes.",
      "  stripecast forecast collect /scratch/me --budget 8h --dry-run\n"
      "  stripecast forecast collect /scratch/me --budget 8h --space mine.space -o traces\n"},
     run_forecast_collect},
    {{FORECAST_IMPORT, "forecast import", "LOG... [-o FOLDER] [OPTION...]",
      "Make traces of Darshan logs with DXT",
      "It takes folders of logs too. Jobs that overlapped form an experiment. What a log does not "
      "show comes from --settings, a table with a column 'job' and any of those of jobs.csv.",
      "  stripecast forecast import /logs/2026/3 --dir /scratch -o traces\n"
      "  stripecast forecast import *.darshan --settings hints.csv --set stripe_count=4\n"},
     run_forecast_import},
    {{FORECAST_TRAIN, "forecast train", "FOLDER --step SECONDS -o MODEL [OPTION...]",
      "Learn each job's bandwidth beside the others",
      "The folder has jobs.csv and transfers.csv; or name them with --jobs and --transfers. "
      "Training stops when held-out experiments stop improving. After a kill, the same command "
      "resumes.",
      "  stripecast forecast train traces --step 0.5 -o forecast.model\n"
      "  stripecast forecast train --jobs jobs.csv --transfers transfers.csv --step 1 \\\n"
      "      --algorithm lstm --sampling paper -o paper.model\n"},
     run_forecast_train},
    {{FORECAST_EVALUATE, "forecast evaluate", "FOLDER --step SECONDS [-o PAGE.html] [OPTION...]",
      "Score forecasts on experiments that they have not seen",
      "Beside the models stand a constant, fair share, and the same as the last step.",
      "  stripecast forecast evaluate traces --step 0.5 --algorithm shared\n"
      "  stripecast forecast evaluate traces --step 0.5 --protocol both -o forecast.html\n"},
     run_forecast_evaluate},
    {{FORECAST_PREDICT, "forecast predict", "-m MODEL --jobs FILE [--transfers FILE] [OPTION...]",
      "Forecast each job's bandwidth, step by step",
      "Without --transfers it goes by the settings alone. A step uses nothing later than itself. A "
      "job that still runs has an empty end_s. With --stream it reads events as lines of JSON.",
      "  stripecast forecast predict -m forecast.model --jobs jobs.csv --format csv\n"
      "  stripecast forecast predict -m forecast.model --stream <events.jsonl\n"},
     run_forecast_predict},
    {{FORECAST_TUNE, "forecast tune", "-m MODEL [--jobs FILE] [OPTION...]",
      "Choose settings for a new job beside the running ones",
      "It ranks settings, shows what each costs the others, and gives the layout command, the "
      "hints and the HDF5 values. What is not said of the new job is as in training. It changes "
      "nothing.",
      "  stripecast forecast tune -m forecast.model --jobs running.csv --dir out/\n"
      "  stripecast forecast tune -m forecast.model --procs 64 --set chunk_size=8M -o hints\n"},
     run_forecast_tune},
    {{0}},
};
