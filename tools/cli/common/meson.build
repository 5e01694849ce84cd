cli_sources += files('child.c', 'inputs.c', 'json.c', 'lines.c', 'options.c', 'output.c')
