#include "table/remedy.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

enum { MAX_TRIALS = 8, MAX_COMMAND_BYTES = 1000, MAX_DIGITS_OF_COUNT = 4 };

/* A flag that does not fit still counts, and the command then says that it is cut. */
static bool add_flag(struct remedies *remedies, const char *flag, const char *argument,
                     const char *blank)
{
    char text[2 * sizeof(struct phrase)] = "";
    text_append(text, sizeof text, " %s %s ", flag, shown_as_argument(argument).text);
    size_t used = strlen(remedies->flags);
    if (strstr(remedies->flags, text))
        return false;
    remedies->flags[used - (used > 0)] = '\0';
    text_append(remedies->flags, sizeof remedies->flags, "%s", text);
    if (blank && !text_has_word(remedies->blanks.text, folded(blank).text))
        text_list(remedies->blanks.text, sizeof remedies->blanks.text, blank);
    remedies->count++;
    return true;
}

void remedy_add_rule(struct remedies *remedies, enum rule_kind kind, struct remedy remedy)
{
    if (!remedies)
        return;
    const char *text = remedy.text.text;
    const char *tried =
        arena_format(&remedies->arena, "%s%s", text, remedy.blank ? remedy.stand_in : "");
    if (tried &&
        add_flag(remedies, rule_flag(kind),
                 phrase_of("%s%s", text, remedy.blank ? remedy.blank : "").text, remedy.blank))
        (void)table_options_add(&remedies->trial, kind, tried, NULL); /* the trial then fails */
}

void remedy_add_decimal(struct remedies *remedies, enum decimal_mark mark)
{
    if (remedies && !remedies->trial.decimal &&
        add_flag(remedies, "--decimal", mark == MARK_COMMA ? "comma" : "point", NULL))
        remedies->trial.decimal = mark;
}

void remedy_add_all_targets(struct remedies *remedies)
{
    if (remedies && add_flag(remedies, "--targets", "N", "N"))
        remedies->trial.all_targets = 1;
}

void remedy_add_count(struct remedies *remedies)
{
    remedy_add_rule(remedies, RULE_SET, (struct remedy){{"ost_number="}, "N", "1"});
}

/* Whether the word before or after the digits from `at` to `end` speaks of a count. */
static bool is_named_count(const char *path, const char *at, const char *end)
{
    static const char WORDS[] = "c sc ost osts nost stripe stripes count stripecount targets";
    const char *stop = at - (at > path && strchr("_-=", at[-1]));
    const char *start = stop;
    while (start > path && is_letter(start[-1]))
        start--;
    int after = 0;
    while (is_letter(end[after]))
        after++;
    return end - at <= MAX_DIGITS_OF_COUNT &&
           (after > 0 ? text_has_word(phrase_of("%.*s", after, end).text, "ost osts stripes")
                      : true) &&
           (after > 0 || text_has_word(phrase_of("%.*s", (int)(stop - start), start).text, WORDS));
}

/* "runs/n2_c4/a.out" gives "*_c{ost_number}/" and a star: only what marks the count is kept. */
static struct phrase pattern_around(const char *path, const char *at, const char *end)
{
    const char *start = at - (at > path && strchr("_-=", at[-1]));
    while (start > path && is_letter(start[-1]) && !is_letter(*end))
        start--;
    bool begins_name = start == path || start[-1] == '/';
    start -= !begins_name && (is_letter(*start) || start == at);
    const char *stop = end;
    while (is_letter(*stop))
        stop++;
    stop += *stop && *stop != '/';
    struct phrase pattern =
        phrase_of("%s%.*s{ost_number}%.*s%s", begins_name ? "" : "*", (int)(at - start), start,
                  (int)(stop - end), end, *stop && *stop != '/' ? "*" : "");
    for (const char *slash = strchr(stop, '/'); slash; slash = strchr(slash + 1, '/'))
        text_append(pattern.text, sizeof pattern.text, "/*");
    return pattern;
}

bool remedy_add_path_pattern(struct remedies *remedies, const char *path)
{
    if (!remedies || !path)
        return false;
    struct phrase pattern = {""};
    for (const char *at = path, *end; *(at += strcspn(at, "0123456789")); at = end) {
        end = at + strspn(at, "0123456789");
        if (is_named_count(path, at, end))
            pattern = pattern_around(path, at, end);
    }
    /* A pattern that is already there did not match this file. */
    if (!*pattern.text || remedies->trial.path_pattern)
        return false;
    remedies->trial.path_pattern = arena_text(&remedies->arena, pattern.text);
    return add_flag(remedies, "--path-pattern", pattern.text, NULL);
}

static bool can_be_read_again(const char *const *paths, size_t count)
{
    struct stat facts;
    for (size_t i = 0; i < count; i++)
        if (strcmp(paths[i], "-") == 0 ||
            (stat(paths[i], &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode)))
            return false;
    return true;
}

/* The command must stay whole, so it is the causes that give way, line by line. */
static void end_with_command(scast_error *err, const struct remedies *remedies, bool works)
{
    static const char CUT[] = "\n  - and more, for which there is no room here";
    const char *command = remedies->trial.command;
    size_t length = strlen(remedies->flags);
    bool is_whole = length + 1 < sizeof remedies->flags;
    command = command && is_whole && strlen(command) + length <= MAX_COMMAND_BYTES ? command : NULL;
    char ending[sizeof remedies->flags + 2 * sizeof(struct phrase)] = "";
    text_append(ending, sizeof ending, "\nCheck that %s what you mean%s%s%s%s:\n %s%s%.*s",
                command ? "this says" : "these flags say",
                *remedies->blanks.text ? ", fill in " : "", remedies->blanks.text,
                works ? "" : ", mend the rest",
                command    ? ", and run it"
                : is_whole ? ", and add them"
                           : ", and add them (there are more than fit here)",
                command ? " " : "", command ? command : "", (int)length - 1, remedies->flags);
    size_t room = sizeof err->text - strlen(ending) - sizeof CUT;
    if (strlen(err->text) > room) {
        err->text[room] = '\0';
        char *line = strrchr(err->text, '\n');
        if (line)
            *line = '\0';
        text_append(err->text, sizeof err->text, "%s", CUT);
    }
    text_append(err->text, sizeof err->text, "%s", ending);
}

scast_status attempt_with_remedies(table_attempt *attempt, void *context,
                                   const struct table_options *options, const char *const *paths,
                                   size_t path_count, scast_error *err)
{
    struct remedies *remedies = calloc(1, sizeof *remedies);
    TRY_MEMORY(remedies, err);
    remedies->trial = *options;
    remedies->trial.remedies = err ? remedies : NULL;
    /* Each attempt gets a copy, as it adds to the options of the next. */
    struct table_options tried = remedies->trial;
    scast_status status = attempt(context, &tried, false, err);
    if (status != SCAST_OK && err && remedies->count > 0) {
        scast_status last = can_be_read_again(paths, path_count) ? status : SCAST_OK;
        for (size_t i = 0, known = 0; i < MAX_TRIALS && last != SCAST_OK && known < remedies->count;
             i++) {
            scast_error further;
            known = remedies->count;
            tried = remedies->trial;
            last = attempt(context, &tried, true, &further);
            if (last != SCAST_OK && !strstr(err->text, further.text))
                text_append(err->text, sizeof err->text, "\nAlso: %s", further.text);
        }
        end_with_command(err, remedies, last == SCAST_OK);
    }
    arena_free(&remedies->arena);
    free(remedies);
    return status;
}
