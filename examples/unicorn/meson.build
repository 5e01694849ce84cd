# It needs Unicorn for the host, which a cross build of the tests does not bring.
unicorn = dependency('unicorn', version: '>=2', required: false)
unicorn_machine = declare_dependency(sources: 'machine.c', include_directories: '.',
  dependencies: [p4pmu_dep, unicorn])
if unicorn.found()
  test('example-unicorn', executable('unicorn', 'main.c', dependencies: unicorn_machine),
    suite: 'examples', timeout: 120)
elif not meson.is_cross_build()
  test('example-unicorn', find_program('../../tests/support/missing'), args: 'libunicorn-dev',
    suite: 'examples')
endif
