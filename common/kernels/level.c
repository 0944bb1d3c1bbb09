#include "common/kernels/level.h"

CpuLevel kernel_level = CPU_V1;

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
