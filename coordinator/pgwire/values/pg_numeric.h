/* pg_numeric.h: PostgreSQL's numeric, whose binary form is four 16-bit fields (the count of digits,
 * the first one's power, the sign and the decimal places to show), then digits in base 10,000. */
#pragma once
#include "common/error.h"
#include "common/types/format.h"

Text pg_numeric_encode(Type type, Int128 value, char space[FORMAT_MAX_BYTES]);

/* Both give the narrowest DECIMAL that keeps the decimal places. They never round. */
MUST_CHECK Status pg_numeric_decode(Text bytes, Type *type, Int128 *out, Error *err);
MUST_CHECK Status pg_numeric_parse(Text text, Type *type, Int128 *out, Error *err);
