/* encoder.h: Parquet as a format that is exported. A block is a row group. */
#pragma once
#include "storage/export/encoder.h"

extern const EncoderOps parquet_encoder_ops;
