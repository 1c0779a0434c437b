#include "base/walk.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/text.h"

enum { MAX_WALK_DEPTH = 64 };

bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* Why an entry is neither a file to visit nor a folder to enter; else "". */
static struct phrase find_trouble(const FTSENT *entry)
{
    struct stat facts;
    if (entry->fts_info == FTS_F)
        return (struct phrase){""};
    if (entry->fts_info == FTS_DEFAULT)
        return phrase_of("not a regular file");
    int failure = entry->fts_errno; /* fts keeps none for a link that leads nowhere */
    if (failure || (entry->fts_info == FTS_SLNONE ? stat : lstat)(entry->fts_path, &facts) != 0) {
        scast_error why;
        error_set_errno(&why, failure ? failure : errno, "cannot read it");
        return phrase_of("%s", why.text);
    }
    if (S_ISLNK(facts.st_mode) || entry->fts_info == FTS_DC)
        return phrase_of("a link to a folder; name it to have it read");
    return entry->fts_level < MAX_WALK_DEPTH
               ? (struct phrase){""}
               : phrase_of("past the limit of %d levels", MAX_WALK_DEPTH);
}

scast_status walk_folder(const char *top, walk_visit *visit, void *context, scast_error *err)
{
    char path[PATH_MAX];
    errno = ENAMETOOLONG;
    /* With FTS_LOGICAL every entry still gets its type; FTS_NOSTAT only saves the memory for its
     * struct stat. */
    FTS *tree = text_copy(path, sizeof path, top)
                    ? fts_open((char *[]){path, NULL}, FTS_LOGICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL)
                    : NULL;
    int failure = tree ? 0 : errno;
    scast_status status = SCAST_OK;
    while (tree && !failure && status == SCAST_OK) {
        errno = 0;
        FTSENT *entry = fts_read(tree);
        if (!entry) {
            failure = errno;
            break;
        }
        if (entry->fts_info == FTS_DP || entry->fts_level == FTS_ROOTLEVEL) {
            failure = entry->fts_info == FTS_DP ? 0 : entry->fts_errno;
            continue;
        }
        bool is_hidden = entry->fts_name[0] == '.';
        struct phrase trouble = is_hidden ? (struct phrase){""} : find_trouble(entry);
        if (is_hidden || *trouble.text)
            fts_set(tree, entry, FTS_SKIP);
        if (!is_hidden && (*trouble.text || entry->fts_info == FTS_F))
            status = visit(context, entry->fts_path, *trouble.text ? trouble.text : NULL, err);
    }
    if (tree)
        fts_close(tree); /* it can fail only to change the directory back */
    return failure ? FAIL_ERRNO(err, failure, "cannot read the folder %s", shown(top).text)
                   : status;
}
