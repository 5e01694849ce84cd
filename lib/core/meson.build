pure_sources += files('count.c', 'fail.c', 'text.c', 'util.c')
