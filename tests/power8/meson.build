unit_tests += {
  'power8-events': {'sources': files('test_events.c')},
  'power8-groups': {'sources': files('test_groups.c')},
  'power8-driver': {'sources': files('test_driver.c')},
  'power8-perf': {'sources': files('test_perf.c', '../backend/fake.c'), 'suite': 'host'},
}
script_tests += {'power8-command': {'script': files('test_command.py')}}
