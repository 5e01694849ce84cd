# Pure sources need no operating system, heap or libc beyond mem*.
pure_sources = files('sim/sim.c')
os_sources = []
subdir('core')
subdir('netburst')
subdir('intel')
subdir('power8')
subdir('sample')
subdir('sim/netburst')
subdir('sim/intel')
subdir('sim/power8')
subdir('backend')
subdir('backend/sampler')

private_include = include_directories('.', '../include')
