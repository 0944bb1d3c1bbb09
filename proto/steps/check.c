/* check.c: the step that verifies data files. */
#include "proto/steps/codec.h"

static void *encode_check(PlanEncoder *encoder, const PlanNode *node)
{
    const FilePieceList *pieces = &node->check;
    Wire__Check *wire = protobuf_new(encoder->arena, &wire__check__descriptor);
    wire->n_pieces = pieces->count;
    wire->pieces = protobuf_new_list(encoder->arena, &wire__file_piece__descriptor, pieces->count);
    for (size_t index = 0; index < pieces->count; index++) {
        wire->pieces[index]->file_id = pieces->items[index].file_id;
        wire->pieces[index]->offset = pieces->items[index].offset;
        wire->pieces[index]->length = pieces->items[index].length;
    }
    return wire;
}

static void decode_check(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Check *wire = message;
    FilePieceList pieces = {0};
    for (size_t index = 0; index < wire->n_pieces; index++) {
        const Wire__FilePiece *piece = wire->pieces[index];
        LIST_APPEND(decoder->arena, &pieces,
                    (FilePiece){piece->file_id, piece->offset, piece->length});
    }
    node->check = pieces;
}

const StepKind check_step = {
    .wire_field = offsetof(Wire__Node, check),
    .encode = encode_check,
    .decode = decode_check,
};
