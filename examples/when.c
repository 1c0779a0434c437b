/* Asks when a checkpoint should start.  cc when.c -lstripecast */
#include <stdio.h>

#include <stripecast/stripecast.h>

int main(int argc, char **argv)
{
    scast_write checkpoint = SCAST_WRITE_INIT;
    checkpoint.directory = argc > 1 ? argv[1] : ".";
    checkpoint.bytes = (uint64_t)4 << 30;
    checkpoint.stripe_count = 4;
    checkpoint.alone_s = 10; /* the fastest checkpoint so far */
    checkpoint.within_s = 600;

    /* After a failure the wait is 0, so the job just goes on. */
    scast_start start = SCAST_START_INIT;
    scast_error error;
    if (scast_when(&start, &checkpoint, &error) != SCAST_OK)
        (void)fprintf(stderr, "%s\n", error.text);
    if (start.verdict == SCAST_WAIT)
        printf("compute for %.0f s more, to save about %.0f s\n", start.wait_s,
               start.gain.expected);
    else
        printf("write now\n");
    return 0;
}
