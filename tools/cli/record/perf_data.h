/* The perf.data format, after Linux's tools/perf/Documentation/perf.data-file-format.txt. All of
 * it is in this machine's byte order. */
#ifndef P4PMU_CLI_PERF_DATA_H
#define P4PMU_CLI_PERF_DATA_H

#include "record/build_ids.h"

struct section {
	uint64_t offset, size;
};

static inline void put_bytes(FILE *file, const void *bytes, size_t size)
{
	fwrite(bytes, 1, size, file);
}

static inline uint64_t position(FILE *file)
{
	return (uint64_t)ftello(file);
}

/* A stream's attr as the file holds it. */
struct perf_event_attr file_attr(const struct p4pmu_stream *stream);

/* Write the sections that follow the records. Returns their bits for the file's header. */
uint32_t write_features(const struct recording *recording, const struct build_ids *ids);

#endif
