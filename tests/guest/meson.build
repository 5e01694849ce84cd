# Python loads the shared library, and the guest runs the command.
guest_can_run = (not meson.is_cross_build() and host_machine.cpu_family() == 'x86_64' and
                 cc.sizeof('void *') == 8 and get_option('b_sanitize') == 'none' and
                 get_option('default_library') != 'static')

foreach name : ['netburst', 'intel', 'cures', 'registers', 'repeats', 'scopes', 'signals', 'symbols']
  if guest_can_run
    script_tests += {f'guest/test_@name@.py': libp4pmu}
  else
    test('guest-' + name, find_program('sh'), suite: 'guest',
      args: ['-c', 'echo "the guest needs a native, shared, unsanitized x86-64 build"; exit 77'])
  endif
endforeach
