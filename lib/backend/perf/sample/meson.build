os_sources += files('contents.c', 'open.c', 'read.c', 'report.c', 'streams.c')
