/* Asks a model how many targets a job should use.  cc advise.c -lstripecast */
#include <stdio.h>

#include <stripecast/stripecast.h>

int main(int argc, char **argv)
{
    scast_request request = SCAST_REQUEST_INIT;
    request.nodes = 4;
    request.procs = 8;
    request.filestrategy = SCAST_SHARED_FILE;
    request.spatiality = SCAST_STRIDED;
    request.reqsize = 1 << 20;
    request.totaldata = 32 << 20;

    scast_model *model = NULL;
    scast_advice *advice = NULL;
    scast_error error;
    if (scast_model_load(&model, argc > 1 ? argv[1] : "site.model", &error) != SCAST_OK ||
        scast_advise(&advice, model, &request, &error) != SCAST_OK) {
        (void)fprintf(stderr, "%s\n", error.text);
        scast_model_free(model);
        return 1;
    }
    printf("use %u\n", (unsigned)advice->count);
    if (!advice->in_range)
        printf("extrapolated: %s\n", advice->outside);
    scast_advice_free(advice);
    scast_model_free(model);
    return 0;
}
