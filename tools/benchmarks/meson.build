libpfm = cc.find_library('pfm', required: false)
against_libpfm4 = libpfm.found() ? ['core', 'encode'] : []
benchmarks = []
foreach name : ['growth', 'read', 'ring', 'sim', 'start'] + against_libpfm4
  benchmarks += executable('bench-' + name, name + '.c',
    dependencies: [p4pmu_dep, name in against_libpfm4 ? [libpfm, cc.find_library('m')] : []],
    build_by_default: false,
  )
endforeach
# This one loads the libraries itself.
if libpfm.found()
  benchmarks += executable('bench-startup', 'startup.c', include_directories: public_include,
    dependencies: cc.find_library('dl', required: false), build_by_default: false)
endif
if unicorn.found()
  benchmarks += executable('bench-emulator', 'emulator.c', dependencies: unicorn_machine,
    build_by_default: false)
endif
# tools/bench builds this one with the two files. Here it only meets the compiler's warnings.
benchmarks += executable('bench-stack', 'stack.c', dependencies: p4pmu_dep,
  c_args: ['-iquote', meson.project_source_root() / 'include/p4pmu'], build_by_default: false)
alias_target('benchmarks', benchmarks)
