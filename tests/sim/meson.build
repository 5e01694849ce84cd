pure_tests += [
  'sim/intel/test_cores.c', 'sim/intel/test_counting.c', 'sim/intel/test_lbr.c',
  'sim/intel/test_topdown.c',
  'sim/netburst/test_counting.c', 'sim/netburst/test_overflow.c', 'sim/netburst/test_tagging.c',
  'sim/power8/test_model.c',
  'sim/test_access.c', 'sim/test_blocks.c', 'sim/test_instructions.c', 'sim/test_state.c',
]

power8_replay = executable('power8-replay', 'power8/replay.c', dependencies: p4pmu_static_dep)
script_tests += {'sim/power8/test_replay.py': power8_replay}
