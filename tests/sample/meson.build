unit_tests += {
  'ring': {'sources': files('test_ring.c')},
  'record': {'sources': files('test_record.c')},
  'blocks': {'sources': files('test_blocks.c')},
  'sampler': {'sources': files('test_sampler.c'), 'suite': 'host'},
  'sampler-requests': {'sources': files('test_requests.c', 'scripted.c'), 'suite': 'host'},
  'sampler-replies': {'sources': files('test_replies.c', 'scripted.c'), 'suite': 'host'},
}

# Its faults are counted and its frames walked, so it is built plainly whatever the project uses.
sample_workload = executable('sample-workload', 'workload.c',
  c_args: '-fno-omit-frame-pointer',
  dependencies: threads,
  override_options: ['optimization=0', 'b_sanitize=none', 'b_coverage=false'],
)
script_tests += {
  'record-command': {'script': files('test_command.py'), 'depends': sample_workload},
}
