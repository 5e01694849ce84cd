unit_tests += {}
foreach name : ['diagnosis', 'host', 'netburst', 'perf']
  unit_tests += {'scripted-' + name: {'sources': files(name + '.c', 'fake.c'), 'suite': 'host'}}
endforeach
unit_tests += {
  'counting': {'sources': files('kernel.c'), 'suite': 'host'},
  'threads': {'sources': files('threads.c'), 'suite': 'host'},
}

# A sanitizer would add thousands of page faults.
touch_pages = executable('touch-pages', 'touch.c', dependencies: threads,
  override_options: ['b_sanitize=none'])
script_tests += {'stat': {'script': files('stat_test.py'), 'depends': touch_pages}}
