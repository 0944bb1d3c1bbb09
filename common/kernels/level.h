/* level.h: each kernel file is built once per instruction level, and exports a table of function
 * pointers. Its header says DECLARE_KERNELS(TableType, name), its source ends with
 * `const TableType KERNEL_TABLE(name) = {...}`, and callers say name()->kernel(...).
 * Every level gives the same bits. */
#pragma once
#include "common/compiler.h"

typedef enum { CPU_V1, CPU_V3, CPU_V4, CPU_LEVEL_COUNT } CpuLevel;

/* The best level of this CPU, set before main. Tests lower it to compare the levels. */
extern CpuLevel kernel_level;

#define KERNEL_PASTE(name, level) name##_##level
#define KERNEL_NAME(name, level) KERNEL_PASTE(name, level)
#define KERNEL_TABLE(name) KERNEL_NAME(name, KERNEL_LEVEL)

#ifdef __x86_64__
#define KERNEL_LEVELS(name) &name##_v1, &name##_v3, &name##_v4
#else
#define KERNEL_LEVELS(name) &name##_v1
#endif

#define DECLARE_KERNELS(Table, name)                                  \
    extern const Table name##_v1, name##_v3, name##_v4;               \
    static inline const Table *name(void)                             \
    {                                                                 \
        static const Table *const by_level[] = {KERNEL_LEVELS(name)}; \
        return by_level[kernel_level];                                \
    }

/* Tables with an entry per integer width are indexed by this: 1, 2, 4, 8, 16 bytes give 0 to 4. */
enum { WIDTH_COUNT = 5 };
static inline unsigned width_index(size_t width)
{
    return (unsigned)__builtin_ctzl(width);
}

/* With a constant width of at most 8, the switch folds away. */
static ALWAYS_INLINE int64_t load_int(const void *values, size_t index, size_t width)
{
    switch (width) {
    case 1:
        return ((const int8_t *)values)[index];
    case 2:
        return ((const int16_t *)values)[index];
    case 4:
        return ((const int32_t *)values)[index];
    default:
        return ((const int64_t *)values)[index];
    }
}

static ALWAYS_INLINE void store_int(void *values, size_t index, size_t width, int64_t value)
{
    switch (width) {
    case 1:
        ((int8_t *)values)[index] = (int8_t)value;
        break;
    case 2:
        ((int16_t *)values)[index] = (int16_t)value;
        break;
    case 4:
        ((int32_t *)values)[index] = (int32_t)value;
        break;
    default:
        ((int64_t *)values)[index] = value;
    }
}

/* The same for any width, 16 included. */
static ALWAYS_INLINE Int128 load_wide(const void *values, size_t index, size_t width)
{
    return width == sizeof(Int128) ? ((const Int128 *)values)[index]
                                   : load_int(values, index, width);
}

static ALWAYS_INLINE void store_wide(void *values, size_t index, size_t width, Int128 value)
{
    if (width == sizeof(Int128))
        ((Int128 *)values)[index] = value;
    else
        store_int(values, index, width, (int64_t)value);
}
