/* Every number that indexes something is checked. A bad one marks the decoder and is replaced, so
 * that decoding can go on to the one test at the end. */
#include "common/expressions/function.h"
#include "proto/csv_input.h"
#include "proto/export_node.h"
#include "proto/external_scan.h"
#include "proto/plan.pb-c.h"
#include "proto/plan_codec.h"
#include "proto/stored_codec.h"

typedef struct Decoder {
    Arena *arena;
    Plan *plan;
    ExprList expressions;
    PlanNode **nodes; /* by id; NULL until decoded, and again once a parent has taken it */
    bool is_malformed;
    bool lacks_zone; /* this host's tzdata does, as `err` says */
    Error *err;
} Decoder;

static bool require(Decoder *decoder, bool condition)
{
    decoder->is_malformed |= !condition;
    return condition;
}

static uint32_t below(Decoder *decoder, uint32_t number, size_t limit)
{
    return require(decoder, number < limit) ? number : 0;
}

static ColumnId decode_column(Decoder *decoder, uint32_t column)
{
    return below(decoder, column, decoder->plan->columns.count);
}

static uint32_t decode_filter_id(Decoder *decoder, uint32_t filter_id)
{
    return below(decoder, filter_id, (size_t)decoder->plan->filter_count + 1);
}

static ColumnList decode_columns(Decoder *decoder, uint32_t *columns, size_t count)
{
    for (size_t index = 0; index < count; index++)
        columns[index] = decode_column(decoder, columns[index]);
    return (ColumnList){columns, count, count};
}

static Type decode_type(Decoder *decoder, const Wire__Type *wire)
{
    ZoneId zone = ZONE_UTC;
    if (wire->zone != NULL && time_zone_find(text_of(wire->zone), &zone, decoder->err) != STATUS_OK)
        decoder->lacks_zone = true;
    return (Type){.id = below(decoder, wire->id, TYPE_ID_COUNT),
                  .precision = (uint8_t)wire->precision,
                  .scale = (uint8_t)wire->scale,
                  .trims_zeros = wire->trims_zeros,
                  .max_length = wire->max_length,
                  .element = below(decoder, wire->element, TYPE_ID_COUNT),
                  .zone = decoder->lacks_zone ? ZONE_UTC : zone};
}

static Value decode_value(const Wire__Value *wire)
{
    if (wire->has_exact_low)
        return (Value){.exact =
                           (Int128)((UInt128)wire->exact_high << 64 | (uint64_t)wire->exact_low)};
    if (wire->has_real)
        return (Value){.real = wire->real};
    if (!wire->has_text)
        return (Value){.is_null = true};
    return (Value){
        .text = {wire->text.len > 0 ? (const char *)wire->text.data : "", wire->text.len}};
}

static const Expr *find_expr(Decoder *decoder, uint32_t number)
{
    if (!require(decoder, number < decoder->expressions.count))
        return NULL;
    return decoder->expressions.items[number];
}

static ExprList find_exprs(Decoder *decoder, const uint32_t *numbers, size_t count)
{
    ExprList exprs = {0};
    for (size_t index = 0; index < count; index++)
        LIST_APPEND(decoder->arena, &exprs, find_expr(decoder, numbers[index]));
    return exprs;
}

static const Expr *decode_expr(Decoder *decoder, const Wire__Expr *wire)
{
    Expr *expr = ARENA_NEW(decoder->arena, Expr);
    expr->kind = below(decoder, wire->kind, EXPR_CALL + 1);
    expr->type = decode_type(decoder, wire->type);
    expr->arguments = find_exprs(decoder, wire->arguments, wire->n_arguments);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        if (require(decoder, wire->value != NULL))
            expr->value = decode_value(wire->value);
        break;
    case EXPR_COLUMN:
        expr->column = decode_column(decoder, wire->detail);
        break;
    case EXPR_COMPARE:
        expr->comparison = below(decoder, wire->detail, COMPARE_DISTINCT + 1);
        break;
    case EXPR_CALL:
        expr->function = function_at(below(decoder, wire->detail, function_count()));
        break;
    case EXPR_CAST:
        expr->is_assignment = wire->detail != 0;
        break;
    default:
        break;
    }
    return expr;
}

