pure_sources += files(
  'base/error.c', 'base/text.c', 'base/util.c',
  'driver/count.c', 'driver/counter.c', 'driver/driver.c', 'driver/open.c', 'driver/owner.c',
  'driver/port.c', 'driver/program.c', 'driver/sweep.c',
  'event/attr.c', 'event/branch_filter.c', 'event/breakpoint.c', 'event/event.c',
  'event/generic.c', 'event/list.c', 'event/metric.c', 'event/modifier.c', 'event/parse.c',
  'event/pmu.c', 'event/raw_config.c', 'event/settings.c', 'event/suggest.c', 'event/tail.c',
  'event/terms.c', 'event/verdict.c',
  'plan/component.c', 'plan/conflict.c', 'plan/passes.c', 'plan/plan.c', 'plan/register_set.c',
  'plan/linux_counters.c', 'plan/results.c', 'plan/slots.c', 'plan/solver.c',
)
subdir('sample')
