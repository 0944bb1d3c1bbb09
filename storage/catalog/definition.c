#include "storage/catalog/definition.h"

#include "proto/stored_codec.h"

static_assert(TYPE_BOOLEAN == 1 && TYPE_DECIMAL == 5 && TYPE_TIMESTAMP == 9 && TYPE_BINARY == 15 &&
                  CLASS_TEXT == 2 && FORM_PACKED == 3 && FORM_CODED == 4,
              "these numbers are stored, so add enumerators only at the end");

static void encode_column(const TableColumn *column, Stored__Column *stored)
{
    stored->name = protobuf_bytes(text_of(column->name));
    stored->type_id = column->type.id;
    stored->precision = column->type.precision;
    stored->scale = column->type.scale;
    stored->trims_zeros = column->type.trims_zeros;
    stored->max_length = column->type.max_length;
    stored->is_required = column->is_required;
    stored->has_default_value = column->default_value != NULL;
    if (stored->has_default_value)
        stored->default_value = protobuf_bytes(text_of(column->default_value));
}

static TableColumn decode_column(Arena *arena, const Stored__Column *stored)
{
    return (TableColumn){.name = protobuf_string(arena, stored->name),
                         .type = {.id = (TypeId)stored->type_id,
                                  .precision = (uint8_t)stored->precision,
                                  .scale = (uint8_t)stored->scale,
                                  .trims_zeros = stored->trims_zeros != 0,
                                  .max_length = stored->max_length},
                         .is_required = stored->is_required != 0,
                         .default_value = stored->has_default_value
                                              ? protobuf_string(arena, stored->default_value)
                                              : NULL};
}

static Stored__Attributes *encode_attributes(Arena *arena, const SegmentAttributes *attributes)
{
    Stored__Attributes *stored = ARENA_NEW(arena, Stored__Attributes);
    stored__attributes__init(stored);
    stored->has_tablespace = attributes->tablespace != NULL;
    if (stored->has_tablespace)
        stored->tablespace = protobuf_bytes(text_of(attributes->tablespace));
    stored->says_nologging = attributes->says_nologging;
    stored->initial_bytes = attributes->storage.initial_bytes;
    stored->next_bytes = attributes->storage.next_bytes;
    stored->min_extents = attributes->storage.min_extents;
    stored->max_extents = attributes->storage.max_extents;
    return stored;
}

static SegmentAttributes decode_attributes(Arena *arena, const Stored__Attributes *stored)
{
    if (stored == NULL)
        return (SegmentAttributes){0};
    return (SegmentAttributes){
        .tablespace = stored->has_tablespace ? protobuf_string(arena, stored->tablespace) : NULL,
        .says_nologging = stored->says_nologging != 0,
        .storage = {stored->initial_bytes, stored->next_bytes, stored->min_extents,
                    stored->max_extents}};
}

static void encode_index(Arena *arena, const IndexDefinition *index, Stored__Index *stored)
{
    stored->name = protobuf_bytes(text_of(index->name));
    stored->id = index->id;
    stored->degree = index->degree;
    stored->n_columns = index->columns.count;
    stored->columns = index->columns.items;
    stored->is_unique = index->is_unique;
    stored->attributes = encode_attributes(arena, &index->attributes);
    stored->is_local = index->is_local;
    stored->is_unusable = index->is_unusable;
    stored->partitioning = protobuf_bytes(partition_scheme_pack(arena, index->partitioning));
}

static IndexDefinition decode_index(Arena *arena, const Stored__Index *stored)
{
    return (IndexDefinition){
        .name = protobuf_string(arena, stored->name),
        .id = stored->id,
        .degree = stored->degree,
        .columns = {stored->columns, stored->n_columns, stored->n_columns},
        .is_unique = stored->is_unique != 0,
        .attributes = decode_attributes(arena, stored->attributes),
        .is_local = stored->is_local != 0,
        .is_unusable = stored->is_unusable != 0,
        .partitioning = partition_scheme_unpack(arena, protobuf_text(stored->partitioning))};
}

static void encode_constraint(const ConstraintDefinition *constraint, Stored__Constraint *stored)
{
    stored->name = protobuf_bytes(text_of(constraint->name));
    stored->kind = constraint->kind;
    stored->n_columns = constraint->columns.count;
    stored->columns = constraint->columns.items;
    stored->has_condition = constraint->condition != NULL;
    if (stored->has_condition)
        stored->condition = protobuf_bytes(text_of(constraint->condition));
    stored->parent_id = constraint->parent_id;
    stored->n_parent_columns = constraint->parent_columns.count;
    stored->parent_columns = constraint->parent_columns.items;
    stored->on_delete = constraint->on_delete;
    stored->on_update = constraint->on_update;
}

static ConstraintDefinition decode_constraint(Arena *arena, const Stored__Constraint *stored)
{
    return (ConstraintDefinition){
        .name = protobuf_string(arena, stored->name),
        .kind = (ConstraintKind)stored->kind,
        .columns = {stored->columns, stored->n_columns, stored->n_columns},
        .condition = stored->has_condition ? protobuf_string(arena, stored->condition) : NULL,
        .parent_id = stored->parent_id,
        .parent_columns = {stored->parent_columns, stored->n_parent_columns,
                           stored->n_parent_columns},
        .on_delete = (ReferenceAction)stored->on_delete,
        .on_update = (ReferenceAction)stored->on_update};
}

