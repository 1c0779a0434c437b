#include "cli/signals.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"

enum { SECONDS_TO_CLEAN_UP = 60 };

static volatile sig_atomic_t is_stopping;

static void on_signal(int number)
{
    (void)number;
    if (!is_stopping)
        alarm(SECONDS_TO_CLEAN_UP);
    is_stopping = 1;
}

/* Every finished run is in the journal already. */
static void on_alarm(int number)
{
    static const char TEXT[] =
        "stripecast: error: the file system does not answer, so our folder in it stays\n";
    (void)number;
    (void)!write(STDERR_FILENO, TEXT, sizeof TEXT - 1);
    _exit(EXIT_FAILURE);
}

const volatile sig_atomic_t *catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    (void)sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction former;
        bool is_ignored = sigaction(numbers[i], NULL, &former) == 0 && former.sa_handler == SIG_IGN;
        if (!is_ignored) /* as under nohup */
            (void)sigaction(numbers[i],
                            &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
                            NULL);
    }
    return &is_stopping;
}

void give_up_after(double seconds)
{
    if (isfinite(seconds) && !is_stopping)
        alarm((unsigned)larger(seconds, 0) + SECONDS_TO_CLEAN_UP);
}
