/* protobuf-c's fields are not const, hence the casts; packing only reads them. */
#include "common/expressions/function.h"
#include "common/text_set.h"
#include "proto/csv_input.h"
#include "proto/export_node.h"
#include "proto/external_scan.h"
#include "proto/plan.pb-c.h"
#include "proto/plan_codec.h"
#include "proto/stored_codec.h"

typedef LIST(Wire__Node *) WireNodeList;

typedef struct Encoder {
    const Plan *plan;
    Arena *arena;
    TextSet expr_addresses; /* numbered as `expressions` */
    LIST(Wire__Expr *) expressions;
    LIST(Wire__Dfo *) dfos;
} Encoder;

static uint32_t *encode_columns(const ColumnList *columns, size_t *count)
{
    *count = columns->count;
    return columns->items;
}

static Wire__Type *encode_type(Encoder *encoder, Type type)
{
    Wire__Type *wire = protobuf_new(encoder->arena, &wire__type__descriptor);
    wire->id = type.id;
    wire->precision = type.precision;
    wire->scale = type.scale;
    wire->trims_zeros = type.trims_zeros;
    wire->max_length = type.max_length;
    wire->element = type.element;
    if (type.zone != ZONE_UTC)
        wire->zone = (char *)time_zone_name(type.zone);
    return wire;
}

static void encode_value(Type type, Value value, Wire__Value *wire)
{
    if (value.is_null)
        return;
    switch (type_class(type)) {
    case CLASS_EXACT:
        wire->has_exact_low = wire->has_exact_high = true;
        wire->exact_low = (int64_t)value.exact;
        wire->exact_high = (int64_t)(value.exact >> 64);
        break;
    case CLASS_REAL:
        wire->has_real = true;
        wire->real = value.real;
        break;
    case CLASS_TEXT:
        wire->has_text = true;
        wire->text = (ProtobufCBinaryData){value.text.length, (uint8_t *)value.text.bytes};
        break;
    }
}

static uint32_t expr_detail(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_COLUMN:
        return expr->column;
    case EXPR_COMPARE:
        return expr->comparison;
    case EXPR_CALL:
        return (uint32_t)function_index(expr->function);
    case EXPR_CAST:
        return expr->is_assignment;
    default:
        return 0;
    }
}

static uint32_t *encode_exprs(Encoder *encoder, const ExprList *exprs, size_t *count);

static uint32_t encode_expr(Encoder *encoder, const Expr *expr)
{
    const uintptr_t address = (uintptr_t)expr;
    const Text key = {(const char *)&address, sizeof address};
    if (!text_set_contains(&encoder->expr_addresses, key)) {
        Wire__Expr *wire = protobuf_new(encoder->arena, &wire__expr__descriptor);
        wire->kind = expr->kind;
        wire->type = encode_type(encoder, expr->type);
        wire->arguments = encode_exprs(encoder, &expr->arguments, &wire->n_arguments);
        wire->detail = expr_detail(expr);
        if (expr->kind == EXPR_CONSTANT) {
            wire->value = protobuf_new(encoder->arena, &wire__value__descriptor);
            encode_value(expr->type, expr->value, wire->value);
        }
        LIST_APPEND(encoder->arena, &encoder->expressions, wire);
    }
    return text_set_add(&encoder->expr_addresses, key);
}

static uint32_t *encode_exprs(Encoder *encoder, const ExprList *exprs, size_t *count)
{
    uint32_t *numbers = ARENA_ARRAY(encoder->arena, uint32_t, exprs->count);
    for (size_t index = 0; index < exprs->count; index++)
        numbers[index] = encode_expr(encoder, exprs->items[index]);
    *count = exprs->count;
    return numbers;
}

static Wire__Assignment **encode_assignments(Encoder *encoder, const AssignmentList *list,
                                             size_t *count)
{
    Wire__Assignment **wire =
        protobuf_new_list(encoder->arena, &wire__assignment__descriptor, list->count);
    for (size_t index = 0; index < list->count; index++) {
        wire[index]->column = list->items[index].column;
        wire[index]->expr = encode_expr(encoder, list->items[index].expr);
    }
    *count = list->count;
    return wire;
}

