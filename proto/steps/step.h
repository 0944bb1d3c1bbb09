/* step.h: what every layer needs to know of a kind of plan step. Each file of this folder describes
 * one, or a few that share their node. */
#pragma once
#include "proto/plan.h"

/* Is shown each place where a node names a column, outside the fields that all nodes have.
 * Any function may be NULL. */
typedef struct ColumnVisitor {
    void *context;
    void (*uses)(void *context, ColumnId *column); /* a column of an input */
    void (*evaluates)(void *context, const Expr **expr);
    void (*defines)(void *context, ColumnId *column);
    void (*mentions)(void *context, ColumnId *column); /* any other */
    /* Only a visitor that has this arena may write. What a shallow copy of the node would share
     * with it is first copied there. */
    Arena *copies;
} ColumnVisitor;

typedef struct PlanEncoder PlanEncoder;
typedef struct PlanDecoder PlanDecoder;

typedef struct StepKind {
    const char *operation; /* for EXPLAIN; NULL where that depends on the node */
    const char *noun;      /* for the errors of a step that spills */
    bool hides_inputs;     /* it passes on none of its inputs' columns */
    bool defines_outputs;  /* its columns are named in `outputs` alone */
    /* The rest is absent from a step that has no member in PlanNode's union. */
    void (*visit_columns)(PlanNode *node, const ColumnVisitor *visitor);
    size_t wire_field; /* where a Wire__Node points to the message that these two make and read */
    void *(*encode)(PlanEncoder *encoder, const PlanNode *node);
    void (*decode)(PlanDecoder *decoder, const void *message, PlanNode *node);
} StepKind;

RETURNS_NONNULL const StepKind *step_kind(const PlanNode *node);

/* Adds to *columns, without repeats, those that the node's own work reads: its conditions, filter
 * uses, keys, assignments, arguments and sources, but not the `outputs` that it only passes on. */
void plan_node_used_columns(Arena *arena, const PlanNode *node, ColumnList *columns);
/* Appends the columns that the node defines. */
void plan_node_defined_columns(Arena *arena, const PlanNode *node, ColumnList *columns);
/* Shows a visitor that writes every column of the node, its outputs and conditions too. */
void plan_node_rewrite_columns(PlanNode *node, const ColumnVisitor *visitor);
/* How many of its inputs, from the first on, give columns that the node can pass on. */
size_t passed_input_count(const PlanNode *node);
