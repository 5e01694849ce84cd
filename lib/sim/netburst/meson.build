pure_sources += files('counters.c', 'pebs.c', 'registers.c', 'signals.c', 'workload.c')
