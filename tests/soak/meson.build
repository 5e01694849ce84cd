soak_workload = executable('soak-workload', 'workload.c', dependencies: [p4pmu_static_dep, threads])

# Linux has no tracepoints for the system calls of a 32-bit program on a 64-bit kernel.
foreach suite, can_run : {'host': cc.sizeof('void *') == 8, 'guest': guest_can_run}
  name = 'soak-' + suite
  if not python.found()
    test(name, missing, args: 'python3', suite: suite)
  elif can_run
    test(name, python, args: [files('test_soak.py'), '--place', suite], suite: suite,
      env: test_env, timeout: 400, depends: [p4pmu_command, libp4pmu, soak_workload])
  else
    test(name, find_program('sh'), suite: suite,
      args: ['-c', f'echo "this build cannot run the soak in the @suite@"; exit 77'])
  endif
endforeach
