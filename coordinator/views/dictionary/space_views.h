/* space_views.h: the columns of other views that say how an object is stored. */
#pragma once
#include "coordinator/views/view.h"
#include "storage/table.h"

#define ATTRIBUTE_COLUMNS                                                                  \
    {"logging", TYPE_TEXT}, {"initial_extent", TYPE_BIGINT}, {"next_extent", TYPE_BIGINT}, \
        {"min_extents", TYPE_BIGINT}, {"max_extents", TYPE_BIGINT},
void put_attributes(RowWriter *writer, const SegmentAttributes *attributes);

/* `own` is a partition's, or NULL. */
void put_tablespace(RowWriter *writer, const char *own, const SegmentAttributes *inherited);
