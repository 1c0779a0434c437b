#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <stripecast/stripecast.h>

#include "cli/commands.h"

enum { EXIT_USAGE = 2 };

static const struct entry {
    struct command command;
    scast_status (*run)(struct job *job, scast_error *err);
} COMMANDS[] = {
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
      "an "
      "oracle that knows the measurements. The parts of --study are scorecard; best-counts, "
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
};

static void write_overview(struct page *page)
{
    page_add(page, "Usage: stripecast COMMAND [OPTION...]\n\n");
    page_paragraph(
        page, 0,
        "Learns how a parallel file system behaves, and tells each job the fewest storage "
        "targets (or I/O nodes) that give near-peak bandwidth.");
    page_add(page, "\nCommands:\n");
    size_t start = page->size;
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        page_add(page, "  %s\t%s\n", COMMANDS[i].command.name, COMMANDS[i].command.summary);
    page_align(page, start, "l");
    page_add(page,
             "\nExamples:\n"
             "  stripecast calibrate /scratch/me --budget 4h -o runs.csv\n"
             "  stripecast report runs.csv -o site.html\n"
             "  stripecast train runs.csv -o site.model\n"
             "  stripecast advise -m site.model --nodes 4 --procs 8 --filestrategy shared-file\n"
             "  stripecast advise -m site.model job.darshan\n"
             "  stripecast audit /logs -m site.model\n\n"
             "'stripecast COMMAND --help' lists a command's options, and 'stripecast --version'\n"
             "shows the release. Exit status: 0 done, 1 bad input or failure, 2 wrong usage.\n");
}

static const struct entry *find_command(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(COMMANDS); i++)
        if (strcmp(COMMANDS[i].command.name, name) == 0)
            return &COMMANDS[i];
    return NULL;
}

static scast_status dispatch(struct job *job, char **words, scast_error *err)
{
    if (!words[0])
        return FAIL(err, SCAST_EINVAL, "name a command, such as train or advise");
    if (word_in(words[0], "--version -V version")) {
        page_add(&job->page, "stripecast %s\n", scast_version());
        return SCAST_OK;
    }
    bool help = word_in(words[0], "--help -h help");
    const struct entry *entry = find_command(words[help]);
    if (!entry && !help)
        return FAIL(err, SCAST_EINVAL, "'%s' is no command", shown(words[0]).text);
    if (!help)
        TRY(arguments_parse(&job->arguments, &entry->command, words + 1, err));
    if (!help && !job->arguments.help)
        return entry->run(job, err);
    if (entry)
        write_command_help(&job->page, &entry->command);
    else
        write_overview(&job->page);
    return SCAST_OK;
}

static void job_free(struct job *job)
{
    campaign_free(&job->campaign);
    study_free(&job->study);
    measurements_free(&job->second_runs);
    place_close(&job->place);
    free(job->targets.list);
    model_free(job->model);
    for (size_t i = 0; i < MAX_SECTIONS; i++)
        model_free(job->site_models[i]);
    for (size_t when = 0; when < COUNT_OF(job->sides); when++)
        for (size_t i = 0; i < job->sides[when].count; i++)
            profile_free(&job->sides[when].runs[i]);
    free(job->sacct.rows);
    measurements_free(&job->runs);
    arena_free(&job->arena);
    page_free(&job->page);
    free(job);
}

int main(int argc, char **argv)
{
    /* A limit on file size then fails the write, which is reported, instead of killing us. */
    (void)signal(SIGXFSZ, SIG_IGN);
    struct job *job = argc > 0 ? calloc(1, sizeof *job) : NULL;
    if (!job) {
        print_error("out of memory");
        return EXIT_FAILURE;
    }
    job->notes = (struct notes){print_note, job};
    const struct entry *entry = find_command(argv[1]);
    scast_error error;
    scast_status status = dispatch(job, argv + 1, &error);
    if (status == SCAST_OK)
        status = print_page(&job->page, &error);
    if (status == SCAST_EINVAL)
        text_append(error.text, sizeof error.text, "\nSee 'stripecast %s%s--help'.",
                    entry ? entry->command.name : "", entry ? " " : "");
    if (status != SCAST_OK)
        print_error(error.text);

    job_free(job);
    return status == SCAST_OK ? EXIT_SUCCESS : status == SCAST_EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
