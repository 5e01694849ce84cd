pure_sources += files('blocks.c', 'record.c', 'ring.c')
