/* object.h: one version of a table or an entry. It never changes, and is counted by reference.
 * Thread-safe. */
#pragma once
#include "storage/catalog/segment.h"

/* What only DDL changes, shared by the versions between. */
typedef struct Description {
    atomic_size_t references;
    Arena arena;
    const char *name;
    uint64_t name_marks; /* object_name_marks of the name, and of each index's */
    const char *value;   /* an entry's, or a table's packed definition */
    size_t value_length;
    TableDefinition definition;            /* of a table */
    LIST(TableColumnList) segment_columns; /* of its rows, then of each index */
} Description;

typedef struct CatalogObject {
    atomic_size_t references;
    uint32_t id, space, degree;
    uint64_t name_marks; /* the description's, here so that a search need not visit that */
    int64_t changed_at, analyzed_at;
    Description *description;

    /* The first reader makes the table, so a version that nobody reads costs less. */
    pthread_mutex_t table_mutex;
    Arena table_arena;
    _Atomic(const Table *) table;

    Segment *segments[]; /* one for each of description->segment_columns */
} CatalogObject;

/* A few bits that a name picks. An object that lacks one of them does not have the name. */
uint64_t object_name_marks(const char *name);

static inline bool object_has_marks(const CatalogObject *object, uint64_t marks)
{
    return (object->name_marks & marks) == marks;
}

/* What a change other than a drop makes of `source`, which is NULL for CHANGE_PUT. NULL if the
 * change does not fit. */
CatalogObject *object_change(const CatalogObject *source, FileRegistry *registry,
                             const Change *change);
RETURNS_NONNULL CatalogObject *object_retain(CatalogObject *object);
void object_release(CatalogObject *object);

RETURNS_NONNULL const Table *object_table(CatalogObject *object);
/* A packed CHANGE_PUT that makes the same object. */
Text object_image(Arena *arena, const CatalogObject *object);

static inline size_t object_segment_count(const CatalogObject *object)
{
    return object->description->segment_columns.count;
}

/* In `segments`; SIZE_MAX if there is no such index. */
size_t object_segment_place(const CatalogObject *object, uint32_t index_id);
