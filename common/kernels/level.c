#include "common/kernels/level.h"

#include "common/kernels/mark_bits.h"

CpuLevel kernel_level = CPU_V1;

uint32_t set_bit_positions[256][8];

__attribute__((constructor)) static void fill_set_bit_positions(void)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        uint32_t *positions = set_bit_positions[byte];
        for (unsigned bit = 0; bit < 8; bit++)
            if ((byte >> bit & 1) != 0)
                *positions++ = bit;
    }
}

#ifdef __x86_64__
__attribute__((constructor)) static void detect_kernel_level(void)
{
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
        !__builtin_cpu_supports("fma"))
        return;
    const bool has_avx512 = __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512vl");
    kernel_level = has_avx512 ? CPU_V4 : CPU_V3;
}
#endif
