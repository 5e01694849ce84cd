pure_sources += files(
  'catalogue.c', 'detached.c', 'models.c',
  'evtsel/branch_filter.c', 'evtsel/config.c', 'evtsel/counters.c', 'evtsel/facts.c',
  'evtsel/format.c', 'evtsel/linux.c', 'evtsel/linux_group.c', 'evtsel/names.c', 'evtsel/offcore.c',
  'evtsel/place.c', 'evtsel/warnings.c',
  'netburst/config.c', 'netburst/family.c', 'netburst/helpers.c', 'netburst/linux.c',
  'netburst/manual.c', 'netburst/metrics.c', 'netburst/names.c', 'netburst/pebs.c',
  'netburst/place.c', 'netburst/recipes.c', 'netburst/registers.c', 'netburst/spellings.c',
  'netburst/values.c', 'netburst/wiring.c',
  'power8/config.c', 'power8/family.c', 'power8/linux.c', 'power8/names.c', 'power8/place.c',
  'power8/registers.c',
)

foreach folder : ['intel', 'amd', 'arm', 'metrics']
  subdir('evtsel' / folder)
endforeach

# The data files of each generated C file: its folder, then their names. A static link takes each C
# file whole, so a model with a function of its own has its own.
tables = {
  'knl': ['evtsel/intel', ['knl']],
  'crestmont': ['evtsel/intel', ['crestmont']],
  'intel': ['evtsel/intel', ['architectural', 'nehalem', 'sandy_bridge', 'haswell', 'skylake',
                             'ice_lake', 'golden_cove', 'lion_cove', 'bonnell', 'silvermont',
                             'gracemont', 'skymont', 'linux', 'libpfm4', 'descriptions']],
  'amd': ['evtsel/amd', ['zen', 'linux', 'libpfm4', 'descriptions']],
  'arm': ['evtsel/arm', ['arm', 'linux', 'descriptions']],
  'netburst': ['netburst', ['netburst']],
  'power8': ['power8', ['power8']],
}

# Without an argument, this finds the Python that runs Meson.
generate_tables = [import('python').find_installation(), files('../../tools/generate_tables.py')]
generator_modules = []
foreach module : ['c_source', 'event_list', 'evtsel', 'netburst', 'power8', 'statements']
  generator_modules += files(f'../../tools/tables/@module@.py')
endforeach
foreach name, data : tables
  inputs = []
  foreach file : data[1]
    inputs += data[0] / file + '.events'
  endforeach
  pure_sources += custom_target(input: inputs, output: name + '_tables.c',
    depend_files: generator_modules, command: [generate_tables, '@OUTPUT@', '@INPUT@'])
endforeach
