#include "coordinator/bind/files/target_matching.h"

#include "coordinator/bind/load.h"
#include "coordinator/bind/scope.h"

#include <strings.h>

static const TableColumn *find_column(const TableColumnList *columns, const char *name)
{
    FOR_EACH (column, columns)
        if (strcasecmp(column->name, name) == 0)
            return column;
    return NULL;
}

void keep_keys_that_are_targets(const TableColumnList *targets, PathColumns *columns)
{
    size_t kept = 0;
    FOR_EACH (key, &columns->keys) {
        const TableColumn *target = find_column(targets, key->name);
        if (target != NULL)
            columns->keys.items[kept++] = *target;
    }
    columns->keys.count = kept;
}

TableColumnList targets_left_to_fields(Binder *binder, const TableColumnList *targets,
                                       const PathColumns *columns)
{
    TableColumnList left = {0};
    FOR_EACH (target, targets)
        if (find_column(&columns->keys, target->name) == NULL)
            LIST_APPEND(binder->arena, &left, *target);
    return left;
}

typedef struct Matching {
    Scope files;
    const NamedColumn **sources; /* per target; NULL if it has none */
    size_t found_count;
    bool is_in_place; /* no name is found at another position */
} Matching;

static Matching match_by_name(Binder *binder, const Relation *files, const TableColumnList *targets)
{
    Matching matching = {.sources = ARENA_ARRAY(binder->arena, const NamedColumn *, targets->count),
                         .is_in_place = true};
    FOR_EACH (column, &files->columns)
        if (!column->is_hidden)
            LIST_APPEND(binder->arena, &matching.files.columns, *column);
    scope_index_columns(binder->arena, &matching.files);
    for (size_t index = 0; index < targets->count; index++) {
        const AstName name = {.text = targets->items[index].name};
        const NamedColumn *found = scope_find_own(&matching.files, NULL, &name).column;
        matching.sources[index] = found;
        matching.found_count += found != NULL;
        matching.is_in_place &= found == NULL || found == matching.files.columns.items + index;
    }
    return matching;
}

static Status refuse_mismatch(Binder *binder, const Matching *matching,
                              const TableColumnList *targets)
{
    const char *stray = "";
    FOR_EACH (column, &matching->files.columns)
        if (*stray == '\0' && find_column(targets, column->name) == NULL)
            stray = column->name;
    error_fill(binder->err, 0, SQLSTATE_UNDEFINED_COLUMN,
               "column \"%s\" of the file matches no column to be loaded", stray);
    return error_hint(binder->err, "List the columns to load after the table's name, or choose "
                                   "them with INSERT ... SELECT ... FROM 'file'.");
}

Status match_targets(Binder *binder, const Relation *files, const TableColumnList *targets,
                     bool are_targets_listed, const Expr ***values)
{
    const Matching matching = match_by_name(binder, files, targets);
    const NamedColumnList *columns = &matching.files.columns;
    const bool is_by_name = matching.found_count == columns->count ||
                            (are_targets_listed && matching.found_count == targets->count);
    if (!is_by_name && !(matching.is_in_place && columns->count == targets->count))
        return refuse_mismatch(binder, &matching, targets);
    *values = ARENA_ZEROED(binder->arena, const Expr *, targets->count);
    for (size_t index = 0; index < targets->count; index++) {
        const NamedColumn *source = is_by_name ? matching.sources[index] : &columns->items[index];
        if (source == NULL)
            continue;
        (*values)[index] = plan_column_expr(binder->plan, source->column);
        TRY(cast_for_column(binder, &targets->items[index], 0, &(*values)[index]));
    }
    return STATUS_OK;
}
