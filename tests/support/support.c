#include "support/support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"

_Noreturn void give_up(const char *file, int line, const char *text)
{
    print_error("%s:%d: %s\n", file, line, text);
    fail();
    abort();
}

void check_near(double value, double expected, double margin, const char *file, int line)
{
    if (!(fabs(value - expected) <= margin))
        give_up(file, line,
                phrase_of("%.12g is not %.12g within %g", value, expected, margin).text);
}

void check_has(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("%s\n", text);
    give_up(file, line, phrase_of("that lacks \"%s\"", part).text);
}

struct phrase file_with(const void *bytes, size_t size)
{
    int fd = memfd_create("test", 0);
    REQUIRE(fd >= 0 && write(fd, bytes, size) == (ssize_t)size);
    return phrase_of("/proc/self/fd/%d", fd);
}

struct phrase file_with_text(const char *text)
{
    return file_with(text, strlen(text));
}

double simulated_mib_s(double nodes, double reqsize, double count)
{
    return fmin(100 * count, nodes * (reqsize < MIB ? 100 : 200));
}

struct pattern pattern_of(double nodes, double reqsize)
{
    struct pattern pattern = pattern_unknown();
    pattern.value[FEATURE_NODES] = nodes;
    pattern.value[FEATURE_REQSIZE] = reqsize;
    return pattern;
}

void simulate(struct simulation *out, double gaps, double noise)
{
    scast_error error;
    struct random random = random_stream(7, 0);
    *out = (struct simulation){0};
    measurements_init(&out->runs);
    for (unsigned p = 0; p < SIMULATED_PATTERNS; p++) {
        unsigned nodes = 1 + p / 2;
        double reqsize = p % 2 ? MIB : 32 * KIB;
        struct pattern pattern = pattern_of(nodes, reqsize);
        for (uint32_t count = 1; count <= 32; count *= 2) {
            double mib_s =
                simulated_mib_s(nodes, reqsize, count) * exp(noise * random_normal(&random));
            if (random_unit(&random) >= gaps)
                REQUIRE_OK(measurements_add(&out->runs, &pattern, (struct striping){count, 0},
                                            mib_s, &error));
        }
    }
    simulation_finish(out);
}

void simulation_finish(struct simulation *simulation)
{
    scast_error error;
    REQUIRE_OK(curves_build(&simulation->curves, &simulation->arena, &simulation->runs, &error));
}

void simulation_free(struct simulation *simulation)
{
    measurements_free(&simulation->runs);
    arena_free(&simulation->arena);
}

struct model *fit_model(const struct curve_set *curves, enum algorithm algorithm)
{
    scast_error error;
    struct model *model;
    struct train_options options = train_defaults();
    options.algorithm = algorithm;
    REQUIRE_OK(model_fit(&model, curves, &options, &error));
    return model;
}
