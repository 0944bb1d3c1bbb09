libcoordinator_a_SOURCES += coordinator/bind/binder.h