static AssignmentList decode_assignments(Decoder *decoder, Wire__Assignment *const *wire,
                                         size_t count)
{
    AssignmentList assignments = {0};
    for (size_t index = 0; index < count; index++)
        LIST_APPEND(decoder->arena, &assignments,
                    (Assignment){decode_column(decoder, wire[index]->column),
                                 find_expr(decoder, wire[index]->expr)});
    return assignments;
}

static SortKeyList decode_sort_keys(Decoder *decoder, Wire__SortKey *const *wire, size_t count)
{
    SortKeyList keys = {0};
    for (size_t index = 0; index < count; index++)
        LIST_APPEND(decoder->arena, &keys,
                    (SortKey){.column = decode_column(decoder, wire[index]->column),
                              .is_descending = wire[index]->is_descending,
                              .nulls_first = wire[index]->nulls_first});
    return keys;
}

static Placement decode_placement(Decoder *decoder, const Wire__Placement *wire)
{
    return (Placement){below(decoder, wire->team, TEAM_COUNT), wire->is_single_worker,
                       wire->is_single_server};
}

static void unpack_rows(Decoder *decoder, ProtobufCBinaryData bytes, ExtentList *extents,
                        RowStore *store)
{
    const Stored__Rows *rows =
        protobuf_unpack(decoder->arena, &stored__rows__descriptor, protobuf_text(bytes));
    require(decoder, rows != NULL && stored_rows_decode(decoder->arena, rows, extents, store));
}

static const IndexAccess *decode_access(Decoder *decoder, const Wire__IndexAccess *wire)
{
    IndexAccess *access = ARENA_NEW(decoder->arena, IndexAccess);
    *access = (IndexAccess){.index_id = wire->index_id,
                            .join_keys = {wire->join_keys, wire->n_join_keys, wire->n_join_keys}};
    unpack_rows(decoder, wire->rows, &access->extents, &access->store);
    for (size_t key = 0; key < wire->n_key_types; key++)
        LIST_APPEND(decoder->arena, &access->key_types, decode_type(decoder, wire->key_types[key]));
    for (size_t low = 0; low + 1 < wire->n_bounds; low += 2)
        LIST_APPEND(
            decoder->arena, &access->ranges,
            (EntryRange){protobuf_text(wire->bounds[low]), protobuf_text(wire->bounds[low + 1])});
    return access;
}

static SourceFileList decode_source_files(Decoder *decoder, Wire__SourceFile *const *wire,
                                          size_t count)
{
    SourceFileList files = {0};
    for (size_t index = 0; index < count; index++)
        LIST_APPEND(decoder->arena, &files,
                    (SourceFile){.path = wire[index]->path,
                                 .name = wire[index]->name,
                                 .bytes = wire[index]->bytes,
                                 .version = wire[index]->version});
    return files;
}

static ExternalScan *decode_external(Decoder *decoder, const Wire__ExternalScan *wire)
{
    ExternalScan *scan = ARENA_NEW(decoder->arena, ExternalScan);
    const size_t place_count = wire->places.len / sizeof(GroupPlace);
    *scan = (ExternalScan){.files = decode_source_files(decoder, wire->files, wire->n_files),
                           .places = {(GroupPlace *)wire->places.data, place_count, place_count},
                           .may_cache = wire->may_cache,
                           .gives_digests = wire->gives_digests};
    for (size_t index = 0; index < wire->n_types; index++)
        LIST_APPEND(decoder->arena, &scan->types, decode_type(decoder, wire->types[index]));
    FOR_EACH (place, &scan->places)
        require(decoder, place->file < scan->files.count);
    return scan;
}

static ScanNode decode_scan(Decoder *decoder, const Wire__Scan *wire)
{
    ScanNode scan = {.table_name = wire->table_name,
                     .table_id = wire->table_id,
                     .table_row_bytes = wire->table_row_bytes,
                     .read_row_bytes = wire->read_row_bytes,
                     .alias = wire->alias,
                     .columns = decode_columns(decoder, wire->columns, wire->n_columns),
                     .ordinals = {wire->ordinals, wire->n_ordinals, wire->n_ordinals}};
    require(decoder, wire->n_ordinals == wire->n_columns);
    unpack_rows(decoder, wire->rows, &scan.extents, &scan.store);
    scan.access = wire->access != NULL ? decode_access(decoder, wire->access) : NULL;
    scan.external = wire->external != NULL ? decode_external(decoder, wire->external) : NULL;
    scan.partitions.scheme =
        partition_scheme_unpack(decoder->arena, protobuf_text(wire->partitioning));
    if (wire->has_only_rows) {
        RowSet *only_rows = ARENA_NEW(decoder->arena, RowSet);
        require(decoder, row_set_unpack(decoder->arena, protobuf_text(wire->only_rows), only_rows));
        scan.only_rows = only_rows;
    }
    return scan;
}

