power8_replay = executable('power8-replay', 'replay.c', dependencies: p4pmu_static_dep)
unit_tests += {'power8-model': {'sources': files('test_model.c')}}
script_tests += {'power8-replay': {'script': files('test_replay.py'), 'depends': power8_replay}}
