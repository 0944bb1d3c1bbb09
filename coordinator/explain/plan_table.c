#include "coordinator/explain/plan_table.h"

#include "common/buffer.h"
#include "common/types/utf8.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_KEPT_BYTES = 4000 };

static const double ns_per_ms = 1e6, ns_per_second = 1e9;

typedef enum {
    FIELD_ID,
    FIELD_OPERATION,
    FIELD_NAME,
    FIELD_ROWS,
    FIELD_BYTES,
    FIELD_COST,
    FIELD_TIME,
    FIELD_ACTUAL_ROWS,
    FIELD_ACTUAL_TIME,
    FIELD_MEMORY,
    FIELD_SPILLED,
    FIELD_PARTITION_START,
    FIELD_PARTITION_STOP,
    FIELD_QUEUE,
    FIELD_IN_OUT,
    FIELD_DISTRIBUTION,
    FIELD_METHOD,
    FIELD_COUNT
} Field;

static const struct {
    const char *heading;
    unsigned part;
    bool is_number, is_measured;
} fields[FIELD_COUNT] = {
    [FIELD_ID] = {"Id", .is_number = true},
    [FIELD_OPERATION] = {"Operation"},
    [FIELD_NAME] = {"Name"},
    [FIELD_ROWS] = {"Rows", SHOW_ROWS, .is_number = true},
    [FIELD_BYTES] = {"Bytes", SHOW_BYTES, .is_number = true},
    [FIELD_COST] = {"Cost (%CPU)", SHOW_COST, .is_number = true},
    [FIELD_TIME] = {"Time", SHOW_COST},
    [FIELD_ACTUAL_ROWS] = {"A-Rows", .is_number = true, .is_measured = true},
    [FIELD_ACTUAL_TIME] = {"A-Time (ms)", .is_number = true, .is_measured = true},
    [FIELD_MEMORY] = {"Used-Mem", SHOW_MEMORY, .is_number = true, .is_measured = true},
    [FIELD_SPILLED] = {"Used-Tmp", .is_number = true, .is_measured = true},
    [FIELD_PARTITION_START] = {"Pstart", SHOW_PARTITIONS, .is_number = true},
    [FIELD_PARTITION_STOP] = {"Pstop", SHOW_PARTITIONS, .is_number = true},
    [FIELD_QUEUE] = {"TQ", SHOW_PARALLEL},
    [FIELD_IN_OUT] = {"IN-OUT", SHOW_PARALLEL},
    [FIELD_DISTRIBUTION] = {"PQ Distrib", SHOW_PARALLEL},
    [FIELD_METHOD] = {"Method", .is_measured = true},
};

typedef struct TableRow {
    const char *cells[FIELD_COUNT];
} TableRow;

typedef struct Layout {
    Arena *arena;
    const PlanTable *table;
    unsigned parts;
    NameList *lines;
    bool has_spilled;
} Layout;

static void add_rule(Arena *arena, size_t length, NameList *out)
{
    LIST_APPEND(arena, out, memset(arena_allocate_zeroed(arena, length + 1), '-', length));
}

void plan_report_heading(Arena *arena, const char *heading, NameList *out)
{
    LIST_APPEND(arena, out, "");
    LIST_APPEND(arena, out, heading);
    add_rule(arena, strlen(heading), out);
}

static const char *format_estimate(Arena *arena, double amount)
{
    static const char *const suffixes[] = {"", "K", "M", "G", "T", "P", "E"};
    size_t power = 0;
    for (; round(amount) >= 100000 && power + 1 < COUNT_OF(suffixes); power++)
        amount /= 1000;
    return arena_format(arena, "%.5g%s", amount > 0 && amount < 1 ? 1 : round(amount),
                        suffixes[power]);
}