static ValuesNode decode_values(Decoder *decoder, const Wire__Values *wire)
{
    require(decoder, wire->n_values == (UInt128)wire->row_count * wire->n_columns);
    Value *values = ARENA_ARRAY(decoder->arena, Value, wire->n_values);
    for (size_t index = 0; index < wire->n_values; index++)
        values[index] = decode_value(wire->values[index]);
    return (ValuesNode){.name = wire->name,
                        .columns = decode_columns(decoder, wire->columns, wire->n_columns),
                        .row_count = wire->row_count,
                        .values = values};
}

static SeriesNode decode_series(Decoder *decoder, const Wire__Series *wire)
{
    return (SeriesNode){.column = decode_column(decoder, wire->column),
                        .start = wire->start,
                        .step = wire->step,
                        .row_count = wire->row_count};
}

static FilePieceList decode_check(Decoder *decoder, const Wire__Check *wire)
{
    FilePieceList pieces = {0};
    for (size_t index = 0; index < wire->n_pieces; index++) {
        const Wire__FilePiece *piece = wire->pieces[index];
        LIST_APPEND(decoder->arena, &pieces,
                    (FilePiece){piece->file_id, piece->offset, piece->length});
    }
    return pieces;
}

static CsvNode decode_csv(Decoder *decoder, const Wire__Csv *wire)
{
    const CsvNode csv = {.input = csv_input_unpack(decoder->arena, protobuf_text(wire->input)),
                         .purpose = wire->purpose,
                         .columns = decode_columns(decoder, wire->columns, wire->n_columns)};
    require(decoder, csv.input != NULL && wire->purpose <= CSV_GIVES_REJECTS &&
                         (csv.purpose != CSV_GIVES_ROWS ||
                          csv.columns.count == csv.input->columns.count + 1));
    return csv;
}

static JoinNode decode_join(Decoder *decoder, const Wire__Join *wire)
{
    JoinNode join = {.kind = below(decoder, wire->kind, JOIN_SINGLE + 1),
                     .mark = wire->kind == JOIN_MARK ? decode_column(decoder, wire->mark) : 0,
                     .build_input = below(decoder, wire->build_input, 2),
                     .is_build_partial = wire->is_build_partial,
                     .is_merge = wire->is_merge,
                     .is_loop = wire->is_loop};
    for (size_t index = 0; index < wire->n_keys; index++) {
        const Wire__JoinKey *key = wire->keys[index];
        LIST_APPEND(
            decoder->arena, &join.keys,
            (JoinKey){.sides = {find_expr(decoder, key->left), find_expr(decoder, key->right)},
                      .nulls_match = key->nulls_match,
                      .filter_id = decode_filter_id(decoder, key->filter_id)});
    }
    return join;
}

static AggregateNode decode_aggregation(Decoder *decoder, const Wire__Aggregation *wire)
{
    AggregateNode node = {.keys = decode_assignments(decoder, wire->keys, wire->n_keys),
                          .is_partial = wire->is_partial,
                          .is_input_sorted = wire->is_input_sorted,
                          .marks_whole_groups = wire->marks_whole_groups};
    for (size_t index = 0; index < wire->n_aggregates; index++) {
        const Wire__Aggregate *item = wire->aggregates[index];
        const Expr *argument = item->has_argument ? find_expr(decoder, item->argument) : NULL;
        LIST_APPEND(decoder->arena, &node.aggregates,
                    (Aggregate){.kind = below(decoder, item->kind, AGGREGATE_ANY + 1),
                                .column = decode_column(decoder, item->column),
                                .argument = argument,
                                .is_distinct = item->is_distinct});
    }
    return node;
}

static LimitNode decode_limit(const Wire__Limit *wire)
{
    return (LimitNode){.offset = wire->offset, .limit = wire->limit};
}

