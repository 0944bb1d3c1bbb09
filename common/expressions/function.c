#include "common/expressions/call.h"

#include <strings.h>

/* Each with its heading in the reference. */
static const struct {
    const FunctionFamily *family;
    const char *title;
} families[] = {
    {&arithmetic_functions, "Operators"},
    {&math_functions, "Numbers"},
    {&real_functions, "Numbers"},
    {&integer_functions, "Integers and bits"},
    {&time_field_functions, "Dates and times"},
    {&time_move_functions, "Dates and times"},
    {&interval_functions, "Dates and times"},
    {&time_period_functions, "Dates and times"},
    {&time_making_functions, "Dates and times"},
    {&time_series_functions, "Dates and times"},
    {&text_functions, "Text"},
    {&search_functions, "Text"},
    {&rewriting_functions, "Text"},
    {&template_functions, "Text"},
    {&pattern_functions, "Patterns"},
    {&regex_functions, "Patterns"},
    {&array_making_functions, "Arrays"},
    {&array_subscript_functions, "Arrays"},
    {&array_functions, "Arrays"},
    {&array_editing_functions, "Arrays"},
    {&digest_functions, "Hashes and random values"},
    {&conditional_functions, "Conditions"},
    {&sleep_functions, "Sessions and the catalog"},
    {&list_functions, "Aggregates"},
    {&ranked_functions, "Aggregates"},
    {&short_ranked_functions, "Aggregates"},
    {&statistic_functions, "Aggregates"},
    {&sketch_functions, "Aggregates"},
    {&quantile_functions, "Aggregates"},
    {&binary_functions, "Binary"},
    {&cast_functions, "Conversions"},
    {&formatting_functions, "Conversions"},
};

size_t function_count(void)
{
    size_t count = 0;
    for (size_t family = 0; family < COUNT_OF(families); family++)
        count += families[family].family->count;
    return count;
}

const Function *function_at(size_t index)
{
    for (size_t family = 0; family < COUNT_OF(families); index -= families[family++].family->count)
        if (index < families[family].family->count)
            return &families[family].family->rows[index];
    return NULL;
}

const char *function_family_title(size_t index)
{
    size_t family = 0;
    for (; index >= families[family].family->count; family++)
        index -= families[family].family->count;
    return families[family].title;
}

size_t function_index(const Function *function)
{
    size_t first = 0;
    for (size_t family = 0; family < COUNT_OF(families);
         first += families[family++].family->count) {
        const size_t offset =
            ((uintptr_t)function - (uintptr_t)families[family].family->rows) / sizeof(Function);
        if (offset < families[family].family->count)
            return first + offset;
    }
    return first;
}

static bool is_named(const char *known, const char *name)
{
    return known != NULL && (known[0] | ' ') == (name[0] | ' ') && strcasecmp(known, name) == 0;
}

static const Function *find_from(size_t index, const char *name)
{
    for (size_t family = 0; family < COUNT_OF(families);
         index -= families[family++].family->count) {
        for (; index < families[family].family->count; index++) {
            const Function *row = &families[family].family->rows[index];
            if (is_named(row->name, name) || is_named(row->alias, name))
                return row;
        }
    }
    return NULL;
}

const Function *function_find(const char *name)
{
    return find_from(0, name);
}

const Function *function_next_overload(const Function *function)
{
    return find_from(function_index(function) + 1, function->name);
}
