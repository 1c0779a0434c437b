/* Asks for the remedy of every cause, for many kinds of made-up job. */
#include <string.h>

#include "advise/remedy_steps.h"
#include "base/units.h"
#include "support/support.h"

enum {
    READ = 1 << 0,
    SHARED = 1 << 1,
    MPIIO = 1 << 2,
    COLLECTIVE = 1 << 3,
    AGGREGATED = 1 << 4,
    PYTHON = 1 << 5,
    LUSTRE = 1 << 6,
    STALLED = 1 << 7,
    WHOLE_JOB = 1 << 8,
    KINDS = 1 << 9
};

#define DIRECTORY "/scratch/a b'$(x)"

struct job {
    char name[64];
    struct log_stripe stripe;
    struct log_file file;
    struct file_use use;
    const struct file_use *uses[1];
    struct file_group group;
    struct mount mount;
    struct darshan_log log;
    struct job_profile profile;
    struct log_advice advice;
    struct cause cause;
};

static struct job job;

static void make_job(enum log_api api, const char *suffix, unsigned kind)
{
    memset(&job, 0, sizeof job);
    text_append(job.name, sizeof job.name, DIRECTORY "/f%s", suffix);
    job.stripe.target = 3;
    job.file = (struct log_file){.name = 1, .stripe_count = 1};
    job.use =
        (struct file_use){.file = &job.file, .level = kind & MPIIO ? MODULE_MPIIO : MODULE_POSIX};
    job.uses[0] = &job.use;
    job.mount = (struct mount){kind & LUSTRE ? "lustre" : "gpfs", "/scratch"};
    job.group = (struct file_group){
        .pattern = pattern_unknown(),
        .api = api,
        .files = 1,
        .ranks_per_file = kind & SHARED ? 256 : 1,
        .name = job.name,
        .directory = DIRECTORY,
        .has_exact_paths = true,
        .mount = &job.mount,
        .fs_type = job.mount.type,
        .largest = &job.file,
        .is_input = kind & READ,
        .layout = plain_layout((struct striping){8, 4 << 20}),
        .seconds = 100,
        .is_aggregated = kind & AGGREGATED,
        .received_ranks = 1,
        .uses = job.uses,
        .issued = {.calls = 1024, .bytes = 8192 * MIB, .longest_call = kind & STALLED ? 90 : 1}};
    double *value = job.group.pattern.value;
    value[FEATURE_PROCS] = 256;
    value[FEATURE_OPERATION] = kind & READ ? OPERATION_READ : OPERATION_WRITE;
    value[FEATURE_COLLECTIVE] = kind & COLLECTIVE ? 1 : 0;
    job.log.names = job.name;
    job.log.files = &job.file;
    job.log.file_count = 1;
    job.log.stripes = &job.stripe;
    job.profile = (struct job_profile){.log = &job.log,
                                       .program = phrase_of(kind & PYTHON ? "python3 a.py" : "app"),
                                       .group_count = 1,
                                       .groups = &job.group};
    job.cause =
        (struct cause){.symptom = {.example = &job.file, .target_count = 2, .targets = {14, 9}},
                       .group_count = kind & WHOLE_JOB ? 0 : 1,
                       .groups = {&job.group}};
}

static struct remedy remedy_for(struct arena *arena, enum finding code)
{
    job.cause.code = code;
    struct remedy remedy = cause_remedy(arena, &job.cause, &job.profile, &job.advice);
    REQUIRE(!arena->failed);
    return remedy;
}

/* What a sweep has come across. */
struct seen {
    struct arena arena;
    size_t count;
    struct remedy_step steps[1024];
};

static void remember(struct seen *seen, const struct remedy_step *step)
{
    const char *snippet = step->snippet ? step->snippet : "";
    for (size_t i = 0; i < seen->count; i++)
        if (strcmp(seen->steps[i].text, step->text) == 0 &&
            strcmp(seen->steps[i].snippet, snippet) == 0)
            return;
    REQUIRE(seen->count < COUNT_OF(seen->steps));
    seen->steps[seen->count++] = (struct remedy_step){
        arena_text(&seen->arena, step->text), arena_text(&seen->arena, snippet), step->kind, false};
}