static SortNode decode_sort(Decoder *decoder, const Wire__Sort *wire)
{
    return (SortNode){.keys = decode_sort_keys(decoder, wire->keys, wire->n_keys),
                      .window = decode_limit(wire->window),
                      .emits_in_order = wire->emits_in_order,
                      .filter_id = decode_filter_id(decoder, wire->filter_id)};
}

static WindowCall decode_window_call(Decoder *decoder, const Wire__WindowCall *wire)
{
    WindowCall call = {.kind = below(decoder, wire->kind, WINDOW_KIND_COUNT),
                       .column = decode_column(decoder, wire->column),
                       .frame = {below(decoder, wire->unit, FRAME_UNIT_COUNT),
                                 {below(decoder, wire->start, EDGE_KIND_COUNT),
                                  below(decoder, wire->end, EDGE_KIND_COUNT)},
                                 below(decoder, wire->exclusion, EXCLUSION_COUNT)},
                       .ignores_nulls = wire->ignores_nulls,
                       .is_descending = wire->is_descending,
                       .is_distinct = wire->is_distinct};
    if (!require(decoder, wire->n_operands == OPERAND_COUNT))
        return call;
    for (size_t role = 0; role < OPERAND_COUNT; role++) {
        const Wire__WindowOperand *operand = wire->operands[role];
        call.operands[role] = (WindowOperand){
            operand->has_column, decode_column(decoder, operand->column), operand->constant};
    }
    return call;
}

static WindowNode decode_window(Decoder *decoder, const Wire__Window *wire)
{
    WindowNode node = {.keys = decode_sort_keys(decoder, wire->keys, wire->n_keys),
                       .partition_count = below(decoder, wire->partition_count, wire->n_keys + 1),
                       .spans_workers = wire->spans_workers,
                       .is_partial = wire->is_partial,
                       .limited_rank = below(decoder, wire->limited_rank, WINDOW_KIND_COUNT),
                       .rank_limit = wire->rank_limit};
    for (size_t index = 0; index < wire->n_calls; index++)
        LIST_APPEND(decoder->arena, &node.calls, decode_window_call(decoder, wire->calls[index]));
    return node;
}

static DrawNode decode_draw(Decoder *decoder, const Wire__Draw *wire)
{
    return (DrawNode){.number = decode_column(decoder, wire->number),
                      .seed = wire->seed,
                      .block_bits = below(decoder, wire->block_bits, 32),
                      .has_place = wire->has_place,
                      .place = decode_column(decoder, wire->place)};
}

static UnionNode decode_union(Decoder *decoder, const Wire__UnionAll *wire)
{
    UnionNode node = {.recursion = wire->recursion, .is_distinct = wire->is_distinct};
    for (size_t index = 0; index < wire->n_sources; index++) {
        const Wire__UnionSource *source = wire->sources[index];
        LIST_APPEND(decoder->arena, &node.sources,
                    decode_columns(decoder, source->columns, source->n_columns));
    }
    return node;
}

static SharedScanNode decode_shared_scan(Decoder *decoder, const Wire__SharedScan *wire)
{
    return (SharedScanNode){.index = below(decoder, wire->index, decoder->plan->shared.count),
                            .sources = decode_columns(decoder, wire->sources, wire->n_sources)};
}

static ChangeNode *decode_change(Decoder *decoder, const Wire__Change *wire, size_t column_count)
{
    ChangeNode *change = ARENA_NEW(decoder->arena, ChangeNode);
    *change = (ChangeNode){.verb = below(decoder, wire->verb, VERB_MERGE + 1),
                           .deletes = wire->deletes != 0,
                           .updates = wire->updates != 0,
                           .inserts = wire->inserts != 0,
                           .deleted_id = decode_column(decoder, wire->deleted_id),
                           .updated_address = decode_column(decoder, wire->updated_address),
                           .assigned = {wire->assigned, wire->n_assigned, wire->n_assigned},
                           .may_patch = wire->may_patch != 0,
                           .is_in_scan_order = wire->is_in_scan_order != 0,
                           .shares_extents = wire->shares_extents != 0,
                           .first_patch_file_id = wire->first_patch_file_id};
    FOR_EACH (ordinal, &change->assigned)
        require(decoder, *ordinal < column_count);
    require(decoder, change->updates == (wire->stored != NULL));
    if (wire->stored != NULL)
        change->stored = decode_scan(decoder, wire->stored);
    return change;
}

