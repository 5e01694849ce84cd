pure_sources += files('code.c', 'family.c', 'linux.c', 'names.c', 'place.c', 'registers.c', 'text.c')
