#include "coordinator/ddl/tablespaces/tablespace.h"

#include "storage/catalog/entry_fields.h"

bool tablespace_exists(Transaction *transaction, const char *name)
{
    return strcmp(name, DEFAULT_TABLESPACE) == 0 ||
           transaction_find_entry(transaction, ENTRY_TABLESPACE, name) != NULL;
}

static Tablespace read_existing(Transaction *transaction, Arena *arena, const char *name)
{
    Tablespace tablespace = {.name = name};
    const char *next = transaction_find_entry(transaction, ENTRY_TABLESPACE, name);
    if (next == NULL) {
        LIST_APPEND(arena, &tablespace.directories, (TablespaceDirectory){.extends = true});
        return tablespace;
    }
    StorageClause *storage = &tablespace.storage;
    uint64_t *const numbers[] = {&tablespace.minimum_extent_bytes, &storage->initial_bytes,
                                 &storage->next_bytes, &storage->min_extents,
                                 &storage->max_extents};
    for (size_t index = 0; index < COUNT_OF(numbers); index++)
        *numbers[index] = (uint64_t)entry_take_number(&next);
    while (*next != '\0') {
        TablespaceDirectory directory = {.path = entry_take_string(arena, &next)};
        directory.size_bytes = (uint64_t)entry_take_number(&next);
        directory.extends = entry_take_number(&next) != 0;
        LIST_APPEND(arena, &tablespace.directories, directory);
    }
    return tablespace;
}

static Status tablespace_read(Transaction *transaction, Arena *arena, const char *name,
                              Tablespace *out, Error *err)
{
    if (!tablespace_exists(transaction, name))
        return error_set(err, SQLSTATE_UNDEFINED_OBJECT, "tablespace \"%s\" does not exist", name);
    *out = read_existing(transaction, arena, name);
    return STATUS_OK;
}

TablespaceList tablespaces_list(Transaction *transaction, Arena *arena)
{
    NameList names = {0};
    LIST_APPEND(arena, &names, DEFAULT_TABLESPACE);
    transaction_list_entries(transaction, ENTRY_TABLESPACE, arena, &names);
    TablespaceList tablespaces = {0};
    FOR_EACH (name, &names)
        LIST_APPEND(arena, &tablespaces, read_existing(transaction, arena, *name));
    return tablespaces;
}

void tablespace_write(Transaction *transaction, const Tablespace *tablespace)
{
    Buffer entry = {0};
    const StorageClause *storage = &tablespace->storage;
    const uint64_t numbers[] = {tablespace->minimum_extent_bytes, storage->initial_bytes,
                                storage->next_bytes, storage->min_extents, storage->max_extents};
    for (size_t index = 0; index < COUNT_OF(numbers); index++)
        entry_put_number(&entry, (int64_t)numbers[index]);
    FOR_EACH (directory, &tablespace->directories) {
        entry_put_string(&entry, directory->path);
        entry_put_number(&entry, (int64_t)directory->size_bytes);
        entry_put_number(&entry, directory->extends);
    }
    transaction_put_entry(transaction, ENTRY_TABLESPACE, tablespace->name, buffer_string(&entry));
    buffer_destroy(&entry);
}

typedef struct Placer {
    Transaction *transaction;
    Arena *arena;
    FilePlaces *places;
    NameList names; /* of the tablespace of each directory */
} Placer;

static Status add_stripe(Placer *placer, const char *name, uint32_t partition, Error *err)
{
    Tablespace tablespace;
    TRY(tablespace_read(placer->transaction, placer->arena, name, &tablespace, err));
    Stripe stripe = {.partition = partition, .count = (uint32_t)tablespace.directories.count};
    while (stripe.first < placer->names.count &&
           strcmp(placer->names.items[stripe.first], name) != 0)
        stripe.first++;
    if (stripe.first == placer->names.count) {
        FOR_EACH (directory, &tablespace.directories) {
            LIST_APPEND(placer->arena, &placer->names, name);
            LIST_APPEND(placer->arena, &placer->places->directories,
                        directory->path != NULL ? directory->path : "");
        }
    }
    LIST_APPEND(placer->arena, &placer->places->stripes, stripe);
    return STATUS_OK;
}

Status tablespaces_place_load(Transaction *transaction, Arena *arena, const char *name,
                              LoadNode *load, Error *err)
{
    load->places = (FilePlaces){0};
    Placer placer = {transaction, arena, .places = &load->places};
    TRY(add_stripe(&placer, tablespace_or(name, NULL), 0, err));
    if (load->partitioning != NULL)
        FOR_EACH (partition, &load->partitioning->partitions)
            if (partition->tablespace != NULL)
                TRY(add_stripe(&placer, partition->tablespace, partition->tag, err));
    return STATUS_OK;
}
