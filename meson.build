project('libp4pmu', 'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'default_library=both',
                    'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments('-Wpedantic', '-Wshadow', '-Wstrict-prototypes', '-Wvla', '-Wundef',
                             '-Wmissing-prototypes', '-Wformat=2', '-Wwrite-strings'),
  language: 'c',
)

if get_option('freestanding')
  subdir('tools/amalgam')
  subdir_done()
endif

fuzzer_args = get_option('fuzzers') ? ['-fsanitize=fuzzer-no-link'] : []

# Nothing names a family that is left out, so the linker drops it. Its own exported functions stay,
# which gives every build the same interface.
family_args = []
foreach family : ['netburst', 'intel', 'amd', 'arm', 'power8']
  if family not in get_option('families')
    family_args += '-DP4PMU_WITHOUT_' + family.to_upper()
  endif
endforeach
tests_option = get_option('tests').require(family_args.length() == 0,
  error_message: 'the tests need every family; use -Dtests=disabled, or drop -Dfamilies')

public_include = include_directories('include')
subdir('lib')

# One section a function, so that a static link with --gc-sections keeps only what it calls.
# GCC would clear small structs with `rep stos`, which costs a fifth of parsing an event, and would
# pad data and the targets of jumps.
libp4pmu = library('p4pmu', pure_sources, os_sources,
  c_args: ['-DP4PMU_BUILDING', '-ffunction-sections', '-fdata-sections', family_args, fuzzer_args,
           cc.get_supported_arguments('-fno-semantic-interposition', '-mstringop-strategy=libcall',
                                      '-malign-data=abi', '-fno-align-jumps')],
  include_directories: private_include,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--gc-sections',
              '-Wl,--version-script=' + meson.current_source_dir() / 'lib/libp4pmu.map'],
  link_depends: 'lib/libp4pmu.map',
  version: meson.project_version(),
  install: true,
)
p4pmu_dep = declare_dependency(link_with: libp4pmu, include_directories: public_include,
  link_args: get_option('default_library') == 'static' ? '-Wl,--gc-sections' : [])
meson.override_dependency('p4pmu', p4pmu_dep)

# The command and the tests link statically: one runs wherever it is copied, and the others reach
# private functions.
if get_option('default_library') == 'both'
  libp4pmu_static = libp4pmu.get_static_lib()
elif get_option('default_library') == 'static'
  libp4pmu_static = libp4pmu
else
  libp4pmu_static = static_library('p4pmu-private',
    objects: libp4pmu.extract_all_objects(recursive: false))
endif
p4pmu_static_dep = declare_dependency(link_with: libp4pmu_static,
  include_directories: public_include)

install_subdir('include/p4pmu', install_dir: get_option('includedir'))
configure_file(input: 'p4pmu.pc.in', output: 'p4pmu.pc',
  configuration: {
    'prefix': get_option('prefix'),
    'libdir': '${prefix}' / get_option('libdir'),
    'includedir': '${prefix}' / get_option('includedir'),
    'version': meson.project_version(),
  },
  install_dir: get_option('libdir') / 'pkgconfig',
)

subdir('tools/cmake')

subdir('tools/cli')
p4pmu_command = executable('p4pmu', cli_sources,
  include_directories: include_directories('tools/cli'),
  dependencies: [p4pmu_static_dep, cc.find_library('m', required: false)],
  link_args: '-Wl,--gc-sections',
  build_by_default: not meson.is_subproject(),
  install: not meson.is_subproject(),
)

if not meson.is_subproject()
  # The man page takes its list of PMUs from the command, if that can run here.
  man_dir = get_option('mandir') / 'man1'
  if meson.can_run_host_binaries()
    pmus = custom_target(output: 'pmus.txt', command: [p4pmu_command, 'list', '--pmus'],
      capture: true)
    man_page = custom_target(output: 'p4pmu.1',
      input: ['tools/cli/man_page.awk', pmus, 'docs/p4pmu.1.in'],
      command: [find_program('awk'), '-v', 'version=' + meson.project_version(), '-f', '@INPUT@'],
      capture: true, install: true, install_dir: man_dir, install_tag: 'man')
  else
    configure_file(input: 'docs/p4pmu.1.in', output: 'p4pmu.1',
      configuration: {
        'VERSION': meson.project_version(),
        'PMUS': 'Run \\fBp4pmu list \\-\\-pmus\\fR to see the names of the PMUs.',
      },
      install_dir: man_dir, install_tag: 'man')
    man_page = []
  endif

  if not tests_option.disabled()
    subdir('examples')
    subdir('tools/benchmarks')
    subdir('tests')
  endif
  install_data('tools/cli/completion.bash', rename: 'p4pmu',
    install_dir: get_option('datadir') / 'bash-completion/completions')
  install_data('LICENSE', 'lib/pmu/evtsel/LICENSE.arm', 'lib/pmu/evtsel/LICENSE.intel',
    'lib/pmu/evtsel/LICENSE.libpfm4',
    install_dir: get_option('datadir') / 'doc/libp4pmu')
endif
