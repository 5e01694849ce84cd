# Its assertions are static: building it is the test.
static_library('layout', 'layout.c', include_directories: public_include)

# These look at, or make, an ordinary native build.
if get_option('b_sanitize') == 'none' and not get_option('b_coverage') and not meson.is_cross_build()
  script_tests += {'install': {'script': files('test_install.py'), 'suite': 'package'}}
  if get_option('default_library') == 'both'
    script_tests += {'objects': {'script': files('test_objects.py'), 'suite': 'package',
                                 'depends': [libp4pmu, libp4pmu_static]}}
  endif
endif
