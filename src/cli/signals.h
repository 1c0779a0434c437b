/* Ending a campaign in good order, and in bad order if the file system does not let us. */
#pragma once

#include <signal.h>

/* From now on, signals that would end the program set the returned flag instead. A minute after
 * one, the program exits whatever it waits for. */
const volatile sig_atomic_t *catch_signals(void);

/* Has the program exit a minute after those seconds, whatever it waits for. */
void give_up_after(double seconds);
