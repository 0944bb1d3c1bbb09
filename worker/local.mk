libworker_a_SOURCES =
nodist_libworker_a_SOURCES =

libworker_a_SOURCES += worker/allocation.c worker/allocation.h
libworker_a_SOURCES += worker/execution.c worker/execution.h
libworker_a_SOURCES += worker/operator.c worker/operator.h
libworker_a_SOURCES += worker/operator_slot.h
libworker_a_SOURCES += worker/server_meter.c worker/server_meter.h
libworker_a_SOURCES += worker/server_pool.c worker/server_pool.h
libworker_a_SOURCES += worker/service.c worker/service.h
libworker_a_SOURCES += worker/statement.c worker/statement.h
libworker_a_SOURCES += worker/statement_life.h
libworker_a_SOURCES += worker/step_clock.c worker/step_clock.h
libworker_a_SOURCES += worker/topology.c worker/topology.h
libworker_a_SOURCES += worker/wait_history.c worker/wait_history.h

include worker/aggregate/local.mk
include worker/change/local.mk
include worker/exchange/local.mk
include worker/export/local.mk
include worker/index/local.mk
include worker/join/local.mk
include worker/operators/local.mk
include worker/recursion/local.mk
include worker/sort/local.mk
include worker/spill/local.mk
include worker/window/local.mk
