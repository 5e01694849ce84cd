host_tests += [
  'backend/linux/test_cpus.c', 'backend/linux/test_os.c',
  'backend/mock/test_mock.c',
  'backend/msr/test_msr.c',
  'backend/perf/count/test_overflows.c', 'backend/perf/count/test_real.c',
  'backend/perf/count/test_scripted.c', 'backend/perf/count/test_threads.c',
  'backend/perf/test_access.c',
  'backend/perf/test_descriptors.c', 'backend/perf/test_doubts.c', 'backend/perf/test_errors.c',
  'backend/perf/test_interference.c', 'backend/perf/test_passes.c',
  'backend/quirks/test_evtsel.c', 'backend/quirks/test_netburst.c', 'backend/quirks/test_power8.c',
  'backend/test_allocations.c', 'backend/test_best_effort.c', 'backend/test_counters.c',
  'backend/test_parts.c',
]
subdir('host')
subdir('perf/sample')
