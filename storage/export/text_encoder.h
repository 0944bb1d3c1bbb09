/* text_encoder.h: CSV and JSON Lines as formats that are exported. A block is whole lines. Each is
 * compressed alone, since gzip members and zstd frames may be run together. */
#pragma once
#include "storage/export/encoder.h"

extern const EncoderOps text_encoder_ops;
