script_tests += {'tools/test_generator.py': []}
