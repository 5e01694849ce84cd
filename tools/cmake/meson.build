# Written here in full, as Meson's cmake module would need CMake on the machine that builds.
foreach name : ['p4pmu-config.cmake', 'p4pmu-config-version.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@',
    configuration: {
      'libdir': get_option('prefix') / get_option('libdir'),
      'includedir': get_option('prefix') / get_option('includedir'),
      'version': meson.project_version(),
      'major': meson.project_version().split('.')[0],
      'pointer_size': cc.sizeof('void *'),
    },
    install_dir: get_option('libdir') / 'cmake/p4pmu', install_tag: 'devel',
  )
endforeach
