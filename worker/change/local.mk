libworker_a_SOURCES += worker/change/changer.c worker/change/changer.h
libworker_a_SOURCES += worker/change/extent_update.h
libworker_a_SOURCES += worker/change/held_updates.c worker/change/held_updates.h
libworker_a_SOURCES += worker/change/patch_writer.c worker/change/patch_writer.h
libworker_a_SOURCES += worker/change/updater.c worker/change/updater.h
