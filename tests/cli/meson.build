# A sanitizer would add thousands of page faults.
touch_pages = executable('touch-pages', 'touch_pages.c', dependencies: threads,
  include_directories: test_include,
  override_options: ['b_sanitize=none'],
)

# Its faults are counted and its frames walked, so it is built plainly whatever the project uses.
sample_workload = executable('sample-workload', 'sample_workload.c',
  c_args: '-fno-omit-frame-pointer',
  include_directories: test_include,
  dependencies: threads,
  override_options: ['optimization=0', 'b_sanitize=none', 'b_coverage=false'],
)

linger = executable('linger', 'linger.c', dependencies: threads,
  include_directories: test_include,
  override_options: ['b_sanitize=none'],
)
without_pidfd = executable('without-pidfd', 'without_pidfd.c',
  override_options: ['b_sanitize=none'],
)

script_tests += {
  'cli/test_contract.py': [],
  'cli/test_exits.py': [linger, without_pidfd],
  'cli/test_files.py': [],
  'cli/test_hints.py': [],
  'cli/test_pmus.py': man_page,
  'cli/test_power8.py': [],
  'cli/test_record.py': sample_workload,
  'cli/test_stat.py': touch_pages,
}
