unit_tests += {
  'intel-tables': {'sources': files('tables.c')},
  'intel-text': {'sources': files('text.c')},
  'intel-linux': {'sources': files('linux.c')},
  'intel-plan': {'sources': files('plan.c')},
  'intel-lbr': {'sources': files('lbr.c')},
  'intel-driver': {'sources': files('driver.c')},
  'intel-mock': {'sources': files('mock.c'), 'suite': 'host'},
  'intel-libpfm': {'sources': files('libpfm.c'), 'libpfm': true},
}
script_tests += {
  'intel-generator': {'script': files('test_generator.py')},
}