static LoadColumnList decode_load_columns(Decoder *decoder, Wire__LoadColumn **wire, size_t count)
{
    LoadColumnList columns = {0};
    for (size_t index = 0; index < count; index++)
        LIST_APPEND(decoder->arena, &columns,
                    (LoadColumn){.name = wire[index]->name,
                                 .type = decode_type(decoder, wire[index]->type),
                                 .is_required = wire[index]->is_required,
                                 .source = decode_column(decoder, wire[index]->source)});
    return columns;
}

static FilePlaces decode_places(Decoder *decoder, const Wire__Load *wire)
{
    FilePlaces places = {0};
    for (size_t index = 0; index < wire->n_directories; index++)
        LIST_APPEND(decoder->arena, &places.directories, wire->directories[index]);
    for (size_t index = 0; index + 2 < wire->n_stripes; index += 3) {
        const Stripe stripe = {wire->stripes[index], wire->stripes[index + 1],
                               wire->stripes[index + 2]};
        if (stripe.count > 0 && (size_t)stripe.first + stripe.count <= wire->n_directories)
            LIST_APPEND(decoder->arena, &places.stripes, stripe);
    }
    return places;
}

static LoadNode decode_load(Decoder *decoder, const Wire__Load *wire)
{
    LoadNode load = {.table_name = wire->table_name,
                     .first_file_id = wire->first_file_id,
                     .index_id = wire->index_id,
                     .partitioning =
                         partition_scheme_unpack(decoder->arena, protobuf_text(wire->partitioning)),
                     .only_partition = wire->only_partition,
                     .places = decode_places(decoder, wire),
                     .only_validates = wire->only_validates != 0,
                     .keeps_ids = wire->keeps_ids != 0,
                     .has_tags = wire->has_tags != 0,
                     .is_unique = wire->is_unique != 0,
                     .may_stay_loose = wire->may_stay_loose != 0};
    load.columns = decode_load_columns(decoder, wire->columns, wire->n_columns);
    load.checks = decode_load_columns(decoder, wire->checks, wire->n_checks);
    if (wire->change != NULL)
        load.change = decode_change(decoder, wire->change, wire->n_columns);
    return load;
}

static SendNode decode_send(Decoder *decoder, const Wire__Send *wire)
{
    return (SendNode){
        .queue_id = below(decoder, wire->queue_id, decoder->plan->queue_count),
        .placement = decode_placement(decoder, wire->placement),
        .distribution = below(decoder, wire->distribution, DISTRIBUTE_QC_ORDER + 1),
        .hash_keys = find_exprs(decoder, wire->hash_keys, wire->n_hash_keys),
        .block_bits = below(decoder, wire->block_bits, 64),
        .is_by_address = wire->is_by_address != 0,
        .adaptation = {.role = below(decoder, wire->pair_role, PAIR_PROBE + 1),
                       .broadcast_rows = wire->broadcast_rows,
                       .spreads_heavy_keys = wire->spreads_heavy_keys,
                       .spreads_null_keys = wire->spreads_null_keys,
                       .keeps_whole_groups = wire->keeps_whole_groups},
        .splits_ties = wire->splits_ties,
        .partitioning = partition_scheme_unpack(decoder->arena, protobuf_text(wire->partitioning)),
        .range_keys = decode_sort_keys(decoder, wire->range_keys, wire->n_range_keys)};
}

static bool has_particulars(const Wire__Node *wire, PlanKind kind)
{
    const void *const by_kind[PLAN_KIND_COUNT] = {[PLAN_SCAN] = wire->scan,
                                                  [PLAN_VALUES] = wire->values,
                                                  [PLAN_SERIES] = wire->series,
                                                  [PLAN_CHECK] = wire->check,
                                                  [PLAN_CSV] = wire->csv,
                                                  [PLAN_SHARED_SCAN] = wire->shared_scan,
                                                  [PLAN_FILTER] = wire,
                                                  [PLAN_PROJECT] = wire->project,
                                                  [PLAN_JOIN] = wire->join,
                                                  [PLAN_AGGREGATE] = wire->aggregate,
                                                  [PLAN_SORT] = wire->sort,
                                                  [PLAN_WINDOW] = wire->window,
                                                  [PLAN_LIMIT] = wire->limit,
                                                  [PLAN_UNION_ALL] = wire->union_all,
                                                  [PLAN_DRAW] = wire->draw,
                                                  [PLAN_RECURSION] = wire->union_all,
                                                  [PLAN_WORKING_SCAN] = wire->shared_scan,
                                                  [PLAN_REPEAT] = wire->repeat,
                                                  [PLAN_MATERIALIZE] = wire->materialize,
                                                  [PLAN_LOAD] = wire->load,
                                                  [PLAN_EXPORT] = wire,
                                                  [PLAN_SEND] = wire->send,
                                                  [PLAN_RECEIVE] = wire,
                                                  [PLAN_RESULT] = wire};
    return by_kind[kind] != NULL;
}

