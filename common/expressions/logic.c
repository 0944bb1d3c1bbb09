/* AND, OR, NOT and IS NULL. */
#include "common/expressions/node.h"
#include "common/kernels/movement.h"
#include "common/kernels/predicates.h"

/* A row stays open until a term decides it: a false one in an AND, a true one in an OR. */
Status test_connective(Node *node, const Frame *frame, Truth *truth, Error *err)
{
    const MovementKernels *kernels = movement_kernels();
    const bool is_or = node->expr->kind == EXPR_OR;
    const size_t count = frame->count;
    uint8_t *open = truth->marks;
    uint8_t *term_marks =
        node->arguments.count > 1 ? ARENA_ARRAY(frame->scratch, uint8_t, count) : NULL;
    const uint8_t *unknown = NULL;

    for (size_t index = 0; index < node->arguments.count; index++) {
        const size_t open_count = index == 0 ? count : kernels->count_marks(open, count);
        if (open_count == 0)
            break;
        Truth term = {index == 0 ? open : term_marks, .wants_nulls = truth->wants_nulls};
        TRY(node_test_where(node->arguments.items[index], frame, open, open_count, &term, err));
        unknown = nulls_union(frame->scratch, unknown, term.nulls, count);
        if (is_or)
            predicate_kernels()->invert_marks(term.marks, count);
        else if (term.nulls != NULL)
            kernels->or_marks(term.marks, term.nulls, count);
        if (index > 0)
            kernels->and_marks(open, term.marks, count);
    }

    uint8_t *nulls = unknown == NULL ? NULL : arena_copy(frame->scratch, unknown, count);
    if (nulls != NULL)
        kernels->and_marks(nulls, open, count);
    if (is_or)
        predicate_kernels()->invert_marks(open, count);
    truth_set_nulls(truth, nulls, count);
    return STATUS_OK;
}

Status test_not(Node *node, const Frame *frame, Truth *truth, Error *err)
{
    Truth inner = {truth->marks, .wants_nulls = true};
    TRY(node_test(node->arguments.items[0], frame, &inner, err));
    predicate_kernels()->invert_marks(truth->marks, frame->count);
    truth_set_nulls(truth, inner.nulls, frame->count);
    return STATUS_OK;
}

Status test_is_null(Node *node, const Frame *frame, Truth *truth, Error *err)
{
    Vector value;
    TRY(node_run(node->arguments.items[0], frame, &value, err));
    vector_copy_nulls(&value, frame->count, truth->marks);
    return STATUS_OK;
}
