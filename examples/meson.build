foreach name : ['count-region', 'plan', 'power8-emulator', 'profiler']
  example = executable(name, name + '.c', dependencies: p4pmu_dep)
  test('example-' + name, example, suite: 'examples', timeout: 120)
endforeach

# tests/examples checks what these two print.
signal_profiler = executable('signal-profiler', 'signal-profiler.c', dependencies: p4pmu_dep)
tracer = executable('tracer', 'tracer.c', c_args: '-finstrument-functions',
  dependencies: [p4pmu_dep, dependency('threads')])

subdir('unicorn')
