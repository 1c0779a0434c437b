/* The commands, and what they share. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "advise/advisors.h"
#include "advise/log_advice.h"
#include "advise/prescription.h"
#include "base/notes.h"
#include "campaign/collection.h"
#include "campaign/space.h"
#include "cli/arguments.h"
#include "diagnose/comparison.h"
#include "fs/apply.h"
#include "lease/client.h"
#include "site/config.h"
#include "study/study.h"

/* What a command works with. main frees it, so a command may return at any point. */
struct job {
    struct arguments arguments;
    struct notes notes;
    struct buffer buffer;
    struct arena arena;
    struct measurements runs, second_runs;
    struct curve_set curves;
    struct model *model;
    struct site_section site;                /* all zero unless stripecast.conf chose the model */
    struct model *site_models[MAX_SECTIONS]; /* for logs, which can touch every file system */
    struct sacct sacct;
    struct side sides[2]; /* a command with one log has it first */
    struct place place;
    struct targets targets;
    struct campaign campaign;
    struct study study;
    struct trace trace;
    struct forecaster *forecaster;
    struct job_set job_set;
    struct collection *collection; /* in the arena */
    bool logs_stages;              /* also where no terminal shows progress */
};

scast_status run_train(struct job *job, scast_error *err);
scast_status run_advise(struct job *job, scast_error *err);
scast_status run_evaluate(struct job *job, scast_error *err);
scast_status run_report(struct job *job, scast_error *err);
scast_status run_summarize(struct job *job, scast_error *err);
scast_status run_describe(struct job *job, scast_error *err);

scast_status run_import(struct job *job, scast_error *err);

scast_status run_inspect(struct job *job, scast_error *err);
scast_status run_advise_log(struct job *job, scast_error *err);
scast_status run_compare(struct job *job, scast_error *err);
scast_status run_audit(struct job *job, scast_error *err);

scast_status run_calibrate(struct job *job, scast_error *err);
scast_status run_replay(struct job *job, scast_error *err);
scast_status run_doctor(struct job *job, scast_error *err);
scast_status run_apply(struct job *job, scast_error *err);
scast_status run_undo(struct job *job, scast_error *err);
scast_status run_without_job(struct job *job, scast_error *err);
scast_status run_status(struct job *job, scast_error *err);
scast_status run_simulate(struct job *job, scast_error *err);

scast_status run_forecast_collect(struct job *job, scast_error *err);
scast_status run_forecast_import(struct job *job, scast_error *err);
scast_status run_forecast_train(struct job *job, scast_error *err);
scast_status run_forecast_evaluate(struct job *job, scast_error *err);
scast_status run_forecast_predict(struct job *job, scast_error *err);
scast_status run_forecast_tune(struct job *job, scast_error *err);

/* catalog.c. It ends with a row that has no name. */
struct catalog_row {
    struct command command;
    scast_status (*run)(struct job *job, scast_error *err);
};

extern const struct catalog_row CATALOG[];

/* live.c: what a campaign borrows. It lives in the job's arena. */
struct campaign_setup {
    double started;
    struct platform platform;
    struct resources resources;
    struct launcher launcher;
    struct curve_set space;
};

scast_status open_live_directory(struct campaign_setup **out, struct job *job, scast_error *err);
scast_status prepare_campaign(struct campaign_setup *p, struct job *job, bool is_placed,
                              scast_error *err);

/* 0 if nothing says. */
size_t nodes_at_hand(const struct arguments *a);

/* ask.c: the one job that the flags describe. */
scast_status question_of_flags(struct question *out, struct job *job, scast_error *err);

/* layouts.c, for a job whose place is open. `log` may be NULL. The second asks no model, and
 * chooses no layout. */
scast_status prescribe_for_place(struct prescription *out, struct job *job, const char *log,
                                 scast_error *err);
scast_status describe_job(struct prescription *out, struct job *job, const char *log,
                          scast_error *err);
scast_status check_measured_here(struct job *job, const struct platform *platform,
                                 scast_error *err);
struct hints hints_in_place(const struct job *job, const struct prescription *wanted);
scast_status make_hints(struct hint_files *out, struct job *job, const struct hints *hints,
                        scast_error *err);
scast_status find_saved_layouts(char folder[PATH_MAX], scast_error *err);

/* run.c. `options` and the job's `words` each end with NULL, and `job` may be NULL. Returns the
 * exit status. */
int run_with_job(struct job *job, const struct command *command, char **options, char **words);

/* status.c. False if nothing names one. */
bool find_service(struct service_address *out, const struct job *job);

/* logs.c. The log is loaded into the job. */
scast_status advise_named_log(struct log_advice *out, struct job *job, const char *path,
                              const struct advisors *advisors, scast_error *err);

scast_status load_node_hints(struct node_hints *out, struct job *job, scast_error *err);

/* replay.c */
struct budget budget_of_flags(const struct arguments *a);

/* inputs.c */
scast_status load_curves(struct job *job, scast_error *err);
scast_status load_model(struct job *job, scast_error *err);

/* The section of stripecast.conf for a directory, if there is one, and how to reach its file
 * system. A site's policy holds whichever model is used. */
scast_status load_site(struct fs_choice *out, struct job *job, const char *directory,
                       scast_error *err);
scast_status load_model_of_site(struct job *job, scast_error *err);

/* The section for the file system that the runs name, or that --filesystem does, if there is one.
 */
scast_status load_site_of_runs(struct job *job, scast_error *err);

/* NULL if it is not set, or empty. */
const char *variable(const char *name);

/* The one model that flags choose, or else all of stripecast.conf. */
scast_status load_advisors(struct advisors *out, struct job *job, bool needs_one, scast_error *err);
scast_status make_log_schema(const struct schema **out, struct job *job, scast_error *err);

/* Adds what the flags say to a question: its features, and what may be chosen. */
scast_status apply_question_flags(struct question *question, struct schema *schema,
                                  const struct arguments *a, scast_error *err);

/* outputs.c. The first refuses an -o that is missing, is an input, or cannot be written. The last
 * frees the page. */
scast_status check_output(const struct arguments *a, const char *what, const char *example,
                          scast_error *err);
scast_status check_writable(const struct arguments *a, const char *path, const char *flag,
                            scast_error *err);
struct phrase list_sources(const struct arguments *a);
scast_status save_buffer(struct buffer *buffer, const char *path, scast_error *err);

/* terminal.c */
void print_note(void *job, enum note_level level, const char *text);
void print_error(const char *text);
void print_progress(void *context, const char *stage, size_t done, size_t total);
void print_logs_read(void *job, size_t logs);           /* SIZE_MAX clears the line */
void print_epoch(void *job, size_t epoch, double loss); /* epoch 0 clears the line */
void print_line(const struct job *job, const char *text);
void print_trial(const struct job *job, const struct campaign *campaign);

scast_status print_buffer(struct buffer *buffer, scast_error *err);
bool terminal_has_unicode(void);

/* signals.c. From now on, signals that would end the program set the flag instead. A minute after
 * one, or after those seconds, it exits whatever it waits for. */
const volatile sig_atomic_t *catch_signals(void);
void give_up_after(double seconds);

#endif