static void check_remedy(struct seen *seen, enum finding code, unsigned kind)
{
    struct arena arena = {0};
    struct remedy remedy = remedy_for(&arena, code);
    assert_in_range(remedy.count, 1, 4);
    for (const struct remedy_step *step = remedy.steps; step < remedy.steps + remedy.count;
         step++) {
        assert_true(step == remedy.steps || step->changes_code >= step[-1].changes_code);
        assert_null(strstr(step->text, "/scratch"));
        assert_int_equal(step->snippet != NULL, step->kind != SNIPPET_NONE);
        assert_int_not_equal(step->kind, kind & PYTHON ? SNIPPET_C : SNIPPET_PYTHON);
        /* This hint does nothing for independent calls. */
        assert_true((kind & COLLECTIVE) || !step->snippet || !strstr(step->snippet, "romio_cb_"));
        remember(seen, step);
    }
    arena_free(&arena);
}

static bool was_given(const struct seen *seen, const struct step_row *row, enum snippet_kind kind)
{
    struct phrase start = phrase_of("%.*s", (int)strcspn(row->text, "@"), row->text);
    for (size_t i = 0; i < seen->count; i++)
        if (strstr(seen->steps[i].text, start.text) && (!kind || seen->steps[i].kind == kind))
            return true;
    return false;
}

static void check_syntax(struct arena *arena, const char *script)
{
    struct words words = {.arena = arena};
    words_add(&words, "bash");
    words_add(&words, "-nc");
    words_add(&words, "%s", script);
    struct child child;
    scast_error error;
    REQUIRE_OK(child_run(&child, &words, (struct child_limits){.seconds = 60}, &error));
    if (!child_succeeded(&child))
        fail_msg("%s\n%s", script, child.errors);
}

static void every_step_is_given_to_some_job_and_its_commands_parse(void **state)
{
    (void)state;
    static const struct {
        enum log_api api;
        const char *suffix;
    } files[] = {
        {API_POSIX, ""}, {API_STDIO, ""}, {API_HDF5, ""}, {API_POSIX, ".nc4"}, {API_PNETCDF, ""}};
    static struct seen seen;
    for (size_t f = 0; f < COUNT_OF(files); f++)
        for (unsigned kind = 0; kind < KINDS; kind++) {
            if (!(kind & MPIIO) && (kind & (COLLECTIVE | AGGREGATED | STALLED)))
                continue;
            make_job(files[f].api, files[f].suffix, kind);
            for (enum finding code = 0; code < CAUSE_COUNT; code++)
                check_remedy(&seen, code, kind);
        }
    for (const struct step_row *row = REMEDY_STEPS; row < REMEDY_STEPS + REMEDY_STEP_COUNT; row++)
        if (!row->add &&
            !(was_given(&seen, row, SNIPPET_NONE) &&
              (!(row->shell || row->hints[0][0]) || was_given(&seen, row, SNIPPET_SHELL)) &&
              (!row->c || was_given(&seen, row, SNIPPET_C)) &&
              (!row->python || was_given(&seen, row, SNIPPET_PYTHON))))
            fail_msg("never given whole: %s", row->text);
    for (size_t i = 0; i < seen.count; i++)
        if (seen.steps[i].kind == SNIPPET_SHELL)
            check_syntax(&seen.arena, seen.steps[i].snippet);
    arena_free(&seen.arena);
}

static void every_cause_has_a_step(void **state)
{
    (void)state;
    for (enum finding code = 0; code < CAUSE_COUNT; code++) {
        size_t rows = 0;
        for (size_t i = 0; i < REMEDY_STEP_COUNT; i++)
            rows += REMEDY_STEPS[i].causes >> code & 1U;
        if (rows == 0)
            fail_msg("%s has none", finding_key(code));
    }
}

