# Its assertions are static: building it is the test.
static_library('layout', 'layout.c', include_directories: public_include)

# These look at, or make, an ordinary native build.
if get_option('b_sanitize') == 'none' and not get_option('b_coverage') and not meson.is_cross_build()
  script_tests += {'package/test_install.py': []}
  if get_option('default_library') == 'both'
    script_tests += {'package/test_objects.py': [libp4pmu, libp4pmu_static]}
  endif
endif
script_tests += {'package/test_layers.py': []}
