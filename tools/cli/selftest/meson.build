cli_sources += files('checks.c', 'cpus.c', 'loops.c', 'measure.c', 'netburst.c', 'report.c',
                     'selftest.c')
