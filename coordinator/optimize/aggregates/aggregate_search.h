/* aggregate_search.h: how a ListIndex compares the parts of an aggregate step. */
#pragma once
#include "common/list_index.h"

/* Each compares what is computed, and not the column that gets it. */
extern const ItemKind assignment_items;
extern const ItemKind aggregate_items;
