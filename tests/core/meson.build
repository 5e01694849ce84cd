pure_tests += [
  'core/test_family.c',
  'core/base/test_base.c',
  'core/driver/test_count.c',
  'core/event/test_metric.c', 'core/event/test_parse.c', 'core/event/test_settings.c',
  'core/event/test_terms.c',
  'core/sample/test_blocks.c', 'core/sample/test_record.c', 'core/sample/test_ring.c',
  'core/sample/test_contents.c',
]
libpfm_tests += ['core/event/test_libpfm.c']
