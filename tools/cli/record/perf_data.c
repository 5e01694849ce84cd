/* Writing perf.data: a header, the events, and their records as Linux gave them. */
#include "record/perf_data.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Tells perf that it may sort the records up to the one before. */
enum { RECORD_FINISHED_ROUND = 68 };
/* PERF_FORMAT_LOST, which older headers lack. */
enum { READS_LOSSES = 1 << 4 };

struct file_header {
	uint64_t magic, size, attr_size;
	struct section attrs, data, event_types;
	uint64_t features[4];
};

/* What ends every record but a sample. */
struct trailer {
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t id;
};

struct perf_data {
	struct file_header header;
	uint64_t mappings_id; /* the stream that our own records claim to come from */
	bool round_has_records;
	struct build_ids build_ids;
};

struct perf_event_attr file_attr(const struct p4pmu_stream *stream)
{
	struct perf_event_attr attr = attr_of(stream);

	/* An older perf refuses bits that it does not know, even unused ones. */
	if (!(attr.sample_type & PERF_SAMPLE_READ))
		attr.read_format &= ~(uint64_t)READS_LOSSES;
	attr.build_id = 0;
	return attr;
}

/* Only what has reached the file enters the header, so even a killed run leaves a valid one. */
static void update_header(struct recording *recording)
{
	const struct perf_data *data = recording->state;
	FILE *file = recording->output.file;

	fflush(file);
	if (!output_ok(&recording->output))
		return;
	fseeko(file, 0, SEEK_SET);
	put_bytes(file, &data->header, sizeof data->header);
	fflush(file);
	if (output_ok(&recording->output))
		fseeko(file, 0, SEEK_END);
}

static void write_events(struct recording *recording)
{
	struct perf_data *data = recording->state;
	FILE *file = recording->output.file;
	struct section ids = { sizeof data->header, 0 };
	const struct p4pmu_stream *streams = recording->streams;

	for (size_t i = 0; i < recording->stream_count; i++) {
		put_bytes(file, streams[i].ids, streams[i].id_count * sizeof(uint64_t));
		if (streams[i].event == P4PMU_NO_EVENT)
			data->mappings_id = streams[i].ids[0];
	}
	data->header.attrs = (struct section){ position(file),
					       recording->stream_count * data->header.attr_size };
	for (size_t i = 0; i < recording->stream_count; i++) {
		struct perf_event_attr attr = file_attr(&streams[i]);

		ids.size = streams[i].id_count * sizeof(uint64_t);
		put_bytes(file, &attr, sizeof attr);
		put_bytes(file, &ids, sizeof ids);
		ids.offset += ids.size;
	}
}

/* Write a record as Linux would: two words of `task`, `words`, a padded name, and the trailer. Its
 * time of 0 puts it before all others. */
static void write_own_record(struct recording *recording, struct perf_event_header header,
			     const uint32_t task[2], const uint64_t *words, size_t count,
			     const char *name)
{
	const struct perf_data *data = recording->state;
	const struct trailer trailer = { .pid = task[0], .tid = task[1], .id = data->mappings_id };
	const uint64_t zeros = 0;
	FILE *file = recording->output.file;
	size_t length = strnlen(name, PATH_MAX - 1), padding = 8 - length % 8;

	header.size = (uint16_t)(sizeof header + 8 + 8 * count + length + padding + sizeof trailer);
	put_bytes(file, &header, sizeof header);
	put_bytes(file, task, 8);
	for (size_t i = 0; i < count; i++)
		put_bytes(file, &words[i], sizeof words[i]);
	put_bytes(file, name, length);
	put_bytes(file, &zeros, padding);
	put_bytes(file, &trailer, sizeof trailer);
}

static void write_thread(struct recording *recording, uint32_t pid, uint32_t tid, const char *name)
{
	write_own_record(recording, (struct perf_event_header){ .type = PERF_RECORD_COMM },
			 (const uint32_t[]){ pid, tid }, NULL, 0, name);
}

