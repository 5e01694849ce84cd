pure_sources += files('blocks.c', 'record.c', 'ring.c', 'side_band.c')
