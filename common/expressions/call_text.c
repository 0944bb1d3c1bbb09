/* Room for the texts that a function makes, within the limits. */
#include "common/expressions/call.h"
#include "common/memory.h"

enum { TEXT_MAX_BYTES = 1 << 30, ADMITTED_BYTES = 4096 };

Status call_admit_text(const Call *call, Int128 bytes, Error *err)
{
    if (bytes > TEXT_MAX_BYTES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "result of \"%s\" is longer than 1 GiB", call->expr->function->name);
    return bytes >= ADMITTED_BYTES ? memory_admit((size_t)bytes, err) : STATUS_OK;
}

Status call_start_text(const Call *call, Int128 bytes, Text *out, Error *err)
{
    TRY(call_admit_text(call, bytes, err));
    *out = (Text){arena_allocate(call->scratch, (size_t)bytes), 0};
    return STATUS_OK;
}

Status call_start_texts(const Call *call, Text *texts, Error *err)
{
    const size_t count = call->count;
    size_t total = 0;
    for (size_t row = 0; row < count; row++) {
        if (texts[row].length > TEXT_MAX_BYTES)
            return call_admit_text(call, texts[row].length, err);
        total += texts[row].length;
    }
    if (total >= ADMITTED_BYTES)
        TRY(memory_admit(total, err));
    const char *next = arena_allocate(call->scratch, total);
    for (size_t row = 0; row < count; row++) {
        const size_t room = texts[row].length;
        texts[row] = (Text){next, 0};
        next += room;
    }
    return STATUS_OK;
}

Status call_join_texts(const Call *call, const Text *parts, size_t count, Text *out, Error *err)
{
    Int128 bytes = 0;
    for (size_t index = 0; index < count; index++)
        bytes += parts[index].length;
    TRY(call_start_text(call, bytes, out, err));
    for (size_t index = 0; index < count; index++)
        text_extend(out, parts[index]);
    return STATUS_OK;
}
