foreach name : ['amd', 'intel', 'lbr', 'models', 'released']
  pure_tests += f'pmu/evtsel/driver/test_@name@.c'
endforeach
host_tests += 'pmu/evtsel/driver/test_backends.c'
