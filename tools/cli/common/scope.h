/* Whose activity stat and record measure: a command, processes (-p) or CPUs (-a and -C). */
#ifndef P4PMU_CLI_SCOPE_H
#define P4PMU_CLI_SCOPE_H

#include "common/cli.h"

/* These exit on bad usage. */
void add_pids(struct request *request, char *list);
void choose_cpus(struct request *request, const char *list);
void check_scope(const struct request *request);

/* The scope for process number `index` of -p, or the only one. `child` runs the command. */
struct p4pmu_scope scope_of(const struct request *request, size_t index, int child);

#endif
