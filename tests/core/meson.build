unit_tests += {
  'core-base': {'sources': files('test_base.c')},
  'core-parse': {'sources': files('test_parse.c')},
  'msr': {'sources': files('test_msr.c'), 'suite': 'host'},
}
