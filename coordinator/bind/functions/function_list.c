#include "coordinator/bind/functions/function_list.h"

#include "common/expressions/function.h"
#include "coordinator/bind/aggregates/aggregate_call.h"
#include "coordinator/bind/suggestions.h"

static void list_scalars(Arena *arena, FunctionEntryList *out)
{
    const Function *row;
    for (size_t index = 0; (row = function_at(index)) != NULL; index++) {
        if (row->name[0] == '$')
            continue;
        Buffer parameters = {0};
        function_describe_parameters(row, &parameters);
        FunctionEntry entry = {function_family_title(index), row->name,
                               arena_string(arena, parameters.bytes, parameters.length),
                               row->summary};
        buffer_destroy(&parameters);
        LIST_APPEND(arena, out, entry);
        entry.name = row->alias;
        if (entry.name != NULL)
            LIST_APPEND(arena, out, entry);
    }
}

static void list_aggregates(Arena *arena, FunctionEntryList *out)
{
    const AggregateFunction *row;
    const char *summary = NULL;
    for (size_t index = 0; (row = aggregate_function_at(index)) != NULL; index++) {
        summary = row->summary != NULL ? row->summary : summary;
        LIST_APPEND(arena, out, (FunctionEntry){"Aggregates", row->name, row->parameters, summary});
    }
}

FunctionEntryList list_built_in_functions(Arena *arena)
{
    FunctionEntryList entries = {0};
    list_aggregates(arena, &entries);
    list_window_functions(arena, &entries);
    list_scalars(arena, &entries);
    list_clocks(arena, &entries);
    list_macros(arena, &entries);
    list_catalog_functions(arena, &entries);
    return entries;
}

bool is_built_in_function(Arena *arena, const char *name)
{
    const FunctionEntryList entries = list_built_in_functions(arena);
    FOR_EACH (entry, &entries)
        if (strcmp(entry->name, name) == 0)
            return true;
    return false;
}

Status refuse_unknown_function(Binder *binder, const AstExpr *call)
{
    const FunctionEntryList entries = list_built_in_functions(binder->arena);
    Suggestion suggestion = {.written = call->name.text};
    FOR_EACH (entry, &entries) {
        if (strcmp(entry->name, call->name.text) == 0)
            return bind_error(binder, call->position, UNDEFINED_FUNCTION, "function %s takes %s",
                              entry->name, entry->parameters);
        suggestion_offer(&suggestion, entry->name);
    }
    offer_catalog_names(binder, NAMES_OF_FUNCTIONS, &suggestion);
    error_fill(binder->err, call->position, SQLSTATE_UNDEFINED_FUNCTION,
               "function \"%s\" does not exist", call->name.text);
    return suggestion_hint(&suggestion, binder->err);
}
