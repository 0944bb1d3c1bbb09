/* export.h: binds COPY TO a file or a folder. */
#pragma once
#include "coordinator/bind/files/file_options.h"
#include "proto/export_node.h"

/* Makes the plan: a PLAN_RESULT over a PLAN_EXPORT, whose `path` the session fills. */
MUST_CHECK Status bind_export(Binder *binder, const AstStatement *tree);

/* The formats' parts. Each takes its options, and fills in the node from `format` on. */
MUST_CHECK Status bind_csv_write(FileOptions *options, ExportNode *node);
MUST_CHECK Status bind_json_write(FileOptions *options, ExportNode *node);
MUST_CHECK Status bind_parquet_write(FileOptions *options, ExportNode *node);
