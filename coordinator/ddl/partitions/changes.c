#include "coordinator/ddl/partitions/changes.h"

#include "coordinator/ddl/partitions/schemes.h"
#include "partitioning/partitions/listing.h"
#include "partitioning/partitions/router.h"

typedef struct Changer {
    Binder *binder;
    const Table *table;
    const AstAlteration *tree;
    const char *tablespace; /* the statement's, or NULL */
    PartitionScheme *scheme;
    PartitionList subjects; /* the partitions that it names */
    PartitionChange *change;
} Changer;

#define refuse_change(changer, ...) \
    bind_error((changer)->binder, (changer)->tree->position, INVALID_OBJECT_DEFINITION, __VA_ARGS__)

/* SIZE_MAX for an interval partition. */
static size_t place_of(const PartitionScheme *scheme, uint32_t tag)
{
    for (size_t place = 0; place < scheme->partitions.count; place++)
        if (scheme->partitions.items[place].tag == tag)
            return place;
    return SIZE_MAX;
}

/* Only a declared partition can have a name, a tablespace or bounds of its own. The intervals below
 * it are declared with it, and keep their tags. Returns its place. */
static size_t declare(Changer *changer, uint32_t tag)
{
    PartitionScheme *scheme = changer->scheme;
    if (place_of(scheme, tag) == SIZE_MAX) {
        scheme->partitions =
            partitions_list(changer->binder->arena, scheme, &changer->table->extents);
        scheme->partitions.count = place_of(scheme, tag) + 1;
    }
    return place_of(scheme, tag);
}

static void remove_at(PartitionList *partitions, size_t place)
{
    partitions->count--;
    memmove(&partitions->items[place], &partitions->items[place + 1],
            (partitions->count - place) * sizeof(Partition));
}

static void insert_at(Arena *arena, PartitionList *partitions, size_t place, Partition partition)
{
    LIST_APPEND(arena, partitions, partition);
    memmove(&partitions->items[place + 1], &partitions->items[place],
            (partitions->count - 1 - place) * sizeof(Partition));
    partitions->items[place] = partition;
}

static void move_all(Changer *changer)
{
    Arena *arena = changer->binder->arena;
    const PartitionList all = partitions_list(arena, changer->scheme, &changer->table->extents);
    FOR_EACH (partition, &all)
        LIST_APPEND(arena, &changer->change->tags, partition->tag);
}

/* A partition's own clause comes first, then the statement's, then where its rows were. */
static Status bind_successor(Changer *changer, const AstPartition *tree, uint32_t tag,
                             Partition *out)
{
    TRY(bind_partition(changer->binder, changer->scheme, tree, tag, out));
    if (out->tablespace == NULL)
        out->tablespace = changer->tablespace != NULL ? changer->tablespace
                                                      : changer->subjects.items[0].tablespace;
    return STATUS_OK;
}

static Status move_partition(Changer *changer)
{
    if (changer->subjects.count == 0) {
        move_all(changer);
        for (size_t place = 0;
             changer->tablespace != NULL && place < changer->scheme->partitions.count; place++)
            changer->scheme->partitions.items[place].tablespace = NULL;
    } else if (changer->tablespace != NULL) {
        const size_t place = declare(changer, changer->subjects.items[0].tag);
        changer->scheme->partitions.items[place].tablespace = changer->tablespace;
    }
    return STATUS_OK;
}

static Status rename_partition(Changer *changer)
{
    const size_t place = declare(changer, changer->subjects.items[0].tag);
    Partition renamed;
    TRY(bind_partition(
        changer->binder, changer->scheme,
        &(AstPartition){.position = changer->tree->position, .name = changer->tree->new_name}, 1,
        &renamed));
    changer->scheme->partitions.items[place].name = renamed.name;
    changer->change->tags.count = 0;
    return STATUS_OK;
}

