/** @file
 * All of libp4pmu. Each header also stands alone; api.h has the conventions that they share.
 */
#ifndef P4PMU_P4PMU_H
#define P4PMU_P4PMU_H

#include <p4pmu/api.h>
#include <p4pmu/blocks.h>
#include <p4pmu/branch.h>
#include <p4pmu/count.h>
#include <p4pmu/counters.h>
#include <p4pmu/driver.h>
#include <p4pmu/error.h>
#include <p4pmu/event.h>
#include <p4pmu/host.h>
#include <p4pmu/intel.h>
#include <p4pmu/intel_sim.h>
#include <p4pmu/machine.h>
#include <p4pmu/metric.h>
#include <p4pmu/netburst.h>
#include <p4pmu/netburst_sim.h>
#include <p4pmu/perf.h>
#include <p4pmu/plan.h>
#include <p4pmu/port.h>
#include <p4pmu/power8.h>
#include <p4pmu/power8_sim.h>
#include <p4pmu/record.h>
#include <p4pmu/reset.h>
#include <p4pmu/sampler.h>
#include <p4pmu/scope.h>
#include <p4pmu/sim.h>
#include <p4pmu/verdict.h>

#endif
