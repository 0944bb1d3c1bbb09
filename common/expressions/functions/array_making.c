/* Functions that write values as the elements of arrays, a column at a time. */
#include "common/expressions/call.h"
#include "common/short_text.h"
#include "common/types/array_elements.h"
#include "common/vectors/vector_format.h"

static Status write_texts(const Call *call, Vector *out, Error *err)
{
    const Type type = expr_argument(call->expr, 0)->type;
    const Text *values = call_texts(call, 0);
    const uint8_t *nulls = vector_nulls(call->scratch, call->arguments, call->count);
    Text *runs = ARENA_ARRAY(call->scratch, Text, call->count);
    for (size_t row = 0; row < call->count; row++)
        runs[row].length = array_element_room(type, (Value){.text = values[row]});
    TRY(call_start_texts(call, runs, err));
    for (size_t row = 0; row < call->count; row++) {
        const Value value = {nulls != NULL && nulls[row], .text = values[row]};
        if (type.id == TYPE_TEXT && !value.is_null)
            array_append_text(&runs[row], value.text);
        else
            array_append_element(call->scratch, &runs[row], type, value);
    }
    *out = vector_of_texts(runs);
    return STATUS_OK;
}

static Status element_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Type type = expr_argument(call->expr, 0)->type;
    TRY(call_start_text(call, array_element_room(type, arguments[0]), &out->text, err));
    array_append_element(call->scratch, &out->text, type, arguments[0]);
    return STATUS_OK;
}

/* Each row of the only argument as a run of one element. */
static Status run_element(Call *call, Vector *out, Error *err)
{
    const Type type = expr_argument(call->expr, 0)->type;
    if (type_is_number(type) || type.id == TYPE_DATE) { /* which never need quotes */
        *out = vector_format_list(call->scratch, type, call->arguments, call->count);
        return STATUS_OK;
    }
    if (type_class(type) == CLASS_TEXT)
        return write_texts(call, out, err);
    return call_each_row(call, element_row, out, err);
}

static Status resolve_construction(Resolution *resolution, Error *err)
{
    Expr *call = resolution->call;
    TRY(build_common_type(resolution->arena, call->arguments.items, call->arguments.count, "ARRAY",
                          resolution->position, err));
    const Type element = call->arguments.count > 0 ? expr_argument(call, 0)->type : (Type){0};
    if (element.id == TYPE_ARRAY)
        return error_at(err, resolution->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                        "an array of more than one dimension is not supported");
    call->type = type_array_of(element);
    return STATUS_OK;
}

static Status written_argument(const Call *call, size_t index, const Text **out, Error *err)
{
    Expr alone = *call->expr;
    alone.arguments = (ExprList){call->expr->arguments.items + index, .count = 1};
    Call writing = {&alone, &call->arguments[index], call->count, .scratch = call->scratch};
    Vector runs;
    TRY(run_element(&writing, &runs, err));
    *out = vector_texts(call->scratch, &runs, call->count);
    return STATUS_OK;
}

static Status run_construction(Call *call, Vector *out, Error *err)
{
    const size_t element_count = call_argument_count(call);
    const Text **elements = ARENA_ARRAY(call->scratch, const Text *, element_count);
    Text *arrays = ARENA_ARRAY(call->scratch, Text, call->count);
    for (size_t row = 0; row < call->count; row++)
        arrays[row].length = ARRAY_END_BYTES + SHORT_TEXT_BYTES;
    for (size_t index = 0; index < element_count; index++) {
        TRY(written_argument(call, index, &elements[index], err));
        for (size_t row = 0; row < call->count; row++)
            arrays[row].length += elements[index][row].length;
    }
    TRY(call_start_texts(call, arrays, err));
    for (size_t row = 0; row < call->count; row++) {
        Text array = arrays[row];
        for (size_t index = 0; index < element_count; index++)
            text_extend_padded(&array, elements[index][row]);
        array_close(&array);
        arrays[row] = array;
    }
    *out = vector_of_texts(arrays);
    return STATUS_OK;
}

static Status closing_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    TRY(call_start_text(call, arguments[0].text.length + ARRAY_END_BYTES, &out->text, err));
    text_extend(&out->text, arguments[0].text);
    array_close(&out->text);
    return STATUS_OK;
}

static const Function rows[] = {
    {"$array", .parameters = {PARAMETER_ANY}, .run = run_construction,
     .resolve = resolve_construction, .optional_count = 1, .is_variadic = true,
     .handles_nulls = true, .summary = "ARRAY[...]."},
    {"$element", .parameters = {PARAMETER_ANY}, TYPE_TEXT, run_element,
     .can_fail = call_always_can_fail, .handles_nulls = true,
     .summary = "A comma and the value, as an array has them."},
    {"$array_of_elements", .parameters = {PARAMETER_TEXT, PARAMETER_ARRAY}, .run_row = closing_row,
     .resolve = resolve_by_model, .can_fail = call_always_can_fail,
     .summary = "The array of a run of those."},
};

const FunctionFamily array_making_functions = {rows, COUNT_OF(rows)};
