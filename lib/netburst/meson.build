pure_sources += files('config.c', 'events.c', 'family.c', 'linux.c', 'names.c', 'place.c',
                      'program.c', 'records.c', 'spellings.c', 'validate.c', 'values.c', 'wiring.c')