static void decode_particulars(Decoder *decoder, const Wire__Node *wire, PlanNode *node)
{
    switch (node->kind) {
    case PLAN_SCAN:
        node->scan = decode_scan(decoder, wire->scan);
        break;
    case PLAN_VALUES:
        node->values = decode_values(decoder, wire->values);
        break;
    case PLAN_SERIES:
        node->series = decode_series(decoder, wire->series);
        break;
    case PLAN_CHECK:
        node->check = decode_check(decoder, wire->check);
        break;
    case PLAN_CSV:
        node->csv = decode_csv(decoder, wire->csv);
        break;
    case PLAN_SHARED_SCAN:
        node->shared_scan = decode_shared_scan(decoder, wire->shared_scan);
        break;
    case PLAN_PROJECT:
        node->project =
            decode_assignments(decoder, wire->project->assignments, wire->project->n_assignments);
        break;
    case PLAN_JOIN:
        node->join = decode_join(decoder, wire->join);
        break;
    case PLAN_AGGREGATE:
        node->aggregate = decode_aggregation(decoder, wire->aggregate);
        break;
    case PLAN_SORT:
        node->sort = decode_sort(decoder, wire->sort);
        break;
    case PLAN_WINDOW:
        node->window = decode_window(decoder, wire->window);
        break;
    case PLAN_LIMIT:
        node->limit = decode_limit(wire->limit);
        break;
    case PLAN_REPEAT:
        node->repeat = (RepeatNode){decode_column(decoder, wire->repeat->count),
                                    decode_column(decoder, wire->repeat->index)};
        break;
    case PLAN_DRAW:
        node->draw = decode_draw(decoder, wire->draw);
        break;
    case PLAN_WORKING_SCAN:
        node->shared_scan =
            (SharedScanNode){.index = wire->shared_scan->index,
                             .sources = decode_columns(decoder, wire->shared_scan->sources,
                                                       wire->shared_scan->n_sources)};
        break;
    case PLAN_RECURSION:
    case PLAN_UNION_ALL:
        node->union_all = decode_union(decoder, wire->union_all);
        break;
    case PLAN_MATERIALIZE:
        node->materialize = decode_placement(decoder, wire->materialize);
        break;
    case PLAN_LOAD:
        node->load = decode_load(decoder, wire->load);
        break;
    case PLAN_EXPORT:
        node->export = export_node_unpack(decoder->arena, protobuf_text(wire->export_node),
                                          decoder->plan->columns.count);
        require(decoder, node->export != NULL);
        break;
    case PLAN_SEND:
        node->send = decode_send(decoder, wire->send);
        break;
    case PLAN_FILTER:
    case PLAN_RECEIVE:
    case PLAN_RESULT:
    case PLAN_KIND_COUNT:
        break;
    }
}

/* Each node is taken once, so the result is a tree. */
static PlanNode *take_node(Decoder *decoder, uint32_t id)
{
    if (!require(decoder, id < decoder->plan->node_count && decoder->nodes[id] != NULL))
        return NULL;
    PlanNode *node = decoder->nodes[id];
    decoder->nodes[id] = NULL;
    return node;
}

