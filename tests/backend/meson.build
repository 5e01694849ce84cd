host_tests += [
  'backend/host/test_diagnosis.c', 'backend/host/test_host.c',
  'backend/mock/test_evtsel.c',
  'backend/msr/test_msr.c',
  'backend/perf/count/test_real.c', 'backend/perf/count/test_scripted.c',
  'backend/perf/count/test_threads.c',
  'backend/perf/sample/test_real.c', 'backend/perf/sample/test_replies.c',
  'backend/perf/sample/test_requests.c',
  'backend/quirks/test_netburst.c', 'backend/quirks/test_power8.c',
]
