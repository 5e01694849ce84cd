cli_sources += files('child.c', 'hints.c', 'inputs.c', 'json.c', 'lines.c', 'messages.c',
                     'options.c', 'output.c', 'process.c', 'signals.c')
