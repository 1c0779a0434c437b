/* The first pass over a table: how each column writes its values. */
#include <string.h>

#include "table/reading.h"

/* Columns that are not used only decide the wording of a notice. */
enum { ROWS_SEEN_OF_UNUSED = 100000 };

static bool make_key(char key[NAME_SIZE], const char *text)
{
    memset(key, 0, NAME_SIZE);
    return text_copy(key, NAME_SIZE, text);
}

uint32_t profile_number(struct column_stats *profile, const char *text)
{
    char key[NAME_SIZE];
    uint32_t number;
    bool found = !profile->many && make_key(key, text) && keyset_add(&profile->texts, key, &number);
    return found && number < FEW_VALUES ? number : FEW_VALUES;
}

static void observe_number(struct column_stats *profile, const struct number *number,
                           const char *cell)
{
    bool fraction = number->value != floor(number->value);
    profile->proves_point |= number->proves == MARK_POINT;
    profile->proves_comma |= number->proves == MARK_COMMA;
    profile->has_unit |= *number->rest != '\0';
    profile->has_fraction |= fraction && !*number->rest;
    profile->has_plain_whole |= !number->doubtful_mark && !number->proves;
    if (number->doubtful_mark) {
        if (!profile->doubtful_mark)
            text_append(profile->doubtful_cell, NAME_SIZE, "%s", shown(cell).text);
        profile->doubtful_mark = number->doubtful_mark;
        profile->doubtful_fraction |= fraction && !*number->rest;
    }
    for (int comma = 0; comma < 2 && !*number->rest; comma++) {
        double value;
        number_resolve(&value, number, comma ? MARK_COMMA : MARK_POINT);
        profile->least[comma] = value < profile->least[comma] ? value : profile->least[comma];
        profile->most[comma] = value > profile->most[comma] ? value : profile->most[comma];
    }
}

static bool observe(struct column_stats *profile, const char *cell)
{
    if (!profile->many) {
        char key[NAME_SIZE];
        size_t before = profile->texts.count;
        uint32_t number;
        bool fits = make_key(key, cell);
        if (fits && !keyset_add(&profile->texts, key, &number))
            return false;
        if (fits && profile->texts.count == before)
            return true;
        profile->many = !fits || profile->texts.count > FEW_VALUES;
    }
    struct number number;
    if (number_scan(&number, cell)) {
        observe_number(profile, &number, cell);
        profile->has_text |= *number.rest && unit_worth(QUANTITY_SIZE, number.rest) == 0;
    } else {
        profile->has_text |= !cell_is_missing(cell);
    }
    return true;
}

scast_status profile_columns(struct reading *r, scast_error *err)
{
    for (size_t i = 0; i < r->sheet.width; i++)
        r->columns[i].profile = (struct column_stats){.texts.key_size = NAME_SIZE,
                                                      .least = {HUGE_VAL, HUGE_VAL},
                                                      .most = {-HUGE_VAL, -HUGE_VAL}};
    for (;;) {
        TRY(reading_next(r, err));
        if (r->sheet.row->used == 0)
            return SCAST_OK;
        if (r->row_has_failed)
            continue;
        for (struct column *column = r->columns; column < r->columns + r->sheet.width; column++)
            if ((column->role != NO_ROLE || r->rows <= ROWS_SEEN_OF_UNUSED) &&
                !observe(&column->profile, cell_text(r, column)))
                return FAIL_MEMORY(err);
    }
}
