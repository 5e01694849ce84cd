pure_sources += files('count.c', 'spr.c', 'workload.c')
