#include "common/types/type.h"

#define BILLION ((Int128)1000000000)
#define QUINTILLION (BILLION * BILLION)
#define NINE_POWERS(unit)                                                                    \
    (unit), (unit)*10, (unit)*100, (unit)*1000, (unit)*10000, (unit)*100000, (unit)*1000000, \
        (unit)*10000000, (unit)*100000000

Int128 power_of_ten(unsigned exponent)
{
    static const Int128 powers[] = {
        NINE_POWERS((Int128)1),         NINE_POWERS(BILLION),
        NINE_POWERS(QUINTILLION),       NINE_POWERS(QUINTILLION * BILLION),
        QUINTILLION * QUINTILLION,      QUINTILLION * QUINTILLION * 10,
        QUINTILLION * QUINTILLION * 100};
    assert(exponent <= DECIMAL_MAX_DIGITS);
    return powers[exponent];
}

int value_compare(TypeClass class, Value left, Value right)
{
    if (left.is_null || right.is_null)
        return left.is_null - right.is_null;
    if (class == CLASS_TEXT)
        return text_compare(left.text, right.text);
    const Int128 first = class == CLASS_REAL ? real_to_ordered(left.real) : left.exact;
    const Int128 second = class == CLASS_REAL ? real_to_ordered(right.real) : right.exact;
    return (first > second) - (first < second);
}
