pure_sources += files(
  'crestmont.c', 'crestmont_tables.c', 'event.c', 'explain.c', 'family.c', 'knl.c', 'knl_tables.c',
  'lbr.c', 'linux.c', 'names.c', 'offcore.c', 'place.c', 'registers.c',
)