static const char *format_time(Arena *arena, double time_ns)
{
    enum { MINUTE = 60, HOUR = 3600, LONGEST = 1000 * HOUR - 1 };
    const unsigned seconds = (unsigned)fmin(fmax(ceil(time_ns / ns_per_second), 1), LONGEST);
    return arena_format(arena, "%02u:%02u:%02u", seconds / HOUR, seconds % HOUR / MINUTE,
                        seconds % MINUTE);
}

static NameList predicates_of(const Layout *layout, const PlanLine *line)
{
    NameList predicates = {0};
    if ((layout->parts & SHOW_PREDICATES) == 0)
        return predicates;
    if (line->reads_granules && (layout->parts & SHOW_GRANULE_ACCESS) != 0)
        LIST_APPEND(layout->arena, &predicates, "access(:Z>=:Z AND :Z<=:Z)");
    LIST_EXTEND(layout->arena, &predicates, &line->predicates);
    return predicates;
}

static TableRow row_of_line(const Layout *layout, size_t id)
{
    Arena *arena = layout->arena;
    const PlanLine *line = &layout->table->lines.items[id];
    const char mark = predicates_of(layout, line).count > 0 ? '*' : ' ';
    /* The optimizer counts processor time alone. */
    const char *cost = format_estimate(arena, fmax(line->time_ns / ns_per_ms, 1));
    return (TableRow){{
        [FIELD_ID] = arena_format(arena, "%c%3zu", mark, id),
        [FIELD_OPERATION] = arena_format(arena, "%*s%s", (int)line->depth, "", line->operation),
        [FIELD_NAME] = line->name,
        [FIELD_ROWS] = format_estimate(arena, line->rows),
        [FIELD_BYTES] = line->bytes > 0 ? format_estimate(arena, line->bytes) : "",
        [FIELD_COST] = arena_format(arena, "%s (100)", cost),
        [FIELD_TIME] = format_time(arena, line->time_ns),
        [FIELD_ACTUAL_ROWS] = arena_format(arena, "%" PRIu64, line->actual_rows),
        [FIELD_ACTUAL_TIME] = line->is_operator
                                  ? arena_format(arena, "%.2f", (double)line->actual_ns / ns_per_ms)
                                  : "",
        [FIELD_MEMORY] =
            line->peak_bytes > 0 ? format_estimate(arena, (double)line->peak_bytes) : "",
        [FIELD_SPILLED] =
            line->spilled_bytes > 0 ? format_estimate(arena, (double)line->spilled_bytes) : "",
        [FIELD_PARTITION_START] = line->partition_start,
        [FIELD_PARTITION_STOP] = line->partition_stop,
        [FIELD_QUEUE] = line->queue,
        [FIELD_IN_OUT] = line->in_out,
        [FIELD_DISTRIBUTION] = line->distribution,
        [FIELD_METHOD] = line->method,
    }};
}

static bool has_spilled(const PlanTable *table)
{
    FOR_EACH (line, &table->lines)
        if (line->spilled_bytes > 0)
            return true;
    return false;
}

static bool shows_field(const Layout *layout, Field field)
{
    if (field == FIELD_SPILLED)
        return layout->has_spilled;
    return (!fields[field].is_measured || layout->table->is_measured) &&
           (fields[field].part & ~layout->parts) == 0;
}

static const char *format_row(const Layout *layout, const TableRow *row, const size_t *widths)
{
    Buffer line = {0};
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (!shows_field(layout, field))
            continue;
        const char *cell = row->cells[field];
        const int padding = (int)(widths[field] - utf8_length(text_of(cell)));
        const int before = fields[field].is_number ? padding : 0;
        buffer_format(&line, "|%s%*s%s%*s ", field == FIELD_ID ? "" : " ", before, "", cell,
                      padding - before, "");
    }
    const char *text = arena_format(layout->arena, "%s|", buffer_string(&line));
    buffer_destroy(&line);
    return text;
}