static void a_library_is_a_guess_unless_darshan_saw_it(void **state)
{
    (void)state;
    static const struct {
        enum log_api api;
        const char *suffix, *has, *lacks;
    } cases[] = {{API_MPIIO, ".dat", "MPI_File_write_at_all(", "If the program uses"},
                 {API_MPIIO, ".H5", "If the program uses HDF5: ", "MPI_File"},
                 {API_HDF5, ".dat", "H5FD_MPIO_COLLECTIVE", "If the program uses"},
                 {API_MPIIO, ".nc", "If the program uses PnetCDF: ", "H5"},
                 {API_MPIIO, ".nc", "If the program uses NetCDF-4: ", "H5"},
                 {API_HDF5, ".nc", "nc_var_par_access(", "PnetCDF"},
                 {API_PNETCDF, ".nc", "ncmpi_end_indep_data(", "NetCDF-4"}};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        make_job(cases[i].api, cases[i].suffix, MPIIO | SHARED);
        struct remedy remedy = remedy_for(&arena, FINDING_INDEPENDENT_IO);
        ASSERT_HAS(remedy_text(&arena, &remedy), cases[i].has);
        assert_null(strstr(remedy_text(&arena, &remedy), cases[i].lacks));
    }
    arena_free(&arena);
}

static void hints_are_for_the_jobs_mpi_and_operations(void **state)
{
    (void)state;
    struct arena arena = {0};
    make_job(API_MPIIO, "", MPIIO | SHARED);
    const char *lines = remedy_for(&arena, FINDING_DATA_SIEVING).steps[0].snippet;
    ASSERT_HAS(lines, "echo 'romio_ds_write disable'");
    ASSERT_HAS(lines, "'*:romio_ds_write=disable'");
    ASSERT_HAS(lines, "export OMPI_MCA_fbtl_posix_write_datasieving=0");
    assert_null(strstr(lines, "read"));

    struct file_group read = job.group;
    read.pattern.value[FEATURE_OPERATION] = OPERATION_READ;
    job.cause.groups[job.cause.group_count++] = &read;
    job.log.mounts[job.log.mount_count++] = (struct mount){"overlay", "/opt/cray/pe"};
    struct remedy remedy = remedy_for(&arena, FINDING_DATA_SIEVING);
    ASSERT_HAS(remedy.steps[0].snippet, "'*:romio_ds_write=disable:romio_ds_read=disable'");
    assert_null(strstr(remedy.steps[0].snippet, "ROMIO_HINTS"));
    ASSERT_HAS(remedy.steps[1].snippet, "MPI_File_write_at_all(");
    ASSERT_HAS(remedy.steps[1].snippet, "\nMPI_File_read_at_all(");

    make_job(API_MPIIO, ".locktest.0", MPIIO | SHARED | COLLECTIVE);
    assert_string_equal(remedy_for(&arena, FINDING_FEW_WRITERS).steps[0].snippet,
                        "# Open MPI, which the log suggests\n"
                        "export OMPI_MCA_io_ompio_num_aggregators=4");
    arena_free(&arena);
}

static void steps_have_the_jobs_own_numbers(void **state)
{
    (void)state;
    struct arena arena = {0};
    make_job(API_HDF5, "", MPIIO | SHARED | COLLECTIVE | AGGREGATED | LUSTRE);
    assert_string_equal(remedy_for(&arena, FINDING_MISALIGNED).steps[0].snippet,
                        "H5Pset_alignment(fapl, 4194304, 4194304);");
    struct remedy remedy = remedy_for(&arena, FINDING_SLOW_TARGET);
    ASSERT_HAS(remedy.steps[0].text, "OST000e, OST0009");
    ASSERT_HAS(remedy.steps[1].snippet,
               "mktemp -d '/scratch/a b'\\''$(x)'/probe.XXXXXX) && for ost in 14 3;");
    job.group.has_exact_paths = false;
    assert_null(remedy_for(&arena, FINDING_SLOW_TARGET).steps[1].snippet);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_step_is_given_to_some_job_and_its_commands_parse),
        cmocka_unit_test(every_cause_has_a_step),
        cmocka_unit_test(a_library_is_a_guess_unless_darshan_saw_it),
        cmocka_unit_test(hints_are_for_the_jobs_mpi_and_operations),
        cmocka_unit_test(steps_have_the_jobs_own_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
