libcommon_a_SOURCES += common/kernels/csv_scan.h
libcommon_a_SOURCES += common/kernels/level.c common/kernels/level.h
libcommon_a_SOURCES += common/kernels/mark_bits.h
libcommon_a_SOURCES += common/kernels/movement.h
libcommon_a_SOURCES += common/kernels/sorting.h

# Every file listed here is built once per instruction level.
KERNEL_SOURCES =
KERNEL_SOURCES += common/kernels/arithmetic.c common/kernels/arithmetic.h
KERNEL_SOURCES += common/kernels/bitmap.c common/kernels/bitmap.h
KERNEL_SOURCES += common/kernels/csv_numbers.c common/kernels/csv_numbers.h
KERNEL_SOURCES += common/kernels/csv_scan.c
KERNEL_SOURCES += common/kernels/digits.c common/kernels/digits.h
KERNEL_SOURCES += common/kernels/drawing.c common/kernels/drawing.h
KERNEL_SOURCES += common/kernels/frames.c common/kernels/frames.h
KERNEL_SOURCES += common/kernels/grouping.c common/kernels/grouping.h
KERNEL_SOURCES += common/kernels/md5.c common/kernels/md5.h
KERNEL_SOURCES += common/kernels/movement.c
KERNEL_SOURCES += common/kernels/predicates.c common/kernels/predicates.h
KERNEL_SOURCES += common/kernels/probing.c common/kernels/probing.h
KERNEL_SOURCES += common/kernels/routing.c common/kernels/routing.h
KERNEL_SOURCES += common/kernels/sorting.c
KERNEL_SOURCES += common/kernels/trigonometry.c common/kernels/trigonometry.h
KERNEL_SOURCES += common/kernels/unpacking.c common/kernels/unpacking.h
KERNEL_SOURCES += common/kernels/unsnappy.c common/kernels/unsnappy.h
KERNEL_SOURCES += common/kernels/utf8_check.c common/kernels/utf8_check.h

KERNEL_CFLAGS = $(AM_CFLAGS) -ftree-vectorize -fno-trapping-math $(VECTOR_COST_FLAGS)

KERNEL_ARCHIVES += libkernels_v1.a
libkernels_v1_a_SOURCES = $(KERNEL_SOURCES)
libkernels_v1_a_CFLAGS = $(KERNEL_CFLAGS) -DKERNEL_LEVEL=v1

if X86_64
KERNEL_ARCHIVES += libkernels_v3.a libkernels_v4.a
libkernels_v3_a_SOURCES = $(KERNEL_SOURCES)
libkernels_v3_a_CFLAGS = $(KERNEL_CFLAGS) -DKERNEL_LEVEL=v3 -march=x86-64-v3
libkernels_v4_a_SOURCES = $(KERNEL_SOURCES)
libkernels_v4_a_CFLAGS = $(KERNEL_CFLAGS) -DKERNEL_LEVEL=v4 -march=x86-64-v4
endif
