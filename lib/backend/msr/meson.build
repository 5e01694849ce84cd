os_sources += files('checks.c', 'msr.c', 'processor.c')
