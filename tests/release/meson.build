# These see only a release's own headers, and link as its users do: to the shared library if built.
foreach name, spec : {
  'events': {'source': '1.0.0/test_events.c'},
  'simulators': {'source': '1.0.0/test_simulators.c'},
  'records': {'source': '1.0.0/test_records.c'},
  'host': {'source': '1.0.0/test_host.c', 'suite': 'host'},
  'lock-bytes': {'source': 'test_lock_bytes.c', 'args': files('1.0.0/lock_bytes.tsv')},
}
  suite = spec.get('suite', 'pure')
  if not cmocka.found()
    test('release-' + name, missing, args: 'libcmocka-dev', suite: suite)
    continue
  endif
  program = executable('test-release-' + name, spec['source'],
    include_directories: include_directories('1.0.0/include'),
    link_with: libp4pmu,
    dependencies: cmocka,
  )
  test('release-' + name, program, args: spec.get('args', []), suite: suite, timeout: 120)
endforeach

script_tests += {
  'release/test_answers.py': [],
  'release/test_comparison.py': [],
  'release/test_headers.py': [],
}
