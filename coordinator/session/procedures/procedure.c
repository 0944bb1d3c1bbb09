#include "coordinator/session/procedures/procedure.h"

#include "common/types/parse.h"
#include "coordinator/views/owners.h"
#include "storage/transactions/transaction.h"

extern const ProcedureFamily calibration_procedures;
extern const ProcedureFamily client_procedures;
extern const ProcedureFamily degree_procedures;
extern const ProcedureFamily function_procedures;
extern const ProcedureFamily schema_procedures;
extern const ProcedureFamily service_procedures;
extern const ProcedureFamily setting_procedures;
extern const ProcedureFamily statistics_procedures;
extern const ProcedureFamily system_procedures;
extern const ProcedureFamily task_procedures;
extern const ProcedureFamily trace_procedures;
extern const ProcedureFamily transaction_procedures;
extern const ProcedureFamily vacuum_procedures;

static const ProcedureFamily *const families[] = {
    &calibration_procedures, &client_procedures,  &degree_procedures,  &function_procedures,
    &schema_procedures,      &service_procedures, &setting_procedures, &statistics_procedures,
    &system_procedures,      &task_procedures,    &trace_procedures,   &transaction_procedures,
    &vacuum_procedures,
};

static const Procedure *find_procedure(const char *name)
{
    for (size_t family = 0; family < COUNT_OF(families); family++)
        for (size_t row = 0; row < families[family]->count; row++)
            if (strcmp(families[family]->rows[row].name, name) == 0)
                return &families[family]->rows[row];
    return NULL;
}

static size_t find_parameter(const Procedure *procedure, const char *name)
{
    size_t place = 0;
    while (place < PROCEDURE_MAX_PARAMETERS && procedure->parameters[place] != NULL &&
           strcmp(procedure->parameters[place], name) != 0)
        place++;
    return place;
}

Status procedure_resolve(const AstStatement *tree, const Procedure **out, ProcedureCall *call,
                         Error *err)
{
    const Procedure *procedure = *out = find_procedure(tree->name.text);
    if (procedure == NULL)
        return error_at(err, tree->name.position, SQLSTATE_UNDEFINED_FUNCTION,
                        "procedure \"%s\" does not exist", tree->name.text);
    return procedure_place_arguments(procedure, tree, call, err);
}

Status procedure_place_arguments(const Procedure *procedure, const AstStatement *tree,
                                 ProcedureCall *call, Error *err)
{
    bool *is_given = memset(call->is_given, 0, sizeof call->is_given);
    for (size_t index = 0; index < tree->options.count; index++) {
        const AstOption *argument = &tree->options.items[index];
        const char *name = argument->name.text;
        const size_t place = name != NULL ? find_parameter(procedure, name) : index;
        if (place >= PROCEDURE_MAX_PARAMETERS || procedure->parameters[place] == NULL ||
            is_given[place])
            return error_at(err, argument->name.position, SQLSTATE_UNDEFINED_FUNCTION,
                            "procedure \"%s\" has no parameter for this argument", procedure->name);
        is_given[place] = true;
        call->arguments[place] = argument->value;
    }
    for (size_t place = 0; place < procedure->required_count; place++)
        if (!is_given[place])
            return error_set(err, SQLSTATE_UNDEFINED_FUNCTION, "procedure \"%s\" needs \"%s\"",
                             procedure->name, procedure->parameters[place]);
    return STATUS_OK;
}

Status procedure_argument(const ProcedureCall *call, size_t place, const char **out, Error *err)
{
    *out = call->arguments[place];
    if (*out == NULL)
        return error_set(err, SQLSTATE_SYNTAX_ERROR,
                         "a name or value is needed, not DEFAULT or NULL");
    return STATUS_OK;
}

Status procedure_flag(const ProcedureCall *call, size_t place, bool *out, Error *err)
{
    Value value = {.exact = 0};
    if (call->arguments[place] != NULL)
        TRY(parse_value(text_of(call->arguments[place]), type_of(TYPE_BOOLEAN), &value, err));
    *out = value.exact != 0;
    return STATUS_OK;
}

Status procedure_find_table(const ProcedureCall *call, const char *owner, const char *name,
                            const Table **out, Error *err)
{
    TRY(owned_table_name(call->session, call->arena, owner, name, &name, err));
    *out = transaction_find_table(call->session->transaction, name);
    if (*out == NULL)
        return error_set(err, SQLSTATE_UNDEFINED_TABLE, "table \"%s\" does not exist", name);
    return STATUS_OK;
}

Status result_give_texts(const ResultSink *sink, Arena *arena, ResultColumns columns,
                         const NameList *texts, Error *err)
{
    static const Type type = {.id = TYPE_TEXT};
    columns.count = 1;
    columns.types = &type;
    TRY(sink->begin(sink->context, columns, err));
    FOR_EACH (line, texts) {
        const Value value = {.text = text_copy(arena, text_of(*line))};
        Vector vector = vector_from_values(arena, CLASS_TEXT, &value, 1);
        const Batch batch = {.columns = &vector, .column_count = 1, .row_count = 1};
        TRY(sink->write(sink->context, &batch, err));
    }
    return sink->end(sink->context, err);
}