/* Hashing spreads rows over all the partitions, and a DEFAULT one may have the new values. */
static Status add_partition(Changer *changer)
{
    Arena *arena = changer->binder->arena;
    PartitionScheme *scheme = changer->scheme;
    if (scheme->interval.width != 0)
        return refuse_change(changer, "a table with INTERVAL adds its partitions by itself");
    if (scheme->method == PARTITION_BY_HASH)
        move_all(changer);
    FOR_EACH (partition, &scheme->partitions)
        if (scheme->method == PARTITION_BY_LIST && partition->values.count == 0)
            LIST_APPEND(arena, &changer->change->tags, partition->tag);
    uint32_t tag = scheme_unused_tag(scheme);
    FOR_EACH (tree, &changer->tree->partitions) {
        Partition added;
        TRY(bind_whole_partition(changer->binder, scheme, tree, tag++, &added));
        added.tablespace = added.tablespace != NULL ? added.tablespace : changer->tablespace;
        LIST_APPEND(arena, &scheme->partitions, added);
    }
    return STATUS_OK;
}

static Status truncate_partitions(Changer *changer)
{
    changer->change->fate = ROWS_GO;
    return STATUS_OK;
}

static Status drop_partitions(Changer *changer)
{
    PartitionList *partitions = &changer->scheme->partitions;
    FOR_EACH (subject, &changer->subjects) {
        const size_t place = place_of(changer->scheme, subject->tag);
        if (place == SIZE_MAX)
            continue;
        if (changer->scheme->interval.width != 0 && place + 1 == partitions->count)
            return refuse_change(changer, "partition \"%s\" marks where the intervals start",
                                 subject->name);
        if (partitions->count == 1)
            return refuse_change(changer, "partition \"%s\" is the table's only one",
                                 subject->name);
        remove_at(partitions, place);
    }
    return truncate_partitions(changer);
}

static Status exchange_partition(Changer *changer)
{
    changer->change->fate = ROWS_EXCHANGE;
    return STATUS_OK;
}

/* Takes the first half's values out of the second's. A DEFAULT has all that no list has. */
static Status divide_list(Changer *changer, const Partition *first, Partition *second)
{
    const PartitionScheme *scheme = changer->scheme;
    Arena *arena = changer->binder->arena;
    const PartitionValues whole = second->values;
    const PartitionScheme half = {.method = PARTITION_BY_LIST,
                                  .keys = scheme->keys,
                                  .partitions = {(Partition *)first, 1, 1}};
    second->values = (PartitionValues){0};
    FOR_EACH (value, &whole)
        if (partition_of_keys(&half, arena, value) == NO_PARTITION)
            LIST_APPEND(arena, &second->values, *value);
    if (whole.count == 0 ||
        (second->values.count > 0 && first->values.count + second->values.count == whole.count))
        return STATUS_OK;
    return refuse_change(changer, "the values must be some, not all, of those of partition \"%s\"",
                         changer->subjects.items[0].name);
}

static Status split_partition(Changer *changer)
{
    PartitionScheme *scheme = changer->scheme;
    const Partition *whole = &changer->subjects.items[0];
    const size_t place = declare(changer, whole->tag);
    Partition first, second;
    TRY(bind_successor(changer, &changer->tree->partitions.items[0], scheme_unused_tag(scheme),
                       &first));
    TRY(bind_successor(changer, &changer->tree->partitions.items[1], first.tag + 1, &second));
    second.values = whole->values;
    if (scheme->method == PARTITION_BY_LIST)
        TRY(divide_list(changer, &first, &second));
    scheme->partitions.items[place] = second;
    insert_at(changer->binder->arena, &scheme->partitions, place, first);
    return STATUS_OK;
}

static PartitionValues merged_list(const Changer *changer)
{
    PartitionValues values = {0};
    FOR_EACH (subject, &changer->subjects) {
        if (subject->values.count == 0)
            return (PartitionValues){0};
        LIST_EXTEND(changer->binder->arena, &values, &subject->values);
    }
    return values;
}

