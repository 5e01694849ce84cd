host_tests += [
  'backend/host/test_detect.c', 'backend/host/test_doctor.c', 'backend/host/test_host.c',
  'backend/host/test_names.c', 'backend/host/test_patterns.c', 'backend/host/test_real.c',
]
