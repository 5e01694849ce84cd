cli_sources += files('blocks.c', 'json_lines.c', 'perf_data.c', 'perf_features.c', 'record.c',
                     'running.c')
