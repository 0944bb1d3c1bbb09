libcoordinator_a_SOURCES += coordinator/report/advice.c coordinator/report/advice.h
libcoordinator_a_SOURCES += coordinator/report/advice_rules.c coordinator/report/advice_rules.h
libcoordinator_a_SOURCES += coordinator/report/amounts.c coordinator/report/amounts.h
libcoordinator_a_SOURCES += coordinator/report/html_report.c coordinator/report/html_report.h
libcoordinator_a_SOURCES += coordinator/report/profile.c coordinator/report/profile.h
libcoordinator_a_SOURCES += coordinator/report/report_file.c coordinator/report/report_file.h
libcoordinator_a_SOURCES += coordinator/report/sql_monitor.c coordinator/report/sql_monitor.h
libcoordinator_a_SOURCES += coordinator/report/text_report.c coordinator/report/text_report.h

PAGE_FILES = coordinator/report/page.html coordinator/report/page.css coordinator/report/page.js
PAGE_BYTES = $(PAGE_FILES:=.bytes)
EXTRA_DIST += $(PAGE_FILES)
BUILT_SOURCES += $(PAGE_BYTES)

# A file as the initialiser of an array.
$(PAGE_BYTES): %.bytes: %
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
