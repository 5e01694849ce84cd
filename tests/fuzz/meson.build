# Built only with -Dfuzzers=true, by clang; tests/fuzz/run drives them.
fuzzers = []
foreach name, more : {
  'config': [], 'file': files('../../tools/cli/common/lines.c'), 'lbr': [], 'pebs': [], 'ring': [],
  'state': [], 'sysfs': support_sources, 'text': [],
}
  if get_option('fuzzers')
    fuzzers += executable('fuzz-' + name, name + '.c', more,
      include_directories: [test_include, include_directories('../../tools/cli')],
      dependencies: [p4pmu_static_dep, cmocka],
      c_args: fuzzer_args,
      link_args: '-fsanitize=fuzzer',
    )
  endif
endforeach
if get_option('fuzzers')
  alias_target('fuzzers', fuzzers, p4pmu_command)
endif
