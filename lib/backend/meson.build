os_sources += files('files.c', 'os.c', 'scope.c')
