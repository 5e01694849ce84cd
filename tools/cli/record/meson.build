cli_sources += files('blocks.c', 'build_ids.c', 'fields.c', 'json_lines.c', 'open.c', 'options.c',
                     'perf_data.c', 'perf_features.c', 'record.c', 'running.c', 'tracepoints.c')
