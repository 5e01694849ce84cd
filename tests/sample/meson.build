unit_tests += {
  'ring': {'sources': files('test_ring.c')},
  'record': {'sources': files('test_record.c')},
  'blocks': {'sources': files('test_blocks.c')},
}
