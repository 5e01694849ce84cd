pure_sources += files(
  'sim.c',
  'intel/counters.c', 'intel/lbr.c', 'intel/registers.c', 'intel/workload.c',
  'netburst/counters.c', 'netburst/pebs.c', 'netburst/registers.c', 'netburst/signals.c',
  'netburst/workload.c',
  'power8/counters.c', 'power8/registers.c', 'power8/workload.c',
)
