#include "common/expressions/evaluator.h"

#include "common/expressions/build.h"
#include "common/expressions/node.h"

/* The expressions are compiled when it first becomes clear whether they are values or conditions.
 */
struct Evaluator {
    Arena *arena;
    ExprList exprs;
    ColumnList layout;
    NodeList values;
    Node *condition;
    uint64_t last_frame_id;
};

Evaluator *evaluator_create(Arena *arena, const ExprList *exprs, const ColumnList *layout)
{
    Evaluator *evaluator = ARENA_NEW(arena, Evaluator);
    evaluator->arena = arena;
    LIST_EXTEND(arena, &evaluator->exprs, exprs);
    LIST_EXTEND(arena, &evaluator->layout, layout);
    return evaluator;
}

static Frame batch_frame(Evaluator *evaluator, const Batch *input, Arena *scratch)
{
    assert(input->row_count <= BATCH_MAX_ROWS);
    return (Frame){.columns = input->columns,
                   .count = input->row_count,
                   .id = ++evaluator->last_frame_id,
                   .last_id = &evaluator->last_frame_id,
                   .scratch = scratch,
                   .arena = evaluator->arena};
}

Status evaluator_run(Evaluator *evaluator, const Batch *input, Arena *scratch, Vector *results,
                     Error *err)
{
    if (evaluator->values.count != evaluator->exprs.count)
        evaluator->values = nodes_compile(evaluator->arena, &evaluator->exprs, &evaluator->layout);
    const Frame frame = batch_frame(evaluator, input, scratch);
    for (size_t index = 0; index < evaluator->values.count; index++) {
        Node *node = evaluator->values.items[index];
        if (frame.count == 0)
            results[index] = vector_from_values(scratch, type_class(node->expr->type), NULL, 0);
        else
            TRY(node_run(node, &frame, &results[index], err));
    }
    return STATUS_OK;
}

Status evaluator_mark(Evaluator *evaluator, const Batch *input, Arena *scratch, uint8_t *marks,
                      Error *err)
{
    if (evaluator->condition == NULL) {
        const Expr *all = expr_connect(evaluator->arena, EXPR_AND, &evaluator->exprs);
        evaluator->condition =
            nodes_compile(evaluator->arena, &(ExprList){&all, 1, 1}, &evaluator->layout).items[0];
    }
    if (input->row_count == 0)
        return STATUS_OK;
    const Frame frame = batch_frame(evaluator, input, scratch);
    return node_test(evaluator->condition, &frame, &(Truth){.marks = marks}, err);
}

Status evaluate_constant(Arena *arena, const Expr *expr, Value *out, Error *err)
{
    if (expr->kind == EXPR_CONSTANT) {
        *out = expr_constant(arena, expr->type, expr->value)->value;
        return STATUS_OK;
    }
    Arena scratch = {0};
    Evaluator *evaluator = evaluator_create(&scratch, &(ExprList){&expr, 1, 1}, &(ColumnList){0});
    Vector result = {0};
    const Status status =
        evaluator_run(evaluator, &(Batch){.row_count = 1}, &scratch, &result, err);
    if (status == STATUS_OK) {
        *out = vector_value(&result, 0);
        if (!out->is_null && type_class(expr->type) == CLASS_TEXT)
            out->text = text_copy(arena, out->text);
    }
    arena_destroy(&scratch);
    return status;
}
