/* Running a node: sharing its result, and choosing the rows to run it on. */
#include "common/expressions/node.h"

#include "common/kernels/movement.h"

/* Picking rows out pays when fewer than one in this many are wanted. */
enum { COSTLY_NARROWING_RATIO = 2, CHEAP_NARROWING_RATIO = 16 };

static const Vector *outermost_column(const Node *column, const Frame *frame)
{
    return &frame->columns[frame->is_dictionary ? 0 : column->position];
}

/* Whether the node depends on nothing but one column of dictionary codes. */
static bool node_reads_codes(const Node *node, const Frame *frame)
{
    return node->only_column != NULL &&
           outermost_column(node->only_column, frame)->form == FORM_CODED;
}

/* Finds the node's result in this frame or an enclosing one. Leaves are always found. */
static bool find_result(const Node *node, const Frame *frame, Vector *out)
{
    if (node->frame_id == frame->id || node->expr->kind == EXPR_CONSTANT) {
        *out = node->value;
        return true;
    }
    if (frame->parent == NULL) {
        if (node->expr->kind == EXPR_COLUMN)
            *out = *outermost_column(node, frame);
        return node->expr->kind == EXPR_COLUMN;
    }
    Vector outer;
    if (!find_result(node, frame->parent, &outer))
        return false;
    *out = vector_select(frame->scratch, &outer, frame->rows, frame->count);
    return true;
}

Status node_compute(Node *node, const Frame *frame, Vector *out, Error *err)
{
    if (node->test == NULL)
        return node->run(node, frame, out, err);
    Truth truth = {ARENA_ARRAY(frame->scratch, uint8_t, frame->count), .wants_nulls = true};
    TRY(node->test(node, frame, &truth, err));
    *out = vector_of_exact(truth.marks, 1, 0, 1);
    out->nulls = truth.nulls;
    return STATUS_OK;
}

static Status compute_or_look_up(Node *node, const Frame *frame, Vector *out, Error *err)
{
    if (node_reads_codes(node, frame)) {
        Vector codes;
        TRY(node_run(node->only_column, frame, &codes, err));
        if (node_run_by_dictionary(node, frame, &codes, out))
            return STATUS_OK;
    }
    return node_compute(node, frame, out, err);
}

/* Whether several readers would each fetch the same chosen rows. */
static bool is_fetched_repeatedly(const Node *node, const Vector *value)
{
    return node->is_shared && value->rows != NULL && !vector_is_constant(value) &&
           value->form != FORM_PACKED;
}

Status node_run(Node *node, const Frame *frame, Vector *out, Error *err)
{
    const bool is_found = find_result(node, frame, out);
    if (!is_found)
        TRY(compute_or_look_up(node, frame, out, err));
    if (is_fetched_repeatedly(node, out))
        *out = vector_flatten(frame->scratch, out, frame->count);
    else if (is_found)
        return STATUS_OK;
    node->frame_id = frame->id;
    node->value = *out;
    return STATUS_OK;
}

void truth_set_nulls(Truth *truth, const uint8_t *nulls, size_t count)
{
    truth->nulls = truth->wants_nulls ? nulls : NULL;
    if (nulls != NULL)
        movement_kernels()->clear_marks(truth->marks, nulls, count);
}

const uint8_t *nulls_union(Arena *arena, const uint8_t *first, const uint8_t *second, size_t count)
{
    if (first == NULL || second == NULL)
        return first != NULL ? first : second;
    uint8_t *either = arena_copy(arena, first, count);
    movement_kernels()->or_marks(either, second, count);
    return either;
}

Status node_test(Node *node, const Frame *frame, Truth *truth, Error *err)
{
    truth->nulls = NULL;
    if (node->test != NULL && !node->is_shared && !node_reads_codes(node, frame))
        return node->test(node, frame, truth, err);
    Vector result;
    TRY(node_run(node, frame, &result, err));
    vector_copy_integers(&result, frame->count, 1, truth->marks);
    truth_set_nulls(truth, vector_nulls(frame->scratch, &result, frame->count), frame->count);
    return STATUS_OK;
}

/* Errors are rare, so even a node that can fail is tried on all the rows if that is cheaper. */
static bool should_try_all_rows(const Node *node, const Frame *frame, size_t wanted_count)
{
    if (node->arguments.count == 0)
        return true;
    if (node->has_failed)
        return false;
    if (!node->is_costly || node_reads_codes(node, frame))
        return wanted_count * CHEAP_NARROWING_RATIO >= frame->count;
    return !node->can_fail && wanted_count * COSTLY_NARROWING_RATIO >= frame->count;
}

static Frame narrow_frame(const Frame *frame, const uint8_t *wanted, size_t wanted_count)
{
    uint32_t *rows = ARENA_ARRAY(frame->scratch, uint32_t, wanted_count + SELECTION_SLACK);
    Frame narrow = *frame;
    narrow.parent = frame;
    narrow.rows = rows;
    narrow.count = movement_kernels()->marks_to_rows(wanted, frame->count, 0, rows);
    narrow.id = ++*frame->last_id;
    return narrow;
}

Status node_run_where(Node *node, const Frame *frame, const uint8_t *wanted, size_t wanted_count,
                      Vector *out, Error *err)
{
    if (wanted_count == frame->count)
        return node_run(node, frame, out, err);
    if (should_try_all_rows(node, frame, wanted_count)) {
        if (node_run(node, frame, out, err) == STATUS_OK)
            return STATUS_OK;
        node->has_failed = true;
    }
    const Frame narrow = narrow_frame(frame, wanted, wanted_count);
    Vector result;
    TRY(node_run(node, &narrow, &result, err));
    uint32_t *sources = ARENA_ZEROED(frame->scratch, uint32_t, frame->count);
    for (size_t row = 0; row < narrow.count; row++)
        sources[narrow.rows[row]] = (uint32_t)row;
    *out = vector_select(frame->scratch, &result, sources, frame->count);
    return STATUS_OK;
}

static uint8_t *scatter_marks(const Frame *narrow, const uint8_t *marks, uint8_t *restrict out)
{
    memset(out, 0, narrow->parent->count);
    for (size_t row = 0; row < narrow->count; row++)
        out[narrow->rows[row]] = marks[row];
    return out;
}

Status node_test_where(Node *node, const Frame *frame, const uint8_t *wanted, size_t wanted_count,
                       Truth *truth, Error *err)
{
    if (wanted_count == frame->count)
        return node_test(node, frame, truth, err);
    if (should_try_all_rows(node, frame, wanted_count)) {
        if (node_test(node, frame, truth, err) == STATUS_OK)
            return STATUS_OK;
        node->has_failed = true;
    }
    const Frame narrow = narrow_frame(frame, wanted, wanted_count);
    Truth result = {ARENA_ARRAY(frame->scratch, uint8_t, narrow.count),
                    .wants_nulls = truth->wants_nulls};
    TRY(node_test(node, &narrow, &result, err));
    scatter_marks(&narrow, result.marks, truth->marks);
    truth->nulls = NULL;
    if (result.nulls != NULL)
        truth->nulls = scatter_marks(&narrow, result.nulls,
                                     ARENA_ARRAY(frame->scratch, uint8_t, frame->count));
    return STATUS_OK;
}