static Status merge_partitions(Changer *changer)
{
    PartitionScheme *scheme = changer->scheme;
    const AstPartition *tree = &changer->tree->partitions.items[0];
    if (changer->subjects.count < 2 || tree->bound != AST_BOUND_NONE)
        return refuse_change(changer, "MERGE takes two or more partitions, and no VALUES");
    size_t first = SIZE_MAX, last = 0;
    FOR_EACH (subject, &changer->subjects) {
        const size_t place = declare(changer, subject->tag);
        first = MIN(first, place);
        last = MAX(last, place);
    }
    const bool is_range = scheme->method == PARTITION_BY_RANGE;
    if (is_range && last - first + 1 != changer->subjects.count)
        return refuse_change(changer, "only neighbouring ranges can be merged");
    Partition merged;
    TRY(bind_successor(changer, tree, scheme_unused_tag(scheme), &merged));
    merged.values = is_range ? scheme->partitions.items[last].values : merged_list(changer);
    FOR_EACH (subject, &changer->subjects)
        remove_at(&scheme->partitions, place_of(scheme, subject->tag));
    insert_at(changer->binder->arena, &scheme->partitions, first, merged);
    return STATUS_OK;
}

typedef struct Operation {
    const char *name;
    Status (*apply)(Changer *changer);
    AstAlterationKind kind;
    bool suits_hash, takes_tablespace;
} Operation;

static const Operation operations[] = {
    {"MOVE", move_partition, AST_ALTER_MOVE, true, true},
    {"ADD", add_partition, AST_ALTER_ADD_PARTITION, true, true},
    {"DROP", drop_partitions, AST_ALTER_DROP_PARTITION, false, false},
    {"TRUNCATE", truncate_partitions, AST_ALTER_TRUNCATE_PARTITION, true, false},
    {"SPLIT", split_partition, AST_ALTER_SPLIT_PARTITION, false, true},
    {"MERGE", merge_partitions, AST_ALTER_MERGE_PARTITIONS, false, true},
    {"EXCHANGE", exchange_partition, AST_ALTER_EXCHANGE_PARTITION, true, false},
    {"RENAME", rename_partition, AST_ALTER_RENAME_PARTITION, true, false},
};

static const Operation *find_operation(AstAlterationKind kind)
{
    for (size_t index = 0; index < COUNT_OF(operations); index++)
        if (operations[index].kind == kind)
            return &operations[index];
    return NULL;
}

bool is_partition_alteration(AstAlterationKind kind)
{
    return find_operation(kind) != NULL;
}

static Status find_subjects(Changer *changer)
{
    Binder *binder = changer->binder;
    FOR_EACH (name, &changer->tree->names) {
        Partition subject;
        TRY(bind_partition_name(binder, changer->table, name, &subject));
        if (partitions_find(&changer->subjects, subject.name) != NULL)
            return bind_error(binder, name->position, DUPLICATE_OBJECT,
                              "partition \"%s\" is named more than once", subject.name);
        LIST_APPEND(binder->arena, &changer->subjects, subject);
        LIST_APPEND(binder->arena, &changer->change->tags, subject.tag);
    }
    return STATUS_OK;
}

Status bind_partition_change(Binder *binder, const Table *table, const AstAlteration *tree,
                             const AstAttributes *attributes, PartitionChange *out)
{
    const PartitionScheme *old = table->definition->partitioning;
    const Operation *operation = find_operation(tree->kind);
    *out = (PartitionChange){.fate = ROWS_MOVE};
    Changer changer = {binder, table, tree, attributes->tablespace.text, .change = out};
    TRY(find_subjects(&changer));
    if (old == NULL && tree->kind == AST_ALTER_MOVE) {
        LIST_APPEND(binder->arena, &out->tags, 0);
        return STATUS_OK;
    }
    if (old == NULL)
        return bind_error(binder, tree->position, WRONG_OBJECT_TYPE,
                          "table \"%s\" is not partitioned", table->name);
    if (old->method == PARTITION_BY_HASH && !operation->suits_hash)
        return refuse_change(&changer, "%s does not apply to HASH partitions", operation->name);
    if (changer.tablespace != NULL && !operation->takes_tablespace)
        return refuse_change(&changer, "%s takes no TABLESPACE", operation->name);
    /* The copy's names outlive this version of the table. */
    out->scheme = changer.scheme =
        partition_scheme_unpack(binder->arena, partition_scheme_pack(binder->arena, old));
    TRY(operation->apply(&changer));
    return check_partition_scheme(binder, out->scheme, tree->position);
}
