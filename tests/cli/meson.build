script_tests += {'cli-contract': {'script': files('test_contract.py')}}