static void decode_node(Decoder *decoder, const Wire__Node *wire)
{
    if (!require(decoder, wire->id < decoder->plan->node_count && wire->kind < PLAN_KIND_COUNT &&
                              has_particulars(wire, wire->kind)))
        return;
    PlanNode *node = plan_node_new(decoder->plan, wire->kind, NULL, NULL);
    node->id = wire->id;
    for (size_t index = 0; index < wire->n_inputs; index++)
        LIST_APPEND(decoder->arena, &node->inputs, take_node(decoder, wire->inputs[index]));
    node->outputs = decode_columns(decoder, wire->outputs, wire->n_outputs);
    node->conditions = find_exprs(decoder, wire->conditions, wire->n_conditions);
    for (size_t index = 0; index < wire->n_filter_uses; index++) {
        const Wire__FilterUse *use = wire->filter_uses[index];
        LIST_APPEND(decoder->arena, &node->filter_uses,
                    (FilterUse){.filter_id = decode_filter_id(decoder, use->filter_id),
                                .column = decode_column(decoder, use->column)});
    }
    node->is_partition_wise = wire->is_partition_wise != 0;
    node->estimated_rows = wire->estimated_rows;
    node->estimated_cost_ns = wire->estimated_cost_ns;
    decode_particulars(decoder, wire, node);
    decoder->nodes[node->id] = node;
}

static void decode_resources(Decoder *decoder, const Wire__Plan *wire)
{
    Plan *plan = decoder->plan;
    plan->set_count = below(decoder, wire->set_count, TEAM_COUNT);
    for (size_t index = 0; index < wire->n_workers; index++)
        LIST_APPEND(decoder->arena, &plan->workers,
                    (PlanWorker){wire->workers[index]->rank, wire->workers[index]->server_count});
    plan->home_ranks.items = wire->home_ranks;
    plan->home_ranks.count = plan->home_ranks.capacity = wire->n_home_ranks;
    plan->options = (RunOptions){.batch_rows = wire->options->batch_rows,
                                 .extent_rows = wire->options->extent_rows,
                                 .message_compression = wire->options->message_compression,
                                 .lends_granules = wire->options->lends_granules,
                                 .message_bytes = wire->options->message_bytes,
                                 .memory_limit_bytes = wire->options->memory_limit_bytes,
                                 .work_area_limit_bytes = wire->options->work_area_limit_bytes,
                                 .prefers_direct_reads = wire->options->prefers_direct_reads,
                                 .is_timed = wire->options->is_timed};
}

static void decode_trees(Decoder *decoder, const Wire__Plan *wire)
{
    Plan *plan = decoder->plan;
    decoder->nodes = ARENA_ZEROED(decoder->arena, PlanNode *, plan->node_count);
    plan->shared = (PlanNodeList){ARENA_ZEROED(decoder->arena, PlanNode *, wire->n_shared),
                                  wire->n_shared, wire->n_shared};
    for (size_t dfo = 0; dfo < wire->n_dfos; dfo++)
        for (size_t index = 0; index < wire->dfos[dfo]->n_nodes; index++)
            decode_node(decoder, wire->dfos[dfo]->nodes[index]);
    for (size_t index = 0; index < wire->n_shared; index++)
        plan->shared.items[index] = take_node(decoder, wire->shared[index]);
    plan->root = take_node(decoder, wire->root);
}

static void decode_plan(Decoder *decoder, const Wire__Plan *wire)
{
    Plan *plan = decoder->plan;
    plan->node_count = wire->node_count;
    plan->queue_count = wire->queue_count;
    plan->filter_count = wire->filter_count;
    for (size_t index = 0; index < wire->n_columns; index++) {
        const Wire__Column *column = wire->columns[index];
        LIST_APPEND(decoder->arena, &plan->columns,
                    (PlanColumn){.name = column->name,
                                 .type = decode_type(decoder, column->type),
                                 .has_range = column->has_range,
                                 .min = column->min,
                                 .max = column->max});
    }
    for (size_t index = 0; index < wire->n_expressions; index++)
        LIST_APPEND(decoder->arena, &decoder->expressions,
                    decode_expr(decoder, wire->expressions[index]));
    decode_resources(decoder, wire);
    decode_trees(decoder, wire);
}

Status plan_decode(Arena *arena, const Message *message, Plan **out, Error *err)
{
    Decoder decoder = {.arena = arena, .plan = ARENA_NEW(arena, Plan), .err = err};
    decoder.plan->arena = arena;
    const Wire__Plan *wire = protobuf_unpack(arena, &wire__plan__descriptor, message_text(message));
    if (require(&decoder, wire != NULL))
        decode_plan(&decoder, wire);
    if (decoder.is_malformed)
        return message_refuse(message->header.source, "plan", err);
    *out = decoder.plan;
    return decoder.lacks_zone ? STATUS_FAILED : STATUS_OK;
}
