/* plan_table.h: a plan as people read it. It does not refer to the plan that it describes, so a
 * cursor can keep it. */
#pragma once
#include "common/list.h"

/* No text is NULL. */
typedef struct PlanLine {
    size_t depth;
    const char *operation, *name;
    const char *queue, *in_out, *distribution;
    const char *partition_start, *partition_stop;
    NameList predicates;
    double rows, bytes;
    double time_ns; /* estimated, of this step and those below it */
    /* The plan node that does the line's work, and the one whose rows are the line's. */
    uint32_t node_id, counted_node_id;
    bool is_operator, reads_granules;
    /* If the table is measured. */
    uint64_t actual_rows, actual_ns, peak_bytes, spilled_bytes;
    const char *method;
} PlanLine;

typedef struct PlanTable {
    uint32_t hash;
    bool is_parallel, is_partitioned, is_measured;
    LIST(PlanLine) lines;
    NameList hint_report, note; /* laid out, with their headings */
} PlanTable;

/* The optional parts of the report. */
typedef enum {
    SHOW_ROWS = 1 << 0,
    SHOW_BYTES = 1 << 1,
    SHOW_COST = 1 << 2,
    SHOW_PARALLEL = 1 << 3,
    SHOW_PREDICATES = 1 << 4,
    SHOW_HINT_REPORT = 1 << 5,
    SHOW_NOTE = 1 << 6,
    SHOW_PARTITIONS = 1 << 7,
    SHOW_TYPICAL = (1 << 8) - 1,
    SHOW_GRANULE_ACCESS = 1 << 8, /* as a cursor's plan does */
    SHOW_MEMORY = 1 << 9
} PlanPart;

/* Appends the report, with the PlanParts that are set in `parts`. */
void plan_table_format(Arena *arena, const PlanTable *table, unsigned parts, NameList *out);
/* Appends a blank line, the heading and a rule. */
void plan_report_heading(Arena *arena, const char *heading, NameList *out);

/* Long texts are cut short. */
PlanTable plan_table_copy(Arena *arena, const PlanTable *table);
