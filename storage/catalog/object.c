#include "storage/catalog/object.h"

#include "common/hash.h"
#include "common/memory.h"
#include "storage/catalog/definition.h"

enum { MARKS_PER_NAME = 4, MARK_PLACES = 64 };

uint64_t object_name_marks(const char *name)
{
    uint64_t hash = hash_bytes(name, strlen(name));
    uint64_t marks = 0;
    for (unsigned mark = 0; mark < MARKS_PER_NAME; mark++, hash /= MARK_PLACES)
        marks |= UINT64_C(1) << hash % MARK_PLACES;
    return marks;
}

static void release_description(Description *description)
{
    if (atomic_fetch_sub(&description->references, 1) > 1)
        return;
    arena_destroy(&description->arena);
    memory_free(description, sizeof *description);
}

/* NULL if the change holds no sound one. */
static Description *read_description(const Change *change)
{
    Description *description = memory_allocate_zeroed(sizeof *description);
    Arena *arena = &description->arena;
    description->references = 1;
    description->name = arena_string(arena, change->name.bytes, change->name.length);
    description->value = arena_string(arena, change->value.bytes, change->value.length);
    description->value_length = change->value.length;
    description->name_marks = object_name_marks(description->name);
    if (change->space != SPACE_TABLES)
        return description;
    TableDefinition *definition = &description->definition;
    if (!definition_unpack(arena, change->value, definition)) {
        release_description(description);
        return NULL;
    }
    description->name = definition->name;
    description->name_marks = object_name_marks(definition->name);
    FOR_EACH (index, &definition->indexes)
        description->name_marks |= object_name_marks(index->name);
    LIST_APPEND(arena, &description->segment_columns, definition->columns);
    FOR_EACH (index, &definition->indexes)
        LIST_APPEND(arena, &description->segment_columns,
                    definition_index_columns(arena, definition, index));
    return description;
}

static size_t object_bytes(const Description *description)
{
    return sizeof(CatalogObject) + description->segment_columns.count * sizeof(Segment *);
}

CatalogObject *object_retain(CatalogObject *object)
{
    object->references++;
    return object;
}

void object_release(CatalogObject *object)
{
    if (atomic_fetch_sub(&object->references, 1) > 1)
        return;
    Description *description = object->description;
    for (size_t place = 0; place < object_segment_count(object); place++)
        segment_release(object->segments[place]);
    pthread_mutex_destroy(&object->table_mutex);
    arena_destroy(&object->table_arena);
    memory_free(object, object_bytes(description));
    release_description(description);
}

static uint32_t index_id_at(const Description *description, size_t place)
{
    return place == 0 ? 0 : description->definition.indexes.items[place - 1].id;
}

size_t object_segment_place(const CatalogObject *object, uint32_t index_id)
{
    for (size_t place = 0; place < object_segment_count(object); place++)
        if (index_id_at(object->description, place) == index_id)
            return place;
    return SIZE_MAX;
}

static Segment *inherit_segment(const CatalogObject *source, FileRegistry *registry,
                                const Description *description, size_t place, const Change *change)
{
    const TableColumnList *columns = &description->segment_columns.items[place];
    const size_t old_place =
        source != NULL ? object_segment_place(source, index_id_at(description, place)) : SIZE_MAX;
    if (old_place == SIZE_MAX)
        return segment_create(registry, columns->count);
    if (place > 0 || change->sources.count == 0)
        return segment_retain(source->segments[old_place]);
    return segment_reshape(
        source->segments[0],
        &(Reshaping){columns, change->sources.items, description->definition.missing_values});
}

static bool do_columns_carry_over(const CatalogObject *source, const Description *description,
                                  const OrdinalList *sources)
{
    const size_t old_count = source->description->definition.columns.count;
    FOR_EACH (ordinal, sources)
        if (*ordinal != NO_SOURCE && *ordinal >= old_count)
            return false;
    return description->definition.columns.count ==
           (sources->count > 0 ? sources->count : old_count);
}

