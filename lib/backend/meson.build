os_sources += files(
  'counters.c', 'drivers.c', 'events.c', 'notes.c',
  'linux/files.c', 'linux/hotplug.c', 'linux/os.c', 'linux/scope.c', 'linux/threads.c',
  'mock/mock.c',
  'perf/checks.c', 'perf/descriptors.c', 'perf/errors.c', 'perf/groups.c', 'perf/open_event.c',
  'perf/count/open.c', 'perf/count/rdpmc.c', 'perf/count/read.c',
  'perf/sample/open.c', 'perf/sample/read.c', 'perf/sample/report.c', 'perf/sample/streams.c',
  'quirks/evtsel.c', 'quirks/netburst.c', 'quirks/power8.c', 'quirks/quirks.c',
)
subdir('host')
subdir('msr')