Text definition_pack(Arena *arena, const TableDefinition *definition)
{
    Stored__Definition stored = STORED__DEFINITION__INIT;
    stored.name = protobuf_bytes(text_of(definition->name));
    stored.missing_values = protobuf_bytes(definition->missing_values);
    stored.attributes = encode_attributes(arena, &definition->attributes);
    stored.has_partitioning = definition->partitioning != NULL;
    stored.partitioning = protobuf_bytes(partition_scheme_pack(arena, definition->partitioning));
    stored.columns =
        protobuf_new_list(arena, &stored__column__descriptor, definition->columns.count);
    FOR_EACH (column, &definition->columns)
        encode_column(column, stored.columns[stored.n_columns++]);
    stored.indexes =
        protobuf_new_list(arena, &stored__index__descriptor, definition->indexes.count);
    FOR_EACH (index, &definition->indexes)
        encode_index(arena, index, stored.indexes[stored.n_indexes++]);
    stored.constraints =
        protobuf_new_list(arena, &stored__constraint__descriptor, definition->constraints.count);
    FOR_EACH (constraint, &definition->constraints)
        encode_constraint(constraint, stored.constraints[stored.n_constraints++]);
    stored.n_child_ids = definition->child_ids.count;
    stored.child_ids = definition->child_ids.items;
    return protobuf_pack_text(arena, &stored.base);
}

static bool has_columns(const TableDefinition *definition, const OrdinalList *ordinals)
{
    FOR_EACH (ordinal, ordinals)
        if (*ordinal >= definition->columns.count)
            return false;
    return true;
}

static bool is_sound(const TableDefinition *definition)
{
    FOR_EACH (column, &definition->columns)
        if (column->type.id == TYPE_ARRAY || column->type.id >= TYPE_ID_COUNT)
            return false;
    FOR_EACH (index, &definition->indexes)
        if (!has_columns(definition, &index->columns))
            return false;
    FOR_EACH (constraint, &definition->constraints)
        if (!has_columns(definition, &constraint->columns))
            return false;
    const PartitionScheme *scheme = definition->partitioning;
    for (size_t key = 0; scheme != NULL && key < scheme->keys.count; key++)
        if (scheme->keys.items[key].ordinal >= definition->columns.count)
            return false;
    return true;
}

bool definition_unpack(Arena *arena, Text bytes, TableDefinition *out)
{
    const Stored__Definition *stored =
        protobuf_unpack(arena, &stored__definition__descriptor, bytes);
    if (stored == NULL)
        return false;
    *out = (TableDefinition){.name = protobuf_string(arena, stored->name),
                             .attributes = decode_attributes(arena, stored->attributes),
                             .missing_values = protobuf_text(stored->missing_values)};
    for (size_t index = 0; index < stored->n_columns; index++)
        LIST_APPEND(arena, &out->columns, decode_column(arena, stored->columns[index]));
    for (size_t index = 0; index < stored->n_indexes; index++)
        LIST_APPEND(arena, &out->indexes, decode_index(arena, stored->indexes[index]));
    for (size_t index = 0; index < stored->n_constraints; index++)
        LIST_APPEND(arena, &out->constraints, decode_constraint(arena, stored->constraints[index]));
    out->child_ids = (OrdinalList){stored->child_ids, stored->n_child_ids, stored->n_child_ids};
    if (stored->has_partitioning)
        out->partitioning = partition_scheme_unpack(arena, protobuf_text(stored->partitioning));
    return is_sound(out);
}

TableDefinition definition_copy(Arena *arena, const TableDefinition *definition)
{
    TableDefinition copy = {0};
    const bool is_copied = definition_unpack(arena, definition_pack(arena, definition), &copy);
    assert(is_copied);
    (void)is_copied;
    return copy;
}

const IndexDefinition *definition_find_index(const TableDefinition *definition, const char *name)
{
    FOR_EACH (index, &definition->indexes)
        if (strcmp(index->name, name) == 0)
            return index;
    return NULL;
}

ConstraintDefinition *definition_find_constraint(const TableDefinition *definition,
                                                 const char *name)
{
    FOR_EACH (constraint, &definition->constraints)
        if (strcmp(constraint->name, name) == 0)
            return constraint;
    return NULL;
}

ConstraintDefinition *definition_primary_key(const TableDefinition *definition)
{
    FOR_EACH (constraint, &definition->constraints)
        if (constraint->kind == CONSTRAINT_PRIMARY_KEY)
            return constraint;
    return NULL;
}

const IndexDefinition *definition_find_key(const TableDefinition *definition,
                                           const OrdinalList *columns)
{
    FOR_EACH (index, &definition->indexes) {
        bool matches = index->is_unique && index->columns.count == columns->count;
        FOR_EACH (ordinal, columns)
            matches = matches && ordinal_position(&index->columns, *ordinal) != SIZE_MAX;
        if (matches)
            return index;
    }
    return NULL;
}

void definition_drop_index(TableDefinition *definition, const char *name)
{
    size_t kept = 0;
    FOR_EACH (index, &definition->indexes)
        if (strcmp(index->name, name) != 0)
            definition->indexes.items[kept++] = *index;
    definition->indexes.count = kept;
}

void definition_drop_constraint(TableDefinition *definition, const char *name)
{
    size_t kept = 0;
    FOR_EACH (constraint, &definition->constraints) {
        if (strcmp(constraint->name, name) != 0)
            definition->constraints.items[kept++] = *constraint;
        else if (constraint_is_key(constraint))
            definition_drop_index(definition, name);
    }
    definition->constraints.count = kept;
}

TableColumnList definition_index_columns(Arena *arena, const TableDefinition *definition,
                                         const IndexDefinition *index)
{
    TableColumnList columns = {0};
    FOR_EACH (ordinal, &index->columns)
        LIST_APPEND(arena, &columns, definition->columns.items[*ordinal]);
    return columns;
}