static Wire__SortKey **encode_sort_keys(Encoder *encoder, const SortKeyList *keys, size_t *count)
{
    Wire__SortKey **wire =
        protobuf_new_list(encoder->arena, &wire__sort_key__descriptor, keys->count);
    for (size_t index = 0; index < keys->count; index++) {
        wire[index]->column = keys->items[index].column;
        wire[index]->is_descending = keys->items[index].is_descending;
        wire[index]->nulls_first = keys->items[index].nulls_first;
    }
    *count = keys->count;
    return wire;
}

static Wire__Placement *encode_placement(Encoder *encoder, Placement placement)
{
    Wire__Placement *wire = protobuf_new(encoder->arena, &wire__placement__descriptor);
    wire->team = placement.team;
    wire->is_single_server = placement.is_single_server;
    wire->is_single_worker = placement.is_single_worker;
    return wire;
}

static ProtobufCBinaryData pack_rows(Encoder *encoder, const ExtentList *extents,
                                     const RowStore *store)
{
    return protobuf_bytes(protobuf_pack_text(
        encoder->arena, &stored_rows_encode(encoder->arena, extents, store)->base));
}

static Wire__IndexAccess *encode_access(Encoder *encoder, const IndexAccess *access)
{
    Wire__IndexAccess *wire = protobuf_new(encoder->arena, &wire__index_access__descriptor);
    wire->index_id = access->index_id;
    wire->rows = pack_rows(encoder, &access->extents, &access->store);
    wire->key_types = ARENA_ARRAY(encoder->arena, Wire__Type *, access->key_types.count);
    FOR_EACH (type, &access->key_types)
        wire->key_types[wire->n_key_types++] = encode_type(encoder, *type);
    wire->bounds = ARENA_ARRAY(encoder->arena, ProtobufCBinaryData, 2 * access->ranges.count);
    FOR_EACH (range, &access->ranges) {
        wire->bounds[wire->n_bounds++] = protobuf_bytes(range->low);
        wire->bounds[wire->n_bounds++] = protobuf_bytes(range->high);
    }
    wire->n_join_keys = access->join_keys.count;
    wire->join_keys = access->join_keys.items;
    return wire;
}

static Wire__SourceFile **encode_source_files(Encoder *encoder, const SourceFileList *files,
                                              size_t *count)
{
    Wire__SourceFile **list =
        protobuf_new_list(encoder->arena, &wire__source_file__descriptor, files->count);
    *count = 0;
    FOR_EACH (file, files) {
        Wire__SourceFile *wire = list[(*count)++];
        wire->path = (char *)file->path;
        wire->name = (char *)file->name;
        wire->bytes = file->bytes;
        wire->version = file->version;
    }
    return list;
}

static Wire__ExternalScan *encode_external(Encoder *encoder, const ExternalScan *scan)
{
    Wire__ExternalScan *wire = protobuf_new(encoder->arena, &wire__external_scan__descriptor);
    wire->files = encode_source_files(encoder, &scan->files, &wire->n_files);
    wire->places = protobuf_bytes(
        (Text){(const char *)scan->places.items, scan->places.count * sizeof(GroupPlace)});
    wire->types = ARENA_ARRAY(encoder->arena, Wire__Type *, scan->types.count);
    FOR_EACH (type, &scan->types)
        wire->types[wire->n_types++] = encode_type(encoder, *type);
    wire->may_cache = scan->may_cache;
    wire->gives_digests = scan->gives_digests;
    return wire;
}

