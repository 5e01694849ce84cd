unit_tests += {
  'sim-access': {'sources': files('access.c')},
  'sim-netburst-counting': {'sources': files('netburst_counting.c')},
  'sim-netburst-overflow': {'sources': files('netburst_overflow.c')},
  'sim-netburst-tagging': {'sources': files('netburst_tagging.c')},
  'sim-intel-counting': {'sources': files('intel_counting.c')},
  'sim-intel-lbr': {'sources': files('intel_lbr.c')},
}
