cmocka = dependency('cmocka', required: get_option('tests'))
threads = dependency('threads')
python = find_program('python3', required: get_option('tests'))
# Exits as a skip, or under CI as a failure, naming the prerequisite given as its argument.
missing = find_program('missing')

test_include = [private_include, include_directories('.')]
test_env = environment({
  'P4PMU': p4pmu_command.full_path(),
  'P4PMU_SOURCE': meson.project_source_root(),
  'P4PMU_BUILD': meson.project_build_root(),
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
})

# Each folder adds its own. The suite "pure" needs no kernel, so it also runs cross-compiled.
#   unit_tests:   name: {'sources': files(), 'suite': 'pure' or 'host', 'libpfm': true if needed}
#   script_tests: name: {'script': files(), 'suite': 'cli' or other, 'depends': targets}
unit_tests = {}
script_tests = {}
foreach folder : ['core', 'netburst', 'intel', 'power8', 'sim', 'power8_model', 'backend', 'sample',
                  'cli', 'package', 'release', 'guest', 'fuzz']
  subdir(folder)
endforeach

foreach name, spec : unit_tests
  suite = spec.get('suite', 'pure')
  needs_libpfm = spec.get('libpfm', false)
  if needs_libpfm
    suite = 'libpfm'
  endif
  if not cmocka.found() or (needs_libpfm and not libpfm.found())
    test(name, missing, args: cmocka.found() ? 'libpfm4-dev' : 'libcmocka-dev', suite: suite)
    continue
  endif
  program = executable('test-' + name, spec['sources'],
    include_directories: test_include,
    dependencies: [p4pmu_static_dep, cmocka, threads, needs_libpfm ? libpfm : []],
  )
  test(name, program, suite: suite, env: test_env, timeout: 120)
endforeach

foreach name, spec : script_tests
  suite = spec.get('suite', 'cli')
  if python.found()
    test(name, python, args: spec['script'], suite: suite, env: test_env, timeout: 400,
      depends: [p4pmu_command, spec.get('depends', [])])
  else
    test(name, missing, args: 'python3', suite: suite)
  endif
endforeach
