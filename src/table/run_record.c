#include "table/run_record.h"

#include <string.h>

#include "base/random.h"
#include "table/cell_values.h"

/* Zeros at the end do not count, since 1200 may be rounded to hundreds. */
static uint8_t significant_digits(const char *text)
{
    size_t digits = 0;
    size_t significant = 0;
    for (; *text && !is_letter(*text); text++) {
        digits += is_digit(*text) && (digits > 0 || *text != '0');
        significant = is_digit(*text) && *text != '0' ? digits : significant;
    }
    return (uint8_t)size_min(significant, UINT8_MAX);
}

/* A bandwidth that was worked out from whole seconds has no more to say than they do. */
static uint8_t telling_digits(const char *text, double seconds)
{
    uint8_t digits = significant_digits(text);
    double whole = round(seconds);
    if (!(whole >= 1 && fabs(seconds - whole) < 0.01) ||
        fabs(seconds - whole) > whole * pow(10, 1 - smaller(digits, 9)))
        return digits;
    return (uint8_t)smaller(digits, floor(log10(whole)) + 1);
}

static double read_time(const struct table_reader *r)
{
    double time = NAN;
    for (size_t i = 0; i < r->time_count && !is_known(time); i++)
        time = date_parse(cell_text(r, r->times[i]), &r->date_order);
    return is_known(time) ? time : r->preset_value[ROLE_TIME];
}

static uint32_t read_label(const struct table_reader *r)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < r->label_count; i++) {
        const char *text = cell_text(r, r->labels[i]);
        hash += *text ? hash_bytes(text, strlen(text)) * (2 * i + 1) : 0;
    }
    return hash ? (uint32_t)mix_bits(hash) | 1 : 0;
}

/* The column is in the unit of totaldata. A cell that is no size says nothing. */
static double read_planned(struct table_reader *r)
{
    const struct column *moved = r->of_role[FEATURE_TOTALDATA];
    double planned;
    if (!r->planned || !moved || strcmp(cell_text(r, r->planned), cell_text(r, moved)) == 0 ||
        cell_convert(&planned, r, FEATURE_TOTALDATA, moved, cell_text(r, r->planned), NULL) !=
            SCAST_OK)
        return NAN;
    return planned;
}

struct run_record run_record_read(struct pattern *pattern, double mib_s, struct table_reader *r)
{
    const struct column *count = r->of_role[r->count_role];
    const char *count_text = count ? cell_text(r, count) : "";
    struct run_record record = {
        .time = read_time(r),
        .moved = NAN,
        .line = (uint32_t)r->sheet.row->line,
        .label = read_label(r),
        .digits = telling_digits(cell_text(r, r->of_role[r->result_role]),
                                 pattern->value[FEATURE_TOTALDATA] / MIB / mib_s),
        .is_marked_cached = r->cached && *cell_text(r, r->cached) != '0' &&
                            word_in(folded(cell_text(r, r->cached)).text, "1 10 y yes true x"),
        .is_count_given = !is_digit(*count_text)};
    double planned = read_planned(r);
    if (planned > pattern->value[FEATURE_TOTALDATA]) {
        record.moved = pattern->value[FEATURE_TOTALDATA];
        pattern->value[FEATURE_TOTALDATA] = planned;
    }
    return record;
}
