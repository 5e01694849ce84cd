pure_sources += files('family.c', 'models.c', 'registers.c')
