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

# Only an unwinder can find its callers.
frameless_workload = executable('frameless-workload', 'sample_workload.c',
  c_args: ['-fomit-frame-pointer', '-fasynchronous-unwind-tables'],
  link_args: '-Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567',
  include_directories: test_include,
  dependencies: threads,
  override_options: ['optimization=1', 'b_sanitize=none', 'b_coverage=false', 'b_lto=false'],
)

linger = executable('linger', 'linger.c', dependencies: threads,
  include_directories: test_include,
  override_options: ['b_sanitize=none'],
)
without_pidfd = executable('without-pidfd', 'without_pidfd.c',
  override_options: ['b_sanitize=none'],
)

# It counts the instructions of a loop, which no instrumentation may add to.
step_loop = executable('step-loop', 'step_loop.c', '../../tools/cli/selftest/loops.c',
  include_directories: [public_include, include_directories('../../tools/cli')],
  override_options: ['b_sanitize=none', 'b_coverage=false'],
)

script_tests += {
  'cli/test_breakdowns.py': touch_pages,
  'cli/test_contract.py': [],
  'cli/test_exits.py': [linger, without_pidfd],
  'cli/test_files.py': [],
  'cli/test_hints.py': [],
  'cli/test_list.py': [],
  'cli/test_pmus.py': man_page,
  'cli/test_power8.py': [],
  'cli/test_record.py': sample_workload,
  'cli/test_record_contents.py': [sample_workload, frameless_workload],
  'cli/test_selftest.py': step_loop,
  'cli/test_stat.py': touch_pages,
  'cli/test_stat_options.py': touch_pages,
}
