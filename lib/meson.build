# Pure sources need no operating system, heap or libc beyond mem*.
pure_sources = []
os_sources = []
subdir('core')
subdir('pmu')
subdir('sim')
subdir('backend')

private_include = include_directories('.', '../include')
