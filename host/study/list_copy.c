#include "study/list_copy.h"

#include <string.h>
#include <xxhash.h>

#include "base/integer.h"

#define HEADING "# Written by pendula from its caller's arrays.\n"

void pd_print_list_arrays(const pd_ensemble *ensemble, const pd_model *model, pd_text *text)
{
    const pd_varied *first = ensemble->varied + ensemble->axis_count,
                    *last = ensemble->varied + ensemble->varied_count - 1;
    pd_text_add(text, HEADING);
    for (const pd_varied *column = first; column <= last; column++)
        pd_text_print(text, "%s%c", model->at_start.names[column->quantity],
                      column < last ? ',' : '\n');
    for (uint64_t row = 0; row < ensemble->per_cell; row++)
        for (const pd_varied *column = first; column <= last; column++)
            pd_text_print(text, "%s%c", pd_rounded(column->values[row * column->stride], 17).text,
                          column < last ? ',' : '\n');
}

static uint64_t hash_column(const pd_varied *column, uint64_t rows, uint64_t hash)
{
    enum { BLOCK = 1024 };
    for (uint64_t first = 0; first < rows; first += BLOCK) {
        double values[BLOCK];
        const size_t count = pd_least(rows - first, BLOCK);
        for (size_t i = 0; i < count; i++)
            values[i] = column->values[(first + i) * column->stride] + 0.0; /* -0 becomes 0 */
        hash = XXH3_64bits_withSeed(values, count * sizeof *values, hash);
    }
    return hash;
}

uint64_t pd_hash_list(const pd_ensemble *ensemble, const pd_model *model)
{
    const char *file = pd_text_string(&ensemble->list_file);
    if (!ensemble->has_list_arrays && strncmp(file, HEADING, strlen(HEADING)) != 0)
        return XXH3_64bits(file, ensemble->list_file.length);
    uint64_t hash = 0;
    for (size_t i = ensemble->axis_count; i < ensemble->varied_count; i++) {
        const char *name = model->at_start.names[ensemble->varied[i].quantity];
        hash = hash_column(&ensemble->varied[i], ensemble->per_cell,
                           XXH3_64bits_withSeed(name, strlen(name), hash));
    }
    return hash;
}
