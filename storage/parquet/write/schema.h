/* schema.h: how each SQL type is stored in the Parquet files that pxq writes. */
#pragma once
#include "common/types/type.h"
#include "storage/parquet/format.h"

/* Any other is cast to text first. Parquet's INTERVAL has no signs and no microseconds. */
bool parquet_stores_type(Type type);

/* Every column is optional. */
ParquetSchemaElement parquet_column_of(const char *name, Type type);
