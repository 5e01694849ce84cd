pure_tests += [
  'pmu/evtsel/test_kernel.c', 'pmu/evtsel/test_linux.c', 'pmu/evtsel/test_names.c',
  'pmu/evtsel/test_plan.c', 'pmu/evtsel/test_solver.c',
  'pmu/evtsel/test_tables.c', 'pmu/evtsel/test_text.c',
  'pmu/netburst/test_driver.c', 'pmu/netburst/test_linux.c', 'pmu/netburst/test_overflow.c',
  'pmu/netburst/test_plan.c', 'pmu/netburst/test_recipes.c', 'pmu/netburst/test_solver.c',
  'pmu/netburst/test_metrics.c', 'pmu/netburst/test_tables.c', 'pmu/netburst/test_text.c',
  'pmu/power8/test_driver.c', 'pmu/power8/test_events.c', 'pmu/power8/test_groups.c',
  'pmu/test_catalogue.c', 'pmu/test_models.c',
]
libpfm_tests += [
  'pmu/evtsel/test_libpfm.c', 'pmu/evtsel/test_libpfm_models.c',
  'pmu/netburst/test_libpfm.c', 'pmu/test_libpfm_catalogue.c', 'pmu/test_libpfm_strings.c',
]
subdir('evtsel/driver')
subdir('evtsel/metrics')
