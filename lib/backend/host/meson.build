os_sources += files(
  'boxes.c', 'catalogue.c', 'detect.c', 'doctor.c', 'kinds.c', 'names.c', 'processor.c', 'search.c',
  'settings.c', 'sysfs_events.c', 'sysfs_terms.c', 'tracepoints.c',
)