static Wire__Scan *encode_scan(Encoder *encoder, const ScanNode *scan)
{
    Wire__Scan *wire = protobuf_new(encoder->arena, &wire__scan__descriptor);
    wire->table_name = (char *)scan->table_name;
    wire->alias = (char *)scan->alias;
    wire->rows = pack_rows(encoder, &scan->extents, &scan->store);
    wire->access = scan->access != NULL ? encode_access(encoder, scan->access) : NULL;
    wire->partitioning =
        protobuf_bytes(partition_scheme_pack(encoder->arena, scan->partitions.scheme));
    wire->external = scan->external != NULL ? encode_external(encoder, scan->external) : NULL;
    wire->has_only_rows = scan->only_rows != NULL;
    if (scan->only_rows != NULL)
        wire->only_rows = protobuf_bytes(row_set_pack(encoder->arena, scan->only_rows));
    wire->columns = encode_columns(&scan->columns, &wire->n_columns);
    wire->n_ordinals = scan->ordinals.count;
    wire->ordinals = scan->ordinals.items;
    wire->table_id = scan->table_id;
    wire->table_row_bytes = scan->table_row_bytes;
    wire->read_row_bytes = scan->read_row_bytes;
    return wire;
}

static Wire__Values *encode_values(Encoder *encoder, const ValuesNode *values)
{
    Wire__Values *wire = protobuf_new(encoder->arena, &wire__values__descriptor);
    wire->name = (char *)values->name;
    wire->columns = encode_columns(&values->columns, &wire->n_columns);
    wire->row_count = values->row_count;
    wire->n_values = values->row_count * values->columns.count;
    wire->values = protobuf_new_list(encoder->arena, &wire__value__descriptor, wire->n_values);
    size_t index = 0;
    for (size_t row = 0; row < values->row_count; row++) {
        FOR_EACH (column, &values->columns) {
            encode_value(plan_column_type(encoder->plan, *column), values->values[index],
                         wire->values[index]);
            index++;
        }
    }
    return wire;
}

static Wire__Series *encode_series(Encoder *encoder, const SeriesNode *series)
{
    Wire__Series *wire = protobuf_new(encoder->arena, &wire__series__descriptor);
    wire->column = series->column;
    wire->start = series->start;
    wire->step = series->step;
    wire->row_count = series->row_count;
    return wire;
}

