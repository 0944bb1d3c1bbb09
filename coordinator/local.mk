libcoordinator_a_SOURCES =
nodist_libcoordinator_a_SOURCES =

include coordinator/sql/local.mk
include coordinator/bind/local.mk
include coordinator/optimize/local.mk
include coordinator/px/local.mk
include coordinator/views/local.mk
include coordinator/shell/local.mk
