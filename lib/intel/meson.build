pure_sources += files()
