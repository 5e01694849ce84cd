cli_sources += files('encode.c', 'inputs.c', 'json.c', 'lines.c', 'list.c', 'main.c', 'options.c', 'plan.c')
subdir('stat')
subdir('record')
