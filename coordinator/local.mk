libcoordinator_a_SOURCES =
nodist_libcoordinator_a_SOURCES =

libcoordinator_a_SOURCES += coordinator/parameters.c
libcoordinator_a_SOURCES += coordinator/result.h
libcoordinator_a_SOURCES += coordinator/settings.c coordinator/settings.h

include coordinator/admission/local.mk
include coordinator/bind/local.mk
include coordinator/ddl/local.mk
include coordinator/dml/local.mk
include coordinator/explain/local.mk
include coordinator/monitor/local.mk
include coordinator/optimize/local.mk
include coordinator/pgwire/local.mk
include coordinator/printing/local.mk
include coordinator/px/local.mk
include coordinator/report/local.mk
include coordinator/session/local.mk
include coordinator/shell/local.mk
include coordinator/sql/local.mk
include coordinator/tasks/local.mk
include coordinator/upkeep/local.mk
include coordinator/views/local.mk
