libpfm = cc.find_library('pfm', required: false)
benchmarks = []
foreach name : ['growth', 'read', 'ring', 'sim'] + (libpfm.found() ? ['core'] : [])
  benchmarks += executable('bench-' + name, name + '.c',
    dependencies: [p4pmu_dep, name == 'core' ? [libpfm, cc.find_library('m')] : []],
    build_by_default: false,
  )
endforeach
alias_target('benchmarks', benchmarks)
