cli_sources = files('doctor.c', 'encode.c', 'list.c', 'main.c', 'plan.c', 'reset.c')
subdir('common')
subdir('stat')
subdir('record')
