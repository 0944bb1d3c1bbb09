/* log_frame.h: the bytes of one write to the commit log.
 *
 *     length     of the records
 *     checksum   of the records and the frame's offset
 *     records    each a length and that many bytes
 *     seal       the same in every frame of a file, and not to be guessed by whoever supplies rows
 *
 * Every number has 8 bytes. */
#pragma once
#include "common/buffer.h"
#include "common/text.h"

uint64_t log_frame_new_seal(void);
/* Replaces what `out` holds. */
void log_frame_build(Buffer *out, uint64_t offset, uint64_t seal, const Text *records,
                     size_t count);

/* False unless a whole, sound frame starts at *offset, which it then advances. */
bool log_frame_read(Text file, uint64_t *offset, uint64_t seal, Text *records);
/* Takes the first of a frame's records. False if it does not fit in them. */
bool log_frame_take_record(Text *records, Text *record);

/* Whether one interrupted write over zeros can have left what follows the last sound frame. */
bool log_frame_is_torn(Text file, uint64_t offset, uint64_t seal);
