cli_sources += files('json.c', 'main.c')
subdir('stat')
subdir('record')
