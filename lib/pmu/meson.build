pure_sources += files(
  'models.c',
  'evtsel/config.c', 'evtsel/crestmont.c', 'evtsel/family.c', 'evtsel/knl.c', 'evtsel/lbr.c',
  'evtsel/linux.c', 'evtsel/names.c', 'evtsel/offcore.c', 'evtsel/place.c', 'evtsel/registers.c',
  'netburst/config.c', 'netburst/events.c', 'netburst/family.c', 'netburst/helpers.c',
  'netburst/linux.c', 'netburst/names.c', 'netburst/pebs.c', 'netburst/place.c',
  'netburst/registers.c', 'netburst/spellings.c', 'netburst/values.c', 'netburst/wiring.c',
  'power8/config.c', 'power8/family.c', 'power8/linux.c', 'power8/names.c', 'power8/place.c',
  'power8/registers.c',
)

# Without an argument, this finds the Python that runs Meson.
generate_tables = [import('python').find_installation(), files('../../tools/generate_tables.py')]
foreach data : ['evtsel/crestmont.events', 'evtsel/knl.events', 'power8/power8.events']
  pure_sources += custom_target(input: data, output: '@BASENAME@_tables.c',
    command: [generate_tables, '@OUTDIR@', '@INPUT@'])
endforeach