static void note_mapping(struct recording *recording, const struct p4pmu_mapping *mapping)
{
	struct perf_data *data = recording->state;

	if (!recording->without_build_ids)
		note_build_id(&data->build_ids, mapping);
}

static void write_mapping(struct recording *recording, const struct p4pmu_mapping *mapping)
{
	const bool kernel = mapping->pid == KERNEL_PID;
	const struct perf_event_header header = {
		.type = PERF_RECORD_MMAP,
		.misc = (kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
			(mapping->protection & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA),
	};
	const uint64_t words[] = { mapping->start, mapping->length, mapping->offset };

	write_own_record(recording, header,
			 (const uint32_t[]){ mapping->pid, kernel ? 0 : mapping->pid }, words,
			 LENGTH(words), mapping->path);
	note_mapping(recording, mapping);
}

/* `perf report` totals only this kind of record, so perf too writes one beside Linux's LOST. */
static void write_lost_samples(FILE *file, const struct p4pmu_record *loss)
{
	const struct {
		struct perf_event_header header;
		uint64_t lost;
		struct trailer trailer;
	} own = { { PERF_RECORD_LOST_SAMPLES, 0, sizeof own },
		  loss->period,
		  { loss->pid, loss->tid, loss->time, loss->cpu, 0, loss->id } };

	put_bytes(file, &own, sizeof own);
}

static void add_mapping(struct recording *recording, const struct p4pmu_record *record)
{
	struct perf_event_header header = { record->type, record->misc, record->length };
	struct p4pmu_mapping mapping = { .size = sizeof mapping };

	if (p4pmu_record_mapping(record, &mapping) > 0)
		note_mapping(recording, &mapping);
	/* Some kernels leave the bit set from another profiler's copy of the record, and perf would
	 * take the inode for a build ID. */
	if (!mapping.build_id_size)
		header.misc &= (uint16_t)~PERF_RECORD_MISC_MMAP_BUILD_ID;
	put_bytes(recording->output.file, &header, sizeof header);
	put_bytes(recording->output.file, (const char *)record->bytes + sizeof header,
		  record->length - sizeof header);
}

static void add(struct recording *recording, const struct p4pmu_record *record)
{
	struct perf_data *data = recording->state;

	if (record->type == P4PMU_RECORD_MAPPING)
		add_mapping(recording, record);
	else
		put_bytes(recording->output.file, record->bytes, record->length);
	if (record->type == P4PMU_RECORD_LOST && record->event != P4PMU_NO_EVENT)
		write_lost_samples(recording->output.file, record);
	data->round_has_records = true;
}

static void end_round(struct recording *recording)
{
	const struct perf_event_header mark = { RECORD_FINISHED_ROUND, 0, sizeof mark };
	struct perf_data *data = recording->state;

	if (!data->round_has_records)
		return;
	data->round_has_records = false;
	put_bytes(recording->output.file, &mark, sizeof mark);
	data->header.data.size = position(recording->output.file) - data->header.data.offset;
	update_header(recording);
}

static void begin(struct recording *recording)
{
	struct perf_data *data = recording->state = zeroed(1, sizeof *data);

	data->header.magic = UINT64_C(0x32454c4946524550); /* "PERFILE2" */
	data->header.size = sizeof data->header;
	data->header.attr_size = sizeof(struct perf_event_attr) + sizeof(struct section);
	/* perf takes a file without any record for a broken one, so the first round is marked. */
	data->round_has_records = true;
	put_bytes(recording->output.file, &data->header, sizeof data->header);
	write_events(recording);
	data->header.data.offset = position(recording->output.file);
	visit_running(recording);
	end_round(recording);
}

static void finish(struct recording *recording)
{
	struct perf_data *data = recording->state;

	if (output_ok(&recording->output)) {
		/* perf reads the bits as an array of longs. */
		unsigned long features = write_features(recording, &data->build_ids);

		memcpy(data->header.features, &features, sizeof features);
		update_header(recording);
	}
	free_build_ids(&data->build_ids);
	free(data);
}

const struct format perf_data_format = {
	begin, add, end_round, finish, write_thread, write_mapping
};
