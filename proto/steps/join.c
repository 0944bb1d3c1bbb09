/* join.c: the step that joins two inputs. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_join(PlanNode *node, const ColumnVisitor *visitor)
{
    JoinNode *join = &node->join;
    VISIT_UNSHARE(visitor, &join->keys);
    FOR_EACH (key, &join->keys)
        for (size_t side = 0; side < 2; side++)
            visit_expr(visitor, &key->sides[side]);
    if (join->kind == JOIN_MARK)
        visit_column(visitor, visitor->defines, &join->mark);
}

static void *encode_join(PlanEncoder *encoder, const PlanNode *node)
{
    const JoinNode *join = &node->join;
    Wire__Join *wire = protobuf_new(encoder->arena, &wire__join__descriptor);
    wire->kind = join->kind;
    wire->n_keys = join->keys.count;
    wire->keys = protobuf_new_list(encoder->arena, &wire__join_key__descriptor, wire->n_keys);
    for (size_t index = 0; index < wire->n_keys; index++) {
        const JoinKey *key = &join->keys.items[index];
        wire->keys[index]->left = encode_expr(encoder, key->sides[0]);
        wire->keys[index]->right = encode_expr(encoder, key->sides[1]);
        wire->keys[index]->nulls_match = key->nulls_match;
        wire->keys[index]->filter_id = key->filter_id;
    }
    wire->mark = join->mark;
    wire->build_input = join->build_input;
    wire->is_merge = join->is_merge;
    wire->is_loop = join->is_loop;
    wire->is_build_partial = join->is_build_partial;
    return wire;
}

static void decode_join(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Join *wire = message;
    JoinNode join = {.kind = decode_below(decoder, wire->kind, JOIN_SINGLE + 1),
                     .mark = wire->kind == JOIN_MARK ? decode_column(decoder, wire->mark) : 0,
                     .build_input = decode_below(decoder, wire->build_input, 2),
                     .is_build_partial = wire->is_build_partial,
                     .is_merge = wire->is_merge,
                     .is_loop = wire->is_loop};
    for (size_t index = 0; index < wire->n_keys; index++) {
        const Wire__JoinKey *key = wire->keys[index];
        LIST_APPEND(
            decoder->arena, &join.keys,
            (JoinKey){.sides = {decode_expr(decoder, key->left), decode_expr(decoder, key->right)},
                      .nulls_match = key->nulls_match,
                      .filter_id = decode_filter_id(decoder, key->filter_id)});
    }
    node->join = join;
}

const StepKind join_step = {
    .noun = "a join",
    .visit_columns = visit_join,
    .wire_field = offsetof(Wire__Node, join),
    .encode = encode_join,
    .decode = decode_join,
};
