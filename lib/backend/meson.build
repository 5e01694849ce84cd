os_sources += files(
  'best_effort.c', 'counters.c', 'drivers.c', 'events.c', 'notes.c', 'open.c',
  'linux/files.c', 'linux/hotplug.c', 'linux/os.c', 'linux/scope.c', 'linux/threads.c',
  'mock/mock.c',
  'perf/access.c', 'perf/checks.c', 'perf/descriptors.c', 'perf/errors.c', 'perf/groups.c', 'perf/open_event.c',
  'perf/notes.c', 'perf/passes.c',
  'perf/count/open.c', 'perf/count/overflow.c', 'perf/count/rdpmc.c', 'perf/count/read.c',
  'quirks/evtsel.c', 'quirks/netburst.c', 'quirks/power8.c', 'quirks/quirks.c',
)
subdir('host')
subdir('msr')
subdir('perf/sample')
