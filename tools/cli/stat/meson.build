cli_sources += files('child.c', 'doctor.c', 'measure.c', 'output.c', 'stat.c')
