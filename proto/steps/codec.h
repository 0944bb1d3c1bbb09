/* codec.h: the parts that steps' messages are made of.
 *
 * protobuf-c's fields are not const, hence the encoders' casts; packing only reads them.
 * Decoders check every number that indexes something. A bad one marks the PlanDecoder and is
 * replaced, so that decoding can go on to the one test at the end. */
#pragma once
#include "common/text_set.h"
#include "proto/plan.pb-c.h"
#include "proto/protobuf.h"
#include "proto/steps/step.h"

struct PlanEncoder {
    const Plan *plan;
    Arena *arena;
    TextSet expr_addresses; /* numbered as `expressions` */
    LIST(Wire__Expr *) expressions;
    LIST(Wire__Dfo *) dfos;
};

struct PlanDecoder {
    Arena *arena;
    Plan *plan;
    ExprList expressions;
    PlanNode **nodes; /* by id; NULL until decoded, and again once a parent has taken it */
    bool is_malformed;
    bool lacks_zone; /* this host's tzdata does, as `err` says */
    Error *err;
};

static inline bool decode_require(PlanDecoder *decoder, bool condition)
{
    decoder->is_malformed |= !condition;
    return condition;
}

static inline uint32_t decode_below(PlanDecoder *decoder, uint32_t number, size_t limit)
{
    return decode_require(decoder, number < limit) ? number : 0;
}

static inline ColumnId decode_column(PlanDecoder *decoder, uint32_t column)
{
    return decode_below(decoder, column, decoder->plan->columns.count);
}

static inline uint32_t decode_filter_id(PlanDecoder *decoder, uint32_t filter_id)
{
    return decode_below(decoder, filter_id, (size_t)decoder->plan->filter_count + 1);
}

uint32_t *encode_columns(const ColumnList *columns, size_t *count);
ColumnList decode_columns(PlanDecoder *decoder, uint32_t *columns, size_t count);

Wire__Type *encode_type(PlanEncoder *encoder, Type type);
Type decode_type(PlanDecoder *decoder, const Wire__Type *wire);

void encode_value(Type type, Value value, Wire__Value *wire);
Value decode_value(const Wire__Value *wire);

/* An expression travels once, however many nodes share it, and is then named by its number. */
uint32_t encode_expr(PlanEncoder *encoder, const Expr *expr);
/* Reads them all, before any node. */
void decode_expressions(PlanDecoder *decoder, const Wire__Plan *wire);
const Expr *decode_expr(PlanDecoder *decoder, uint32_t number);

uint32_t *encode_exprs(PlanEncoder *encoder, const ExprList *exprs, size_t *count);
ExprList decode_exprs(PlanDecoder *decoder, const uint32_t *numbers, size_t count);

Wire__Assignment **encode_assignments(PlanEncoder *encoder, const AssignmentList *list,
                                      size_t *count);
AssignmentList decode_assignments(PlanDecoder *decoder, Wire__Assignment *const *wire,
                                  size_t count);

Wire__SortKey **encode_sort_keys(PlanEncoder *encoder, const SortKeyList *keys, size_t *count);
SortKeyList decode_sort_keys(PlanDecoder *decoder, Wire__SortKey *const *wire, size_t count);

Wire__Placement *encode_placement(PlanEncoder *encoder, Placement placement);
Placement decode_placement(PlanDecoder *decoder, const Wire__Placement *wire);

/* In scan.c. A change holds a scan too. */
Wire__Scan *encode_scan_node(PlanEncoder *encoder, const ScanNode *scan);
ScanNode decode_scan_node(PlanDecoder *decoder, const Wire__Scan *wire);
