pure_sources += files('amd.c', 'arm.c', 'intel.c', 'topdown.c')