static Wire__Check *encode_check(Encoder *encoder, const FilePieceList *pieces)
{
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

static Wire__Csv *encode_csv(Encoder *encoder, const CsvNode *csv)
{
    Wire__Csv *wire = protobuf_new(encoder->arena, &wire__csv__descriptor);
    wire->input = protobuf_bytes(csv_input_pack(encoder->arena, csv->input));
    wire->purpose = csv->purpose;
    wire->columns = encode_columns(&csv->columns, &wire->n_columns);
    return wire;
}

static Wire__SharedScan *encode_shared_scan(Encoder *encoder, const SharedScanNode *scan)
{
    Wire__SharedScan *wire = protobuf_new(encoder->arena, &wire__shared_scan__descriptor);
    wire->index = scan->index;
    wire->sources = encode_columns(&scan->sources, &wire->n_sources);
    return wire;
}

static Wire__Project *encode_project(Encoder *encoder, const AssignmentList *assignments)
{
    Wire__Project *wire = protobuf_new(encoder->arena, &wire__project__descriptor);
    wire->assignments = encode_assignments(encoder, assignments, &wire->n_assignments);
    return wire;
}

static Wire__Join *encode_join(Encoder *encoder, const JoinNode *join)
{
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

static Wire__Aggregation *encode_aggregation(Encoder *encoder, const AggregateNode *node)
{
    Wire__Aggregation *wire = protobuf_new(encoder->arena, &wire__aggregation__descriptor);
    wire->keys = encode_assignments(encoder, &node->keys, &wire->n_keys);
    wire->n_aggregates = node->aggregates.count;
    wire->aggregates =
        protobuf_new_list(encoder->arena, &wire__aggregate__descriptor, wire->n_aggregates);
    for (size_t index = 0; index < wire->n_aggregates; index++) {
        const Aggregate *aggregate = &node->aggregates.items[index];
        Wire__Aggregate *item = wire->aggregates[index];
        item->kind = aggregate->kind;
        item->column = aggregate->column;
        item->has_argument = aggregate->argument != NULL;
        item->argument = item->has_argument ? encode_expr(encoder, aggregate->argument) : 0;
        item->is_distinct = aggregate->is_distinct;
    }
    wire->is_partial = node->is_partial;
    wire->is_input_sorted = node->is_input_sorted;
    wire->marks_whole_groups = node->marks_whole_groups;
    return wire;
}

static Wire__Limit *encode_limit(Encoder *encoder, LimitNode limit)
{
    Wire__Limit *wire = protobuf_new(encoder->arena, &wire__limit__descriptor);
    wire->offset = limit.offset;
    wire->limit = limit.limit;
    return wire;
}

static Wire__Sort *encode_sort(Encoder *encoder, const SortNode *sort)
{
    Wire__Sort *wire = protobuf_new(encoder->arena, &wire__sort__descriptor);
    wire->keys = encode_sort_keys(encoder, &sort->keys, &wire->n_keys);
    wire->window = encode_limit(encoder, sort->window);
    wire->emits_in_order = sort->emits_in_order;
    wire->filter_id = sort->filter_id;
    return wire;
}

static void encode_window_call(Encoder *encoder, const WindowCall *call, Wire__WindowCall *wire)
{
    wire->kind = call->kind;
    wire->column = call->column;
    wire->n_operands = OPERAND_COUNT;
    wire->operands =
        protobuf_new_list(encoder->arena, &wire__window_operand__descriptor, OPERAND_COUNT);
    for (size_t role = 0; role < OPERAND_COUNT; role++) {
        wire->operands[role]->has_column = call->operands[role].is_column;
        wire->operands[role]->column = call->operands[role].column;
        wire->operands[role]->constant = call->operands[role].constant;
    }
    wire->unit = call->frame.unit;
    wire->start = call->frame.edges[FRAME_START];
    wire->end = call->frame.edges[FRAME_END];
    wire->exclusion = call->frame.exclusion;
    wire->ignores_nulls = call->ignores_nulls;
    wire->is_distinct = call->is_distinct;
    wire->is_descending = call->is_descending;
}

static Wire__Window *encode_window(Encoder *encoder, const WindowNode *window)
{
    Wire__Window *wire = protobuf_new(encoder->arena, &wire__window__descriptor);
    wire->keys = encode_sort_keys(encoder, &window->keys, &wire->n_keys);
    wire->partition_count = window->partition_count;
    wire->n_calls = window->calls.count;
    wire->calls = protobuf_new_list(encoder->arena, &wire__window_call__descriptor, wire->n_calls);
    for (size_t index = 0; index < wire->n_calls; index++)
        encode_window_call(encoder, &window->calls.items[index], wire->calls[index]);
    wire->spans_workers = window->spans_workers;
    wire->is_partial = window->is_partial;
    wire->limited_rank = window->limited_rank;
    wire->rank_limit = window->rank_limit;
    return wire;
}

static Wire__Repeat *encode_repeat(Encoder *encoder, RepeatNode repeat)
{
    Wire__Repeat *wire = protobuf_new(encoder->arena, &wire__repeat__descriptor);
    wire->count = repeat.count;
    wire->index = repeat.index;
    return wire;
}

static Wire__Draw *encode_draw(Encoder *encoder, const DrawNode *draw)
{
    Wire__Draw *wire = protobuf_new(encoder->arena, &wire__draw__descriptor);
    wire->number = draw->number;
    wire->seed = draw->seed;
    wire->block_bits = draw->block_bits;
    wire->has_place = draw->has_place;
    wire->place = draw->place;
    return wire;
}

static Wire__UnionAll *encode_union(Encoder *encoder, const UnionNode *node)
{
    Wire__UnionAll *wire = protobuf_new(encoder->arena, &wire__union_all__descriptor);
    wire->recursion = node->recursion;
    wire->is_distinct = node->is_distinct;
    wire->n_sources = node->sources.count;
    wire->sources =
        protobuf_new_list(encoder->arena, &wire__union_source__descriptor, wire->n_sources);
    for (size_t index = 0; index < wire->n_sources; index++) {
        Wire__UnionSource *source = wire->sources[index];
        source->columns = encode_columns(&node->sources.items[index], &source->n_columns);
    }
    return wire;
}

static Wire__Change *encode_change(Encoder *encoder, const ChangeNode *change)
{
    Wire__Change *wire = protobuf_new(encoder->arena, &wire__change__descriptor);
    wire->verb = change->verb;
    wire->deletes = change->deletes;
    wire->updates = change->updates;
    wire->inserts = change->inserts;
    wire->deleted_id = change->deleted_id;
    wire->updated_address = change->updated_address;
    wire->n_assigned = change->assigned.count;
    wire->assigned = change->assigned.items;
    wire->stored = change->updates ? encode_scan(encoder, &change->stored) : NULL;
    wire->may_patch = change->may_patch;
    wire->is_in_scan_order = change->is_in_scan_order;
    wire->shares_extents = change->shares_extents;
    wire->first_patch_file_id = change->first_patch_file_id;
    return wire;
}

static Wire__LoadColumn **encode_load_columns(Encoder *encoder, const LoadColumnList *columns)
{
    Wire__LoadColumn **wire =
        protobuf_new_list(encoder->arena, &wire__load_column__descriptor, columns->count);
    for (size_t index = 0; index < columns->count; index++) {
        const LoadColumn *column = &columns->items[index];
        wire[index]->name = (char *)column->name;
        wire[index]->type = encode_type(encoder, column->type);
        wire[index]->is_required = column->is_required;
        wire[index]->source = column->source;
    }
    return wire;
}

static Wire__Load *encode_load(Encoder *encoder, const LoadNode *load)
{
    Wire__Load *wire = protobuf_new(encoder->arena, &wire__load__descriptor);
    wire->table_name = (char *)load->table_name;
    wire->n_columns = load->columns.count;
    wire->columns = encode_load_columns(encoder, &load->columns);
    wire->n_checks = load->checks.count;
    wire->checks = encode_load_columns(encoder, &load->checks);
    wire->first_file_id = load->first_file_id;
    wire->index_id = load->index_id;
    wire->partitioning = protobuf_bytes(partition_scheme_pack(encoder->arena, load->partitioning));
    wire->only_partition = load->only_partition;
    wire->n_directories = load->places.directories.count;
    wire->directories = (char **)load->places.directories.items;
    wire->n_stripes = load->places.stripes.count * (sizeof(Stripe) / sizeof(uint32_t));
    wire->stripes = (uint32_t *)load->places.stripes.items;
    wire->only_validates = load->only_validates;
    wire->keeps_ids = load->keeps_ids;
    wire->has_tags = load->has_tags;
    wire->is_unique = load->is_unique;
    wire->may_stay_loose = load->may_stay_loose;
    wire->change = load->change != NULL ? encode_change(encoder, load->change) : NULL;
    return wire;
}

static Wire__Send *encode_send(Encoder *encoder, const SendNode *send)
{
    Wire__Send *wire = protobuf_new(encoder->arena, &wire__send__descriptor);
    wire->queue_id = send->queue_id;
    wire->placement = encode_placement(encoder, send->placement);
    wire->distribution = send->distribution;
    wire->hash_keys = encode_exprs(encoder, &send->hash_keys, &wire->n_hash_keys);
    wire->block_bits = send->block_bits;
    wire->is_by_address = send->is_by_address;
    wire->pair_role = send->adaptation.role;
    wire->broadcast_rows = send->adaptation.broadcast_rows;
    wire->spreads_heavy_keys = send->adaptation.spreads_heavy_keys;
    wire->spreads_null_keys = send->adaptation.spreads_null_keys;
    wire->keeps_whole_groups = send->adaptation.keeps_whole_groups;
    wire->splits_ties = send->splits_ties;
    wire->partitioning = protobuf_bytes(partition_scheme_pack(encoder->arena, send->partitioning));
    wire->range_keys = encode_sort_keys(encoder, &send->range_keys, &wire->n_range_keys);
    return wire;
}

static void encode_particulars(Encoder *encoder, const PlanNode *node, Wire__Node *wire)
{
    switch (node->kind) {
    case PLAN_SCAN:
        wire->scan = encode_scan(encoder, &node->scan);
        break;
    case PLAN_VALUES:
        wire->values = encode_values(encoder, &node->values);
        break;
    case PLAN_SERIES:
        wire->series = encode_series(encoder, &node->series);
        break;
    case PLAN_CHECK:
        wire->check = encode_check(encoder, &node->check);
        break;
    case PLAN_CSV:
        wire->csv = encode_csv(encoder, &node->csv);
        break;
    case PLAN_WORKING_SCAN:
    case PLAN_SHARED_SCAN:
        wire->shared_scan = encode_shared_scan(encoder, &node->shared_scan);
        break;
    case PLAN_PROJECT:
        wire->project = encode_project(encoder, &node->project);
        break;
    case PLAN_JOIN:
        wire->join = encode_join(encoder, &node->join);
        break;
    case PLAN_AGGREGATE:
        wire->aggregate = encode_aggregation(encoder, &node->aggregate);
        break;
    case PLAN_SORT:
        wire->sort = encode_sort(encoder, &node->sort);
        break;
    case PLAN_WINDOW:
        wire->window = encode_window(encoder, &node->window);
        break;
    case PLAN_LIMIT:
        wire->limit = encode_limit(encoder, node->limit);
        break;
    case PLAN_REPEAT:
        wire->repeat = encode_repeat(encoder, node->repeat);
        break;
    case PLAN_DRAW:
        wire->draw = encode_draw(encoder, &node->draw);
        break;
    case PLAN_RECURSION:
    case PLAN_UNION_ALL:
        wire->union_all = encode_union(encoder, &node->union_all);
        break;
    case PLAN_MATERIALIZE:
        wire->materialize = encode_placement(encoder, node->materialize);
        break;
    case PLAN_LOAD:
        wire->load = encode_load(encoder, &node->load);
        break;
    case PLAN_EXPORT:
        wire->has_export_node = true;
        wire->export_node = protobuf_bytes(export_node_pack(encoder->arena, node->export));
        break;
    case PLAN_SEND:
        wire->send = encode_send(encoder, &node->send);
        break;
    case PLAN_FILTER:
    case PLAN_RECEIVE:
    case PLAN_RESULT:
    case PLAN_KIND_COUNT:
        break;
    }
}

static uint32_t encode_dfo(Encoder *encoder, const PlanNode *top);

static uint32_t encode_node(Encoder *encoder, const PlanNode *node, WireNodeList *dfo)
{
    Wire__Node *wire = protobuf_new(encoder->arena, &wire__node__descriptor);
    wire->kind = node->kind;
    wire->id = node->id;
    wire->n_inputs = node->inputs.count;
    wire->inputs = ARENA_ARRAY(encoder->arena, uint32_t, wire->n_inputs);
    for (size_t index = 0; index < wire->n_inputs; index++) {
        const PlanNode *input = node->inputs.items[index];
        wire->inputs[index] = input->kind == PLAN_SEND ? encode_dfo(encoder, input)
                                                       : encode_node(encoder, input, dfo);
    }
    wire->outputs = encode_columns(&node->outputs, &wire->n_outputs);
    wire->conditions = encode_exprs(encoder, &node->conditions, &wire->n_conditions);
    wire->n_filter_uses = node->filter_uses.count;
    wire->filter_uses =
        protobuf_new_list(encoder->arena, &wire__filter_use__descriptor, wire->n_filter_uses);
    for (size_t index = 0; index < wire->n_filter_uses; index++) {
        wire->filter_uses[index]->filter_id = node->filter_uses.items[index].filter_id;
        wire->filter_uses[index]->column = node->filter_uses.items[index].column;
    }
    wire->is_partition_wise = node->is_partition_wise;
    wire->estimated_rows = node->estimated_rows;
    wire->estimated_cost_ns = node->estimated_cost_ns;
    encode_particulars(encoder, node, wire);
    LIST_APPEND(encoder->arena, dfo, wire);
    return node->id;
}

static uint32_t encode_dfo(Encoder *encoder, const PlanNode *top)
{
    WireNodeList nodes = {0};
    encode_node(encoder, top, &nodes);
    Wire__Dfo *dfo = protobuf_new(encoder->arena, &wire__dfo__descriptor);
    dfo->n_nodes = nodes.count;
    dfo->nodes = nodes.items;
    LIST_APPEND(encoder->arena, &encoder->dfos, dfo);
    return top->id;
}

static void encode_plan_columns(Encoder *encoder, Wire__Plan *wire)
{
    wire->n_columns = encoder->plan->columns.count;
    wire->columns = protobuf_new_list(encoder->arena, &wire__column__descriptor, wire->n_columns);
    for (size_t index = 0; index < wire->n_columns; index++) {
        const PlanColumn *column = &encoder->plan->columns.items[index];
        wire->columns[index]->name = (char *)column->name;
        wire->columns[index]->type = encode_type(encoder, column->type);
        wire->columns[index]->has_range = column->has_range;
        wire->columns[index]->min = column->min;
        wire->columns[index]->max = column->max;
    }
}

static void encode_resources(Encoder *encoder, Wire__Plan *wire)
{
    const Plan *plan = encoder->plan;
    wire->set_count = plan->set_count;
    wire->n_workers = plan->workers.count;
    wire->workers = protobuf_new_list(encoder->arena, &wire__worker__descriptor, wire->n_workers);
    for (size_t index = 0; index < wire->n_workers; index++) {
        wire->workers[index]->rank = plan->workers.items[index].rank;
        wire->workers[index]->server_count = plan->workers.items[index].server_count;
    }
    wire->n_home_ranks = plan->home_ranks.count;
    wire->home_ranks = plan->home_ranks.items;
    wire->options = protobuf_new(encoder->arena, &wire__run_options__descriptor);
    wire->options->message_compression = plan->options.message_compression;
    wire->options->lends_granules = plan->options.lends_granules;
    wire->options->batch_rows = plan->options.batch_rows;
    wire->options->extent_rows = plan->options.extent_rows;
    wire->options->message_bytes = plan->options.message_bytes;
    wire->options->memory_limit_bytes = plan->options.memory_limit_bytes;
    wire->options->work_area_limit_bytes = plan->options.work_area_limit_bytes;
    wire->options->prefers_direct_reads = plan->options.prefers_direct_reads;
    wire->options->is_timed = plan->options.is_timed;
}

static void encode_plan(Encoder *encoder, Wire__Plan *wire)
{
    const Plan *plan = encoder->plan;
    encode_plan_columns(encoder, wire);
    wire->n_shared = plan->shared.count;
    wire->shared = ARENA_ARRAY(encoder->arena, uint32_t, wire->n_shared);
    for (size_t index = 0; index < wire->n_shared; index++)
        wire->shared[index] = encode_dfo(encoder, plan->shared.items[index]);
    wire->root = encode_dfo(encoder, plan->root);
    wire->n_dfos = encoder->dfos.count;
    wire->dfos = encoder->dfos.items;
    wire->n_expressions = encoder->expressions.count;
    wire->expressions = encoder->expressions.items;
    wire->node_count = plan->node_count;
    wire->queue_count = plan->queue_count;
    wire->filter_count = plan->filter_count;
    encode_resources(encoder, wire);
}

Status plan_encode(const Plan *plan, MessageHeader header, Message **out, Error *err)
{
    Arena arena = {0};
    Encoder encoder = {.plan = plan, .arena = &arena};
    Wire__Plan wire = WIRE__PLAN__INIT;
    encode_plan(&encoder, &wire);
    Message *message = protobuf_pack(header, &wire.base);
    text_set_destroy(&encoder.expr_addresses);
    arena_destroy(&arena);
    if (message_check_length(message->length, "the statement's plan", err) != STATUS_OK) {
        message_release(message);
        return STATUS_FAILED;
    }
    *out = message;
    return STATUS_OK;
}

Message *plan_lend(const Plan *plan, MessageHeader header)
{
    header.amount = (uintptr_t)plan;
    return message_create(header, 0);
}
