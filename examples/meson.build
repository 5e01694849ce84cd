foreach name : ['count-region', 'plan', 'power8-emulator', 'profiler']
  example = executable(name, name + '.c', dependencies: p4pmu_dep)
  test('example-' + name, example, suite: 'examples', timeout: 120)
endforeach
