libcoordinator_a_SOURCES += coordinator/printing/print_ring.c coordinator/printing/print_ring.h
libcoordinator_a_SOURCES += coordinator/printing/result_text.c coordinator/printing/result_text.h
libcoordinator_a_SOURCES += coordinator/printing/row_printer.h
