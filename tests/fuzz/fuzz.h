#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "report/advice_report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void insist(bool condition)
{
    if (!condition)
        abort();
}

/* The input as a file. Each call replaces the last. */
static inline struct phrase input_as_file(const uint8_t *data, size_t size)
{
    static int fd = -1;
    fd = fd < 0 ? memfd_create("input", 0) : fd;
    insist(fd >= 0 && ftruncate(fd, 0) == 0 && pwrite(fd, data, size, 0) == (ssize_t)size);
    return phrase_of("/proc/self/fd/%d", fd);
}

static inline void put_little_endian(unsigned char *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[i] = (unsigned char)value;
}

/* A malloc'ed copy with its length and checksum mended, so that changes get past them. */
static inline unsigned char *mended_container(const uint8_t *data, size_t size)
{
    unsigned char *bytes = malloc(size + 1);
    insist(bytes);
    memcpy(bytes, data, size);
    if (size >= 28) {
        put_little_endian(bytes + 16, 8, size);
        put_little_endian(bytes + size - 4, 4, crc32(0, bytes, (uInt)size - 4));
    }
    return bytes;
}

/* Nothing from the input may act on a terminal. This frees the page. */
static inline void insist_on_plain_text(struct buffer *buffer)
{
    insist(!buffer->failed);
    for (char *rest = buffer->text, *line; (line = strsep(&rest, "\n"));)
        insist(text_is_printable(line));
    buffer_free(buffer);
}

/* Any model that loads must answer, and the answer must print in every format. */
static inline void ask_and_print(const struct model *model)
{
    struct question question = question_for(model);
    question.has_current = true;
    question.current.count = 3;
    for (int known = 0; known < 2; known++) {
        struct arena arena = {0};
        struct advice advice;
        if (advise(&advice, &arena, model, &question, NULL) == SCAST_OK)
            for (unsigned format = FORMAT_TEXT; format <= FORMAT_CSV; format++) {
                struct buffer buffer = {0};
                struct advice_report report = {
                    (enum format)format, model, question.schema, 7, "DIR", .total = 1};
                advice_report_begin(&buffer, &report);
                advice_report_add(&buffer, &report, &advice);
                advice_report_end(&report);
                insist(!buffer.failed);
                buffer_free(&buffer);
            }
        arena_free(&arena);
        question.pattern = model_is_taught(model) ? model->production.levels.items->pattern
                                                  : model->evidence.curves->pattern;
    }
}

#endif
