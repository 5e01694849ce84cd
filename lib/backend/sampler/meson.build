os_sources += files('open.c', 'read.c', 'report.c', 'streams.c')
