/* What the unit tests share. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/advice.h"
#include "table/table.h"

/* cmocka's own failure does not tell static analysis that it never returns. */
_Noreturn void give_up(const char *file, int line, const char *text);

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))

/* For a call that writes to a variable named `error`. */
#define REQUIRE_OK(call) ((call) == SCAST_OK ? (void)0 : give_up(__FILE__, __LINE__, error.text))

#define ASSERT_NEAR(value, expected, margin) check_near(value, expected, margin, __FILE__, __LINE__)
#define ASSERT_HAS(text, part) check_has(text, part, __FILE__, __LINE__)

void check_near(double value, double expected, double margin, const char *file, int line);
void check_has(const char *text, const char *part, const char *file, int line);

/* A file in memory, gone with the process. Returns its path. */
struct phrase file_with(const void *bytes, size_t size);
struct phrase file_with_text(const char *text);

/* A simulated file system whose best counts can be worked out on paper: each target gives
 * 100 MiB/s, and each node can take 100 with small requests and 200 with large ones. */
double simulated_mib_s(double nodes, double reqsize, double count);

enum { SIMULATED_PATTERNS = 24 };

struct simulation {
    struct measurements runs;
    struct curve_set curves;
    struct arena arena;
};

/* Nodes 1 to 12 with 32 KiB and 1 MiB requests, at counts 1, 2, 4, 8, 16 and 32. Each point is left
 * out with the chance `gaps`, and has lognormal `noise`. */
void simulate(struct simulation *out, double gaps, double noise);
void simulation_finish(struct simulation *simulation); /* makes curves of the runs */
void simulation_free(struct simulation *simulation);

struct pattern pattern_of(double nodes, double reqsize);
struct model *fit_model(const struct curve_set *curves, enum algorithm algorithm);

#endif
