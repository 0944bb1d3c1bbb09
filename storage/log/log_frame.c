#include "storage/log/log_frame.h"

#include "common/clock.h"
#include "common/hash.h"

/* The least that a device writes whole or not at all. */
enum { SECTOR_BYTES = 512 };

typedef struct FrameHeader {
    uint64_t length, checksum;
} FrameHeader;

uint64_t log_frame_new_seal(void)
{
    /* No byte of it is zero, so it stands out from spare space. */
    return hash_combine(hash_integer(clock_now_ns()), (uint64_t)clock_wall_us()) |
           0x0101010101010101U;
}

static uint64_t frame_checksum(Text records, uint64_t offset)
{
    return hash_combine(offset, hash_bytes(records.bytes, records.length));
}

void log_frame_build(Buffer *out, uint64_t offset, uint64_t seal, const Text *records, size_t count)
{
    out->length = 0;
    buffer_extend(out, sizeof(FrameHeader));
    for (size_t index = 0; index < count; index++) {
        const uint64_t length = records[index].length;
        buffer_append(out, &length, sizeof length);
        buffer_append(out, records[index].bytes, length);
    }
    const Text body = {out->bytes + sizeof(FrameHeader), out->length - sizeof(FrameHeader)};
    const FrameHeader header = {body.length, frame_checksum(body, offset)};
    memcpy(out->bytes, &header, sizeof header);
    buffer_append(out, &seal, sizeof seal);
}

bool log_frame_read(Text file, uint64_t *offset, uint64_t seal, Text *records)
{
    FrameHeader header;
    const size_t overhead = sizeof header + sizeof seal;
    if (file.length - *offset < overhead)
        return false;
    memcpy(&header, file.bytes + *offset, sizeof header);
    if (header.length > file.length - *offset - overhead)
        return false;
    *records = (Text){file.bytes + *offset + sizeof header, header.length};
    if (memcmp(records->bytes + records->length, &seal, sizeof seal) != 0 ||
        header.checksum != frame_checksum(*records, *offset))
        return false;
    *offset += overhead + header.length;
    return true;
}

bool log_frame_take_record(Text *records, Text *record)
{
    uint64_t length;
    if (records->length < sizeof length)
        return false;
    memcpy(&length, records->bytes, sizeof length);
    if (length > records->length - sizeof length)
        return false;
    *record = (Text){records->bytes + sizeof length, length};
    *records = (Text){record->bytes + length, records->length - sizeof length - length};
    return true;
}

static bool has_unwritten_sector(Text file, size_t start, size_t end)
{
    static const char zeros[SECTOR_BYTES];
    while (start < end) {
        const size_t length = MIN(end - start, SECTOR_BYTES - start % SECTOR_BYTES);
        if (memcmp(file.bytes + start, zeros, length) == 0)
            return true;
        start += length;
    }
    return false;
}

bool log_frame_is_torn(Text file, uint64_t offset, uint64_t seal)
{
    size_t end = file.length;
    while (end > offset && file.bytes[end - 1] == 0)
        end--;
    const char *first_seal = memmem(file.bytes + offset, end - offset, &seal, sizeof seal);
    if (first_seal == NULL)
        return true;
    /* Anything after a seal is a later write, which proves that this one was synced. */
    return first_seal + sizeof seal == file.bytes + end && has_unwritten_sector(file, offset, end);
}
