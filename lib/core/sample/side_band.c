/* The records that tell what tasks do between samples: mappings and context switches. */
#include "core/sample/record.h"

/* Bits of a header's `misc`. Each has its meaning only in some types of record. */
enum { MISC_SWITCH_OUT = 1 << 13, MISC_PREEMPTED = 1 << 14, MISC_BUILD_ID = 1 << 14 };

/* An MMAP2 record up to its path. */
struct mapping_record {
	struct record_header header;
	uint32_t pid, tid;
	uint64_t start, length, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct {
			uint8_t build_id_size, reserved[3], build_id[P4PMU_MAX_BUILD_ID];
		};
	};
	uint32_t protection, flags;
};

/* The bytes of a record before its trailer, which decoding has found to be there. */
static size_t length_of_body(const struct p4pmu_record *record)
{
	const struct record_layout *layout = record->layout;

	return record->length - sizeof(record_word) * bit_count(layout->trailer);
}

static bool is_terminated(const char *text, size_t size)
{
	while (size && text[size - 1])
		size--;
	return size != 0;
}

int p4pmu_record_mapping(const struct p4pmu_record *record, struct p4pmu_mapping *mapping)
{
	struct mapping_record body;

	if (!record_has_type(record, P4PMU_RECORD_MAPPING))
		return 0;
	if (length_of_body(record) < sizeof body)
		return P4PMU_E_CORRUPT;
	memcpy(&body, record->bytes, sizeof body);

	const struct record_layout *layout = record->layout;
	/* Linux can leave the bit set from another event's copy of the record. */
	bool has_build_id = layout->has_build_ids && record->misc & MISC_BUILD_ID;
	struct p4pmu_mapping ours = { .pid = body.pid,
				      .start = body.start,
				      .length = body.length,
				      .offset = body.offset,
				      .protection = body.protection,
				      .path = (const char *)record->bytes + sizeof body };

	if (!is_terminated(ours.path, length_of_body(record) - sizeof body) ||
	    (has_build_id && body.build_id_size > sizeof body.build_id))
		return P4PMU_E_CORRUPT;
	if (has_build_id) {
		ours.build_id_size = body.build_id_size;
		memcpy(ours.build_id, body.build_id, body.build_id_size);
	} else {
		ours.major = body.major;
		ours.minor = body.minor;
		ours.inode = body.inode;
	}
	return p4pmu_copy_out(mapping, &ours, sizeof ours) < 0 ? P4PMU_E_ARGUMENT : 1;
}

int p4pmu_record_switch(const struct p4pmu_record *record, struct p4pmu_switch *change)
{
	struct {
		struct record_header header;
		uint32_t pid, tid;
	} other = { .pid = UINT32_MAX, .tid = UINT32_MAX };

	if (record_has_type(record, P4PMU_RECORD_CPU_SWITCH)) {
		if (length_of_body(record) < sizeof other)
			return P4PMU_E_CORRUPT;
		memcpy(&other, record->bytes, sizeof other);
	} else if (!record_has_type(record, P4PMU_RECORD_SWITCH)) {
		return 0;
	}

	const struct p4pmu_switch ours = {
		.flags = (record->misc & MISC_SWITCH_OUT ? P4PMU_SWITCH_OUT : 0) |
			 (record->misc & MISC_PREEMPTED ? P4PMU_SWITCH_PREEMPTED : 0),
		.other_pid = other.pid,
		.other_tid = other.tid,
	};

	return p4pmu_copy_out(change, &ours, sizeof ours) < 0 ? P4PMU_E_ARGUMENT : 1;
}
