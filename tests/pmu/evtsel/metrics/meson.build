wrapped = []
foreach function : ['host_kind', 'host_machine', 'counters_open_events', 'counters_read']
  wrapped += '-Wl,--wrap=p4pmu_' + function
endforeach
on_pretend_host = executable('p4pmu-on-pretend-host', 'pretend_host.c',
  objects: p4pmu_command.extract_all_objects(recursive: false),
  link_args: wrapped,
  dependencies: [p4pmu_static_dep, cc.find_library('m', required: false)],
)

pure_tests += ['pmu/evtsel/metrics/test_miss_rates.c', 'pmu/evtsel/metrics/test_topdown.c']
script_tests += {'pmu/evtsel/metrics/test_command.py': on_pretend_host}
