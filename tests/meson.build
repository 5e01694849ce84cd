cmocka = dependency('cmocka', required: get_option('tests'))
threads = dependency('threads')
python = find_program('python3', required: get_option('tests'))
# Exits as a skip, or under CI as a failure, naming the prerequisite given as its argument.
missing = find_program('support/missing')

test_include = [private_include, include_directories('.')]
test_env = environment({
  'P4PMU': p4pmu_command.full_path(),
  'P4PMU_SOURCE': meson.project_source_root(),
  'P4PMU_BUILD': meson.project_build_root(),
  'PYTHONPATH': meson.current_source_dir() / 'support',
  'PYTHONDONTWRITEBYTECODE': '1',
})

# Booting Linux takes minutes, so those tests run only with `--suite guest`.
add_test_setup('quick', exclude_suites: 'guest', is_default: true)

# A test is a file FOLDER/test_SUBJECT.c or .py, and is called FOLDER-SUBJECT. Each folder lists its
# own here. Pure tests need no kernel, so they also run cross-compiled.
pure_tests = []
host_tests = []
libpfm_tests = []
# Each with the targets that it needs. Its top folder is its suite.
script_tests = {}
support_sources = files(
  'support/handles.c',
  'support/kernel/boot.c', 'support/kernel/files.c', 'support/kernel/memory.c',
  'support/kernel/msr.c', 'support/kernel/perf.c', 'support/kernel/processor.c',
)
foreach folder : ['core', 'pmu', 'sim', 'backend', 'cli', 'examples', 'tools', 'package', 'release',
                  'kernel', 'guest', 'soak', 'fuzz']
  subdir(folder)
endforeach

if cmocka.found()
  support = static_library('support', support_sources,
    include_directories: test_include, dependencies: cmocka)
endif

foreach suite, paths : {'pure': pure_tests, 'host': host_tests, 'libpfm': libpfm_tests}
  foreach path : paths
    name = path.split('.')[0].replace('/test_', '-').replace('/', '-')
    if not cmocka.found() or (suite == 'libpfm' and not libpfm.found())
      test(name, missing, args: cmocka.found() ? 'libpfm4-dev' : 'libcmocka-dev', suite: suite)
      continue
    endif
    program = executable('test-' + name, path,
      include_directories: test_include,
      link_with: support,
      dependencies: [p4pmu_static_dep, cmocka, threads, suite == 'libpfm' ? libpfm : []],
    )
    test(name, program, suite: suite, env: test_env, timeout: 120)
  endforeach
endforeach

foreach path, targets : script_tests
  name = path.split('.')[0].replace('/test_', '-').replace('/', '-')
  suite = path.split('/')[0]
  if python.found()
    # The longest start first, so that no core waits for them at the end.
    test(name, python, args: files(path), suite: suite, env: test_env, timeout: 400,
      priority: suite in ['guest', 'package', 'release'] ? 1 : 0,
      depends: [p4pmu_command, targets])
  else
    test(name, missing, args: 'python3', suite: suite)
  endif
endforeach