static Description *next_description(const CatalogObject *source, const Change *change)
{
    if (source != NULL && change->kind != CHANGE_DEFINE) {
        source->description->references++;
        return source->description;
    }
    Description *description = read_description(change);
    if (description == NULL || source == NULL ||
        do_columns_carry_over(source, description, &change->sources))
        return description;
    release_description(description);
    return NULL;
}

static bool change_segment(CatalogObject *object, const SegmentChange *change)
{
    const size_t place = object_segment_place(object, change->index_id);
    if (place == SIZE_MAX)
        return false;
    Segment *changed = segment_change(object->segments[place],
                                      &object->description->segment_columns.items[place], change);
    if (changed == NULL)
        return false;
    segment_release(object->segments[place]);
    object->segments[place] = changed;
    return true;
}

CatalogObject *object_change(const CatalogObject *source, FileRegistry *registry,
                             const Change *change)
{
    Description *description = next_description(source, change);
    if (description == NULL)
        return NULL;
    const CatalogObject *before = source != NULL ? source : &(CatalogObject){0};
    CatalogObject *object = memory_allocate_zeroed(object_bytes(description));
    object->references = 1;
    object->id = change->id;
    object->space = source != NULL ? source->space : change->space;
    object->degree = change->degree != 0 ? change->degree : before->degree;
    object->changed_at = MAX(before->changed_at, change->changed_at);
    object->analyzed_at = MAX(before->analyzed_at, change->analyzed_at);
    object->description = description;
    object->name_marks = description->name_marks;
    pthread_mutex_init(&object->table_mutex, NULL);
    for (size_t place = 0; place < object_segment_count(object); place++)
        object->segments[place] = inherit_segment(source, registry, description, place, change);
    FOR_EACH (segment, &change->segments) {
        if (!change_segment(object, segment)) {
            object_release(object);
            return NULL;
        }
    }
    return object;
}

static Table *describe_segment(CatalogObject *object, size_t place)
{
    Arena *arena = &object->table_arena;
    const Description *description = object->description;
    const IndexDefinition *index =
        place == 0 ? NULL : &description->definition.indexes.items[place - 1];
    const TableColumnList *columns = &description->segment_columns.items[place];
    Table *table = ARENA_NEW(arena, Table);
    *table =
        (Table){.name = index != NULL ? index->name : description->name,
                .id = index != NULL ? index->id : object->id,
                .degree = MAX(index != NULL ? index->degree : object->degree, 1U),
                .changed_at = object->changed_at,
                .analyzed_at = object->analyzed_at,
                .columns = {arena_copy(arena, columns->items, columns->count * sizeof(TableColumn)),
                            columns->count, columns->count},
                .definition = &description->definition,
                .index = index};
    segment_describe(object->segments[place], arena, table);
    table->store.missing_values =
        index == NULL ? description->definition.missing_values : text_of("");
    return table;
}

const Table *object_table(CatalogObject *object)
{
    if (object->table != NULL)
        return object->table;
    pthread_mutex_lock(&object->table_mutex);
    if (object->table == NULL) {
        Table *table = describe_segment(object, 0);
        for (size_t place = 1; place < object_segment_count(object); place++)
            LIST_APPEND(&object->table_arena, &table->indexes, describe_segment(object, place));
        object->table = table;
    }
    pthread_mutex_unlock(&object->table_mutex);
    return object->table;
}

Text object_image(Arena *arena, const CatalogObject *object)
{
    const Description *description = object->description;
    Change change = {.kind = CHANGE_PUT,
                     .id = object->id,
                     .space = object->space,
                     .degree = object->degree,
                     .changed_at = object->changed_at,
                     .analyzed_at = object->analyzed_at,
                     .name = text_of(description->name),
                     .value = {description->value, description->value_length}};
    for (size_t place = 0; place < object_segment_count(object); place++)
        LIST_APPEND(arena, &change.segments,
                    segment_image(arena, object->segments[place], index_id_at(description, place)));
    return change_pack(arena, &change);
}
