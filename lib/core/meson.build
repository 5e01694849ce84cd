pure_sources += files(
  # Text and errors
  'fail.c', 'text.c', 'util.c',
  # Events
  'branch.c', 'event.c', 'generic.c', 'list.c', 'modifier.c', 'numbers.c', 'parse.c', 'pmu.c',
  'registry.c', 'suggest.c', 'verdict.c',
  # Plans
  'component.c', 'conflict.c', 'items.c', 'passes.c', 'plan.c', 'registers.c', 'slots.c',
  'solver.c',
  # Counts
  'bus.c', 'count.c', 'driver.c', 'gauge.c', 'metric.c',
)
