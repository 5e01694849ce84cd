pure_sources += files('counters.c', 'lbr.c', 'registers.c', 'workload.c')
