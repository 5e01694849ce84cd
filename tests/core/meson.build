pure_tests += [
  'core/test_family.c',
  'core/base/test_base.c',
  'core/driver/test_count.c',
  'core/event/test_metric.c', 'core/event/test_parse.c',
  'core/sample/test_blocks.c', 'core/sample/test_record.c', 'core/sample/test_ring.c',
]
