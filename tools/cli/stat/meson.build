cli_sources += files(
  'cgroups.c', 'events.c', 'handles.c', 'metrics.c', 'notes.c', 'parts.c', 'print.c', 'repeat.c',
  'run.c', 'stat.c',
)
