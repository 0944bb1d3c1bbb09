/* partition_files.h: the files that a worker is writing under PARTITION_BY. Its servers share them.
 * None is kept open, and once too many are unfinished they are finished, and others begun. */
#pragma once
#include "worker/export/exporter.h"

typedef struct PartitionFiles PartitionFiles;

/* It lives in the operator's arena. */
RETURNS_NONNULL PartitionFiles *partition_files_create(const ExportJob *job);
void partition_files_destroy(PartitionFiles *files);

/* Appends to a file whose path within the export's folder starts with `stem`. Where there are
 * several, their names sort as they were written. */
MUST_CHECK Status partition_files_add(PartitionFiles *files, const Server *server, const char *stem,
                                      const Block *block, Error *err);
/* Every server calls it, after its last block. */
MUST_CHECK Status partition_files_finish(PartitionFiles *files, Server *server, Error *err);
