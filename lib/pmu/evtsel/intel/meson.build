pure_sources += files(
  'atoms.c', 'cores.c', 'crestmont.c', 'family.c', 'knl.c', 'lbr.c', 'models.c', 'refusals.c',
  'registers.c',
)
