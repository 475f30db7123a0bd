#include "engine/columns.h"

#include <math.h>
#include <string.h>

#include "base/integer.h"

/* Past a member's last entry, its row may hold those of an abandoned attempt. */
static void gather_entries(const pd_variable_plan *plan, const double *row, size_t room, char *to)
{
    const size_t count = pd_least(pd_entries_in(plan->list, row), room);
    pd_convert_values(plan->storage, row + plan->at, plan->list->entry_size, count, to);
    pd_convert_values(plan->storage, &(double){plan->code_names ? 0 : NAN}, 0, room - count,
                      to + count * pd_value_bytes(plan->storage));
}

static void gather_samples(const pd_study *study, const pd_variable_plan *plan, const double *row,
                           size_t count, char *to)
{
    const size_t inner = pd_inner_count(plan), stride = study->sample_size;
    if (inner == 1)
        pd_convert_values(plan->storage, row + plan->at, stride, count, to);
    for (size_t sample = 0; inner > 1 && sample < count / inner; sample++)
        pd_convert_values(plan->storage, row + plan->at + sample * stride, 1, inner,
                          to + sample * inner * pd_value_bytes(plan->storage));
}

void pd_gather(const pd_study *study, const pd_section_rates *rates, const pd_result_column *column,
               const double *rows, uint64_t first, size_t count, char *to)
{
    const pd_variable_plan *plan = &column->plan;
    const size_t size = pd_row_size(study), each = pd_member_length(study, column);
    const size_t bytes = each * pd_value_bytes(plan->storage);
    if (plan->name && !plan->list && !plan->is_section_rate && each == 1) {
        pd_convert_values(plan->storage, rows + plan->at, size, count, to);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (!plan->name)
            pd_convert_values(PD_AS_DOUBLE,
                              &(double){pd_member_value(&study->ensemble, plan->at, first + i)}, 0,
                              1, to + i * bytes);
        else if (plan->is_section_rate)
            pd_write_section_rates(rates, study, (int)plan->at, first + i, rows + i * size, each,
                                   (double *)(to + i * bytes));
        else if (plan->list)
            gather_entries(plan, rows + i * size, each, to + i * bytes);
        else
            gather_samples(study, plan, rows + i * size, each, to + i * bytes);
}

static inline void reverse_each(char *values, size_t count, size_t size)
{
    for (char *low = values, *high = values + (count - 1) * size; low < high;
         low += size, high -= size) {
        char kept[sizeof(double)];
        memcpy(kept, low, size);
        memcpy(low, high, size);
        memcpy(high, kept, size);
    }
}

/* With a size that it knows, the compiler moves each value in one instruction. */
void pd_reverse_values(char *values, size_t count, size_t size)
{
    if (size == sizeof(double))
        reverse_each(values, count, sizeof(double));
    else if (size == 1)
        reverse_each(values, count, 1);
    else
        reverse_each(values, count, size);
}
