libworker_a_SOURCES =
nodist_libworker_a_SOURCES =

include worker/operators/local.mk
include worker/join/local.mk
include worker/aggregate/local.mk
include worker/sort/local.mk
include worker/exchange/local.mk
libworker_a_SOURCES += worker/service.h
libworker_a_SOURCES += worker/execution.c worker/execution.h
libworker_a_SOURCES += worker/operator.c worker/operator.h
libworker_a_SOURCES += worker/operator_slot.h
