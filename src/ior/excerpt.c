#include "ior/excerpt.h"

#include <string.h>

#include "base/text.h"

enum { LINES_SEARCHED_FOR_ROWS = 10000 };

#define TIMES "open(s),wr/rd(s),close(s),total(s),iter"
#define SPEEDS "Operation,Max(MiB),Min(MiB),Mean(MiB),StdDev,"
#define OPS "Max(OPs),Min(OPs),Mean(OPs),StdDev,"
#define SETTINGS "#Tasks,tPN,reps,fPP,reord,reordoff,reordrand,seed,segcnt,blksiz,xsize,"

/* After the operation, a field is a whole number (i), one with decimals (f), either (n), a word (w)
 * or any of them (*). The forms are strict, so that no table of a user's own has one. */
static const struct {
    const char *fields;
    struct ior_line line;
} FORMS[] = {
    {"nnnffffi", {IOR_RESULT_ROW, "access,bw(MiB/s),block(KiB),xfer(KiB)," TIMES}},
    {"nnnffffiw", {IOR_RESULT_ROW, "access,bw(MiB/s),block(KiB),xfer(KiB)," TIMES}},
    {"nnfnnffffi", {IOR_RESULT_ROW, "access,bw(MiB/s),IOPS,Latency,block(KiB),xfer(KiB)," TIMES}},
    /* IOR 2, without and with -v */
    {"fffffffffw", {IOR_SUMMARY_ROW, SPEEDS OPS "Mean(s)"}},
    {"fffffffffiiiiiiiiiiiiiww", {IOR_SUMMARY_ROW, SPEEDS OPS "Mean(s)," SETTINGS "aggsize,-,API"}},
    /* 3.0, 3.1, 3.2, and from 3.3 on */
    {"fffffiiiiiiiiiiiiiwi", {IOR_SUMMARY_ROW, SPEEDS "Mean(s),Test#," SETTINGS "aggsize,API"}},
    {"fffffffffiiiiiiiiiiiiiwi",
     {IOR_SUMMARY_ROW, SPEEDS OPS "Mean(s),Test#," SETTINGS "aggsize,API"}},
    {"fffffffffiiiiiiiiiiiifwi",
     {IOR_SUMMARY_ROW, SPEEDS OPS "Mean(s),Test#," SETTINGS "aggs(MiB),API"}},
    {"fffffffff**iiiiiiiiiiiifwi",
     {IOR_SUMMARY_ROW, SPEEDS OPS "Mean(s),-,-,Test#," SETTINGS "aggs(MiB),API"}},
};

static bool has_form(const char *field, size_t length, char form)
{
    bool is_number = strspn(field, "-.0123456789") == length;
    bool has_point = memchr(field, '.', length) != NULL;
    return form == '*' || (form == 'w' ? is_letter(*field)
                                       : is_number && (form == 'n' || has_point == (form == 'f')));
}

static bool begins_row(const char *text)
{
    size_t length = strncmp(text, "write", 5) == 0 ? 5 : strncmp(text, "read", 4) == 0 ? 4 : 0;
    return length > 0 && (text[length] == ' ' || text[length] == '\t');
}

struct ior_line ior_line_kind(const char *line)
{
    for (size_t i = 0; i < COUNT_OF(FORMS) && begins_row(line); i++) {
        const char *form = FORMS[i].fields;
        const char *at = line + strcspn(line, " \t");
        for (size_t length; *form; form++, at += length) {
            at += strspn(at, " \t");
            length = strcspn(at, " \t\n");
            if (length == 0 || !has_form(at, length, *form))
                break;
        }
        if (!*form && strchr("\n", at[strspn(at, " \t")]))
            return FORMS[i].line;
    }
    return (struct ior_line){IOR_NO_ROW, ""};
}

size_t ior_grep_prefix(const char *line)
{
    size_t length = strcspn(line, " \t\n");
    while (length > 0 && line[length - 1] != ':')
        length--;
    return length > 1 && begins_row(line + length) ? length : 0;
}

size_t ior_label_length(const char *line)
{
    const char *at = line + strspn(line, " \t>");
    size_t digits = strspn(at, "0123456789");
    size_t inside = *at == '[' ? strspn(at + 1, "0123456789,") : 0;
    if (digits > 0 && at[digits] == ':' && !is_digit(at[digits + 1])) {
        at += digits + 1;
    } else if (inside > 0 && at[inside + 1] == ']') {
        at += inside + 2;
        const char *end = at + strcspn(at, ">\n");
        at = *at == '<' && strncmp(end, ">:", 2) == 0 ? end + 2 : at;
    }
    return (size_t)(at - line) + strspn(at, " \t");
}

/* A text with no such row near its top is taken for a table, and is not searched to its end. */
bool ior_has_rows(const char *text)
{
    const char *line = text;
    for (size_t i = 0; *line && i < LINES_SEARCHED_FOR_ROWS; i++) {
        line += ior_label_length(line);
        if (ior_line_kind(line + ior_grep_prefix(line)).kind != IOR_NO_ROW)
            return true;
        line = strchrnul(line, '\n');
        line += *line == '\n';
    }
    return false;
}
