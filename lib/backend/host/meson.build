os_sources += files('catalogue.c', 'detect.c', 'doctor.c', 'settings.c', 'sysfs_events.c')
