/* schema.h: the columns at the top of a Parquet schema, and the types that pxq gives them. */
#pragma once
#include "common/types/type.h"
#include "storage/parquet/format.h"

/* How stored values become the column's. */
typedef enum {
    STORED_SIGNED,
    STORED_UNSIGNED,
    STORED_BIG_ENDIAN,
    STORED_WIDE_DECIMAL, /* big-endian, and with too many digits for a DECIMAL */
    STORED_INT96,
    STORED_INTERVAL,
    STORED_FLOAT,
    STORED_BYTES,
    STORED_UUID,
    STORED_NOTHING, /* every row is NULL */
    STORED_NESTED   /* a list, a map or a struct, which cannot be read */
} StoredForm;

typedef struct ParquetColumn {
    Text name;
    Type type;
    ParquetType physical;
    StoredForm form;
    ParquetTimeUnit unit; /* of a time or a timestamp, else 0 */
    uint32_t width;       /* of a plain value: 0 for a BYTE_ARRAY, and 1 for a BOOLEAN */
    int32_t scale;        /* of STORED_WIDE_DECIMAL */
    uint32_t leaf;        /* the place of its chunk in a row group */
    bool is_optional;
    bool has_order; /* its bounds, if they are written, order as its values do */
} ParquetColumn;
typedef LIST(ParquetColumn) ParquetColumnList;

/* False if the schema is malformed. The names are the metadata's own. */
MUST_CHECK bool parquet_schema_columns(Arena *arena, const ParquetFileMetadata *metadata,
                                       ParquetColumnList *out, size_t *leaf_count);
