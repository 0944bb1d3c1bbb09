/* source_files.h: users' files that a plan reads where they lie. */
#pragma once
#include "common/list.h"

typedef struct SourceFile {
    const char *path; /* absolute, so that every rank finds it */
    const char *name; /* as the statement wrote it, with any pattern filled in */
    uint64_t bytes;
    /* Of its device, inode, size and times: what is kept under this is stale once it differs. */
    uint64_t version;
} SourceFile;
typedef LIST(SourceFile) SourceFileList;
