# The whole build with -Dfreestanding=true: the two files of tools/amalgamate, as a static library.
parts = get_option('freestanding_parts')
choices = ['--pmu', ','.join(get_option('families'))]
foreach part : parts
  choices += ['--with', part]
endforeach

# It reads most of the tree, and leaves an unchanged file alone.
two_files = custom_target(output: ['p4pmu.c', 'p4pmu.h'],
  command: [import('python').find_installation(), files('../amalgamate'), choices, '@OUTDIR@'],
  build_always_stale: true,
  install: true, install_dir: [false, get_option('includedir')],
)

kernel_args = ['-ffreestanding', '-fno-pic', '-fno-stack-protector', '-ffunction-sections',
               '-fdata-sections', '-mno-red-zone', '-mno-outline-atomics']
if 'metrics' not in parts
  kernel_args += host_machine.cpu_family().startswith('ppc') ? '-msoft-float' : '-mgeneral-regs-only'
endif
libp4pmu = static_library('p4pmu', two_files, c_args: cc.get_supported_arguments(kernel_args),
  pic: false, install: true)
p4pmu_dep = declare_dependency(link_with: libp4pmu, sources: two_files[1],
  include_directories: include_directories('.'))
meson.override_dependency('p4pmu', p4pmu_dep)
