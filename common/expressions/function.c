#include "common/expressions/call.h"

#include <strings.h>

static const FunctionFamily *const families[] = {
    &arithmetic_functions, &math_functions,        &time_field_functions,  &time_move_functions,
    &interval_functions,   &time_period_functions, &time_making_functions, &time_series_functions,
    &cast_functions,       &text_functions,        &pattern_functions,     &regex_functions,
    &array_functions,      &list_functions,        &sleep_functions,       &statistic_functions,
    &sketch_functions,     &quantile_functions,    &formatting_functions,  &binary_functions,
};

size_t function_count(void)
{
    size_t count = 0;
    for (size_t family = 0; family < COUNT_OF(families); family++)
        count += families[family]->count;
    return count;
}

const Function *function_at(size_t index)
{
    for (size_t family = 0; family < COUNT_OF(families); index -= families[family++]->count)
        if (index < families[family]->count)
            return &families[family]->rows[index];
    return NULL;
}

size_t function_index(const Function *function)
{
    size_t first = 0;
    for (size_t family = 0; family < COUNT_OF(families); first += families[family++]->count) {
        const size_t offset =
            ((uintptr_t)function - (uintptr_t)families[family]->rows) / sizeof(Function);
        if (offset < families[family]->count)
            return first + offset;
    }
    return first;
}

static const Function *find_from(size_t index, const char *name)
{
    const Function *row = function_at(index);
    while (row != NULL && strcasecmp(row->name, name) != 0 &&
           (row->alias == NULL || strcasecmp(row->alias, name) != 0))
        row = function_at(++index);
    return row;
}

const Function *function_find(const char *name)
{
    return find_from(0, name);
}

const Function *function_next_overload(const Function *function)
{
    return find_from(function_index(function) + 1, function->name);
}
