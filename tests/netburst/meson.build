foreach name : ['driver', 'linux', 'overflow', 'plan', 'recipes', 'solver', 'tables', 'text']
  unit_tests += {'netburst-' + name: {'sources': files('test_' + name + '.c')}}
endforeach
unit_tests += {'netburst-libpfm': {'sources': files('test_libpfm.c'), 'libpfm': true}}
