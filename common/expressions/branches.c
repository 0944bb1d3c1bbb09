/* CASE and COALESCE. A row stays open until a branch takes it. */
#include "common/expressions/blend.h"
#include "common/expressions/node.h"
#include "common/kernels/movement.h"

typedef struct Choice {
    const Frame *frame;
    uint8_t *open;
    size_t open_count;
    BranchList branches;
} Choice;

static Choice choice_start(const Frame *frame)
{
    return (Choice){frame,
                    memset(ARENA_ARRAY(frame->scratch, uint8_t, frame->count), 1, frame->count),
                    frame->count,
                    {0}};
}

/* Closes the marked rows, all of which are open, and says how many they are. */
static size_t choice_close(Choice *choice, const uint8_t *taken)
{
    const size_t taken_count = movement_kernels()->count_marks(taken, choice->frame->count);
    movement_kernels()->clear_marks(choice->open, taken, choice->frame->count);
    choice->open_count -= taken_count;
    return taken_count;
}

static Status choice_add(Choice *choice, Node *result, const uint8_t *taken, size_t taken_count,
                         Error *err)
{
    if (taken_count == 0)
        return STATUS_OK;
    Branch branch = {.marks = taken};
    TRY(node_run_where(result, choice->frame, taken, taken_count, &branch.value, err));
    LIST_APPEND(choice->frame->scratch, &choice->branches, branch);
    return STATUS_OK;
}

/* Gives the rows that are still open to the node's last argument. */
static Status choice_finish(Choice *choice, const Node *node, Vector *out, Error *err)
{
    Node *last = node->arguments.items[node->arguments.count - 1];
    TRY(choice_add(choice, last, choice->open, choice->open_count, err));
    *out = vectors_blend(choice->frame->scratch, &choice->branches, choice->frame->count);
    return STATUS_OK;
}

static Vector as_codes(const Frame *frame, const Vector *numbers, const Dictionary *labels)
{
    const uint8_t width = width_for_range(numbers->min, numbers->max);
    Vector codes = vector_of_exact(vector_integers(frame->scratch, numbers, frame->count, width),
                                   width, numbers->min, numbers->max);
    codes.form = FORM_CODED;
    codes.dictionary = labels;
    codes.nulls = vector_nulls(frame->scratch, numbers, frame->count);
    return codes;
}

Status run_case(Node *node, const Frame *frame, Vector *out, Error *err)
{
    Choice choice = choice_start(frame);
    Node **arguments = node->arguments.items;
    uint8_t *taken = NULL;
    for (size_t index = 0; index + 1 < node->arguments.count && choice.open_count > 0; index += 2) {
        if (taken == NULL)
            taken = ARENA_ARRAY(frame->scratch, uint8_t, frame->count);
        TRY(node_test_where(arguments[index], frame, choice.open, choice.open_count,
                            &(Truth){.marks = taken}, err));
        movement_kernels()->and_marks(taken, choice.open, frame->count);
        const size_t taken_count = choice_close(&choice, taken);
        TRY(choice_add(&choice, arguments[index + 1], taken, taken_count, err));
        if (taken_count > 0)
            taken = NULL; /* the branch keeps it */
    }
    TRY(choice_finish(&choice, node, out, err));
    if (node->labels != NULL)
        *out = as_codes(frame, out, node->labels);
    return STATUS_OK;
}

Status run_coalesce(Node *node, const Frame *frame, Vector *out, Error *err)
{
    Choice choice = choice_start(frame);
    for (size_t index = 0; index + 1 < node->arguments.count && choice.open_count > 0; index++) {
        Vector value;
        TRY(node_run_where(node->arguments.items[index], frame, choice.open, choice.open_count,
                           &value, err));
        uint8_t *taken = arena_copy(frame->scratch, choice.open, frame->count);
        if (value.nulls != NULL)
            movement_kernels()->clear_marks(
                taken, vector_nulls(frame->scratch, &value, frame->count), frame->count);
        value.nulls = NULL;
        if (choice_close(&choice, taken) > 0)
            LIST_APPEND(frame->scratch, &choice.branches, (Branch){taken, value});
    }
    return choice_finish(&choice, node, out, err);
}
