cli_sources += files('print.c', 'repeat.c', 'run.c', 'stat.c')
