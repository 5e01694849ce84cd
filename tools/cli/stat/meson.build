cli_sources += files('measure.c', 'print.c', 'stat.c')
