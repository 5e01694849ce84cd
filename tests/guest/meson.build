# Python loads the shared library, and the guest runs the command.
guest_can_run = (not meson.is_cross_build() and host_machine.cpu_family() == 'x86_64' and
                 cc.sizeof('void *') == 8 and get_option('b_sanitize') == 'none' and
                 get_option('default_library') != 'static')

if guest_can_run
  on_simulated_loops = executable('p4pmu-on-simulated-loops', 'simulated_loops.c',
    objects: p4pmu_command.extract_all_objects(recursive: false),
    include_directories: include_directories('../../tools/cli'),
    link_args: '-Wl,--wrap=run_loop',
    dependencies: [p4pmu_static_dep, cc.find_library('m', required: false)],
  )
endif

foreach name : ['netburst', 'intel', 'modern', 'breakdowns', 'cures', 'registers', 'repeats',
                'module', 'multiboot', 'scopes', 'selftest', 'signals', 'symbols']
  if guest_can_run
    script_tests += {f'guest/test_@name@.py': [libp4pmu, on_simulated_loops]}
  else
    test('guest-' + name, find_program('sh'), suite: 'guest',
      args: ['-c', 'echo "the guest needs a native, shared, unsanitized x86-64 build"; exit 77'])
  endif
endforeach
