#include "common/types/type.h"

#define TEN_DIGITS ((Int128)10000000000)

Int128 power_of_ten(unsigned exponent)
{
    static const Int128 tens[] = {1, TEN_DIGITS, TEN_DIGITS * TEN_DIGITS,
                                  TEN_DIGITS * TEN_DIGITS * TEN_DIGITS};
    static const int64_t units[] = {1,      10,      100,      1000,      10000,
                                    100000, 1000000, 10000000, 100000000, 1000000000};
    assert(exponent <= DECIMAL_MAX_DIGITS);
    return tens[exponent / 10] * units[exponent % 10];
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
