host_tests += [
  'backend/perf/sample/test_real.c', 'backend/perf/sample/test_replies.c',
  'backend/perf/sample/test_requests.c', 'backend/perf/sample/test_contents.c',
]
