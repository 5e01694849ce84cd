power8_replay = executable('power8-replay', 'replay.c', dependencies: p4pmu_static_dep)
