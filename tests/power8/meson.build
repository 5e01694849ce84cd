unit_tests += {
  'power8-events': {'sources': files('test_events.c')},
  'power8-groups': {'sources': files('test_groups.c')},
  'power8-driver': {'sources': files('test_driver.c')},
}
script_tests += {'power8-command': {'script': files('test_command.py')}}
