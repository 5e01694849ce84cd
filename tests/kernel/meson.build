# These make builds of their own, for x86, and compare them with an ordinary native one.
if (get_option('b_sanitize') == 'none' and not get_option('b_coverage') and python.found() and
    not meson.is_cross_build() and host_machine.cpu_family() == 'x86_64' and
    get_option('default_library') == 'both')
  script_tests += {'kernel/test_amalgamate.py': libp4pmu_static}
  # Too slow for every run.
  test('kernel-choices', python, args: files('test_choices.py'), suite: 'guest', env: test_env,
    timeout: 400, depends: libp4pmu_static)
endif