static void add_table(const Layout *layout)
{
    Arena *arena = layout->arena;
    const size_t row_count = layout->table->lines.count + 1;
    TableRow *rows = ARENA_ZEROED(arena, TableRow, row_count);
    for (Field field = 0; field < FIELD_COUNT; field++)
        rows[0].cells[field] = fields[field].heading;
    for (size_t row = 1; row < row_count; row++)
        rows[row] = row_of_line(layout, row - 1);

    size_t widths[FIELD_COUNT] = {0};
    for (Field field = 0; field < FIELD_COUNT; field++)
        for (size_t row = 0; row < row_count; row++)
            widths[field] = MAX(widths[field], utf8_length(text_of(rows[row].cells[field])));

    const char *headings = format_row(layout, &rows[0], widths);
    add_rule(arena, strlen(headings), layout->lines);
    LIST_APPEND(arena, layout->lines, headings);
    add_rule(arena, strlen(headings), layout->lines);
    for (size_t row = 1; row < row_count; row++)
        LIST_APPEND(arena, layout->lines, format_row(layout, &rows[row], widths));
    add_rule(arena, strlen(headings), layout->lines);
}

static void add_predicates(const Layout *layout)
{
    Arena *arena = layout->arena;
    const size_t first_line = layout->lines->count;
    for (size_t id = 0; id < layout->table->lines.count; id++) {
        const char *margin = arena_format(arena, "%4zu - ", id);
        const NameList predicates = predicates_of(layout, &layout->table->lines.items[id]);
        FOR_EACH (predicate, &predicates) {
            if (layout->lines->count == first_line)
                plan_report_heading(
                    arena, "Predicate Information (identified by operation id):", layout->lines);
            LIST_APPEND(arena, layout->lines, arena_format(arena, "%s%s", margin, *predicate));
            margin = "       ";
        }
    }
}

void plan_table_format(Arena *arena, const PlanTable *table, unsigned parts, NameList *out)
{
    const unsigned absent =
        (table->is_parallel ? 0U : SHOW_PARALLEL) | (table->is_partitioned ? 0U : SHOW_PARTITIONS);
    const Layout layout = {arena, table, parts & ~absent, out, has_spilled(table)};
    LIST_APPEND(arena, out, arena_format(arena, "Plan hash value: %" PRIu32, table->hash));
    LIST_APPEND(arena, out, "");
    add_table(&layout);
    add_predicates(&layout);
    if ((parts & SHOW_HINT_REPORT) != 0)
        LIST_EXTEND(arena, out, &table->hint_report);
    if ((parts & SHOW_NOTE) != 0)
        LIST_EXTEND(arena, out, &table->note);
}

static const char *keep_text(Arena *arena, const char *string)
{
    const Text kept = utf8_prefix_within(text_of(string), MOST_KEPT_BYTES);
    return kept.length > 0 ? arena_string(arena, kept.bytes, kept.length) : "";
}

static NameList keep_texts(Arena *arena, const NameList *texts)
{
    NameList kept = {0};
    FOR_EACH (text, texts)
        LIST_APPEND(arena, &kept, keep_text(arena, *text));
    return kept;
}

PlanTable plan_table_copy(Arena *arena, const PlanTable *table)
{
    PlanTable copy = *table;
    copy.lines.items = arena_copy(arena, table->lines.items, table->lines.count * sizeof(PlanLine));
    copy.lines.capacity = copy.lines.count;
    FOR_EACH (line, &copy.lines) {
        const char **texts[] = {&line->operation,       &line->name,          &line->queue,
                                &line->in_out,          &line->distribution,  &line->method,
                                &line->partition_start, &line->partition_stop};
        for (size_t index = 0; index < COUNT_OF(texts); index++)
            *texts[index] = keep_text(arena, *texts[index]);
        line->predicates = keep_texts(arena, &line->predicates);
    }
    copy.hint_report = keep_texts(arena, &table->hint_report);
    copy.note = keep_texts(arena, &table->note);
    return copy;
}
