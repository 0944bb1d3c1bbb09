#include "common/hash.h"
#include "common/kernels/trigonometry.h"
#include "common/types/type.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

enum { COUNT = 20003, FUNCTION_COUNT = 4 };

static double first[COUNT], second[COUNT], results[CPU_LEVEL_COUNT][COUNT];

/* Of either sign, and of any size from 2^-20 to 2^19. */
static double draw(uint64_t seed)
{
    const uint64_t bits = hash_integer(seed + 1);
    return ldexp((double)(int64_t)bits, (int)(bits % 40) - 83);
}

static void draw_arguments(void)
{
    static const double edges[] = {0, -0.0, 1, -1, M_PI, 1e-320, 1e308, INFINITY, NAN};
    const size_t edge_count = COUNT_OF(edges);
    for (size_t row = 0; row < COUNT; row++) {
        const bool is_edge = row < edge_count * edge_count;
        first[row] = is_edge ? edges[row % edge_count] : draw(row);
        second[row] = is_edge ? edges[row / edge_count] : draw(row + COUNT);
    }
}

static double expected_result(size_t function, size_t row)
{
    const double all[] = {sin(first[row]), cos(first[row]), atan(first[row]),
                          atan2(first[row], second[row])};
    return all[function];
}

static void check_function(size_t function)
{
    const CpuLevel best = kernel_level;
    for (unsigned level = CPU_V1; level < CPU_LEVEL_COUNT && level <= best; level++) {
        kernel_level = (CpuLevel)level;
        const TrigonometryKernels *table = trigonometry_kernels();
        AngleKernel *const kernels[] = {table->sin, table->cos, table->atan, table->atan2};
        kernels[function](first, second, COUNT, results[level]);
    }
    size_t wrong = 0, left = 0;
    for (size_t row = 0; row < COUNT; row++) {
        const double found = results[best][row], expected = expected_result(function, row);
        for (unsigned level = CPU_V1; level < best; level++)
            wrong += real_to_ordered(results[level][row]) != real_to_ordered(found);
        if (isnan(found))
            left++;
        else
            wrong += signbit(found) != signbit(expected) ||
                     llabs(real_to_ordered(found) - real_to_ordered(expected)) > 1;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(left < COUNT / 100);
}

UNIT_TEST(trigonometry, levels_agree_with_the_library)
{
    draw_arguments();
    for (size_t function = 0; function < FUNCTION_COUNT; function++)
        check_function(function);
}
