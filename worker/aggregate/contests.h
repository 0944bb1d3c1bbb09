/* contests.h: arg_min, first and their like, for one server. Each keeps the least or greatest of
 * items that hold a row's keys and value (common/aggregates/ranked.c). Few rows can win, so each
 * group's best first key is found from the columns, and only the rows that have it become items. */
#pragma once
#include "worker/aggregate/group_table.h"

typedef struct Contests Contests;

/* Whether it is such an aggregate. The caller evaluates a NULL in place of its argument. */
bool aggregate_is_contest(const Aggregate *aggregate);

/* For those of the node's aggregates, which may be none. It lives as long as the arena. */
RETURNS_NONNULL Contests *contests_create(Arena *arena, const AggregateNode *node,
                                          const ColumnList *layout);

/* Computes the keys and values of an input batch, for one of the two below. */
MUST_CHECK Status contests_evaluate(Contests *contests, const Batch *input, Arena *scratch,
                                    Error *err);
/* Adds the rows that may win to the table, which has just taken the rest of the batch. */
MUST_CHECK Status contests_add_leaders(Contests *contests, GroupTable *table, Arena *scratch,
                                       Error *err);
/* Puts every row's item in its aggregate's column, in place of the NULL. */
MUST_CHECK Status contests_fill_columns(Contests *contests, Batch *rows, Arena *scratch,
                                        Error *err);
