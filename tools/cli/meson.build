cli_sources += files('encode.c', 'inputs.c', 'json.c', 'list.c', 'main.c', 'options.c', 'plan.c')
subdir('stat')
subdir('record')
