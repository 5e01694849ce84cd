pure_sources += files(
  'block.c', 'sim.c', 'state.c',
  'intel/amd_registers.c', 'intel/block.c', 'intel/chip.c', 'intel/cores.c', 'intel/counters.c',
  'intel/cpuid.c', 'intel/intel_registers.c', 'intel/lbr.c', 'intel/patterns.c', 'intel/workload.c',
  'netburst/block.c', 'netburst/counters.c', 'netburst/cpuid.c', 'netburst/pebs.c',
  'netburst/registers.c', 'netburst/signals.c', 'netburst/workload.c',
  'power8/counters.c', 'power8/registers.c', 'power8/workload.c',
)
