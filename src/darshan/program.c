#include "darshan/program.h"

#include <string.h>

#include "base/memory.h"

static struct phrase next_base_name(const char **command)
{
    const char *start = *command + strspn(*command, " ");
    *command = start + strcspn(start, " ");
    const char *slash = memrchr(start, '/', (size_t)(*command - start));
    start = slash ? slash + 1 : start;
    return phrase_of("%.*s", (int)size_min((size_t)(*command - start), 100), start);
}

bool program_lacks_script(const char *program)
{
    struct phrase stem = phrase_of("%.*s", (int)strcspn(program, "0123456789."), program);
    return !strchr(program, ' ') && word_in(stem.text, "python julia Rscript perl bash sh java");
}

struct phrase program_of(const char *command)
{
    struct phrase program = next_base_name(&command);
    bool is_interpreter = program_lacks_script(program.text);
    while (is_interpreter && *command) {
        struct phrase word = next_base_name(&command);
        is_interpreter = strcmp(word.text, "-c") != 0; /* -c gives code, not a script */
        if (word.text[0] && word.text[0] != '-')
            return shown(phrase_of("%s %s", program.text, word.text).text);
    }
    return shown(program.text[0] ? program.text : "(unnamed)");
}

bool is_worker_command(const char *command)
{
    return strstr(command, " -c from multiprocessing.") ||
           strstr(command, " --multiprocessing-fork") || strstr(command, " joblib.externals.loky.");
}
