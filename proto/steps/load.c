/* load.c: the step that writes a table's rows, for DML too. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_load_columns(const ColumnVisitor *visitor, LoadColumnList *columns)
{
    VISIT_UNSHARE(visitor, columns);
    FOR_EACH (column, columns)
        visit_column(visitor, visitor->uses, &column->source);
}

static void visit_load(PlanNode *node, const ColumnVisitor *visitor)
{
    LoadNode *load = &node->load;
    visit_load_columns(visitor, &load->columns);
    visit_load_columns(visitor, &load->checks);
    if (load->change == NULL)
        return;
    if (visitor->copies != NULL)
        load->change = visit_copy(visitor, load->change, sizeof(ChangeNode));
    visit_column(visitor, visitor->uses, &load->change->deleted_id);
    visit_column(visitor, visitor->uses, &load->change->updated_address);
    visit_column(visitor, visitor->mentions, &load->change->scanned_key);
}

static Wire__Change *encode_change(PlanEncoder *encoder, const ChangeNode *change)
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
    wire->stored = change->updates ? encode_scan_node(encoder, &change->stored) : NULL;
    wire->may_patch = change->may_patch;
    wire->is_in_scan_order = change->is_in_scan_order;
    wire->shares_extents = change->shares_extents;
    wire->first_patch_file_id = change->first_patch_file_id;
    return wire;
}

static ChangeNode *decode_change(PlanDecoder *decoder, const Wire__Change *wire,
                                 size_t column_count)
{
    ChangeNode *change = ARENA_NEW(decoder->arena, ChangeNode);
    *change = (ChangeNode){.verb = decode_below(decoder, wire->verb, VERB_MERGE + 1),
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
        decode_require(decoder, *ordinal < column_count);
    decode_require(decoder, change->updates == (wire->stored != NULL));
    if (wire->stored != NULL)
        change->stored = decode_scan_node(decoder, wire->stored);
    return change;
}

static Wire__LoadColumn **encode_load_columns(PlanEncoder *encoder, const LoadColumnList *columns)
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

static LoadColumnList decode_load_columns(PlanDecoder *decoder, Wire__LoadColumn **wire,
                                          size_t count)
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

static FilePlaces decode_places(PlanDecoder *decoder, const Wire__Load *wire)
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

static void *encode_load(PlanEncoder *encoder, const PlanNode *node)
{
    const LoadNode *load = &node->load;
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

static void decode_load(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Load *wire = message;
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
    node->load = load;
}

const StepKind load_step = {
    .noun = "a load",
    .hides_inputs = true,
    .defines_outputs = true,
    .visit_columns = visit_load,
    .wire_field = offsetof(Wire__Node, load),
    .encode = encode_load,
    .decode = decode_load,
};
