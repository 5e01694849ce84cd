cli_sources += files('blocks.c', 'lines.c', 'output.c', 'perf_data.c', 'perf_features.c',
                     'record.c', 'running.c')
