script_tests += {'tools/test_generator.py': [], 'tools/test_importer.py': []}
