/* file_registry.h: counts who refers to each data file. Thread-safe. */
#pragma once
#include "common/buffer.h"
#include "proto/stored_rows.h"

#include <pthread.h>

typedef LIST(uint64_t) FileIdList;

typedef struct FileRegistry {
    pthread_mutex_t mutex;
    Buffer uses;  /* FileUse, by id */
    Buffer freed; /* uint64_t */
} FileRegistry;

void file_registry_init(FileRegistry *registry);
void file_registry_destroy(FileRegistry *registry);

void file_registry_hold(FileRegistry *registry, const FileIdList *files);
void file_registry_release(FileRegistry *registry, const FileIdList *files);
bool file_registry_is_held(FileRegistry *registry, uint64_t id);
/* The files that are held, in order. */
FileIdList file_registry_list(FileRegistry *registry, Arena *arena);
/* The files that have lost their last holder since the last call. */
FileIdList file_registry_take_freed(FileRegistry *registry, Arena *arena);

/* The files of the extents and their patches, in order, each once. */
FileIdList extents_list_files(Arena *arena, const ExtentList *extents);
