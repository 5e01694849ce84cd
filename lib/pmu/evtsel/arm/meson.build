pure_sources += files('models.c')
