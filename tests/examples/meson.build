script_tests += {'examples/test_profilers.py': [signal_profiler, tracer]}
