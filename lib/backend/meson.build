os_sources += files(
  'counters.c', 'drivers.c', 'events.c', 'notes.c',
  'host/catalogue.c', 'host/detect.c', 'host/doctor.c', 'host/settings.c', 'host/sysfs_events.c',
  'linux/files.c', 'linux/os.c', 'linux/scope.c',
  'mock/mock.c',
  'msr/msr.c',
  'perf/descriptors.c', 'perf/errors.c', 'perf/groups.c',
  'perf/count/open.c', 'perf/count/rdpmc.c', 'perf/count/read.c',
  'perf/sample/open.c', 'perf/sample/read.c', 'perf/sample/report.c', 'perf/sample/streams.c',
  'quirks/evtsel.c', 'quirks/netburst.c', 'quirks/power8.c', 'quirks/quirks.c',
)
