/* short_text.h: copying texts whose lengths vary, without a branch to mispredict for short ones. */
#pragma once
#include "common/text.h"

enum { SHORT_TEXT_BYTES = 16 };

/* As text_extend, where the part may be read, and the text written, SHORT_TEXT_BYTES further. */
static ALWAYS_INLINE void text_extend_padded(Text *text, Text part)
{
    char *end = (char *)text->bytes + text->length;
    text->length += part.length;
    if (part.length <= SHORT_TEXT_BYTES)
        memcpy(end, part.bytes, SHORT_TEXT_BYTES);
    else
        memcpy(end, part.bytes, part.length);
}
