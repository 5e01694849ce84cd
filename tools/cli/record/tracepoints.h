/* What tracefs says of the tracepoints that are sampled. */
#ifndef P4PMU_CLI_TRACEPOINTS_H
#define P4PMU_CLI_TRACEPOINTS_H

#include "common/json.h"
#include "record/record.h"

struct tracepoint {
	char *system; /* NULL if the event is no tracepoint, or tracefs does not show it */
	char *format; /* the text of that file */
	struct field *fields;
	size_t field_count;
};

/* Where tracefs is mounted. */
const char *tracefs(void);

/* One for each event of an open recording. */
struct tracepoint *find_tracepoints(const struct recording *recording);
void free_tracepoints(struct tracepoint *tracepoints, size_t count);

/* Fill `fields` from `format`, without those that all tracepoints have. */
void parse_fields(struct tracepoint *tracepoint);
/* Write a sample's raw data as the object "fields". One that lies outside the data is null. */
void write_fields(struct json *json, const struct tracepoint *tracepoint,
		  const struct p4pmu_sample *sample);

#endif
