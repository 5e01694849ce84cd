os_sources += files(
  'counters.c', 'doctor.c', 'explain.c', 'files.c', 'host.c', 'layout.c', 'listing.c', 'names.c',
  'notes.c', 'os.c', 'perf.c', 'perf_read.c', 'prime.c', 'rdpmc.c', 'scope.c',
)
