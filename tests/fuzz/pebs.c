/* NetBurst's debug store: each record that is decoded must be the buffer's own bytes. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct p4pmu_netburst_ds ds = { .size = sizeof ds,
					.wide = (uint32_t)take_number(&input, 1) };
	uint8_t header[P4PMU_NETBURST_DS_SIZE] = { 0 };
	struct p4pmu_netburst_pebs record;
	size_t word = ds.wide ? 8 : 4, words = ds.wide ? 18 : 10, count = 0;
	int status;

	ds.buffer_address = take_number(&input, 8);
	ds.period = take_number(&input, 5);
	ds.interrupt_records = take_number(&input, 1);
	uint64_t written = take_number(&input, 2), damage = take_number(&input, 2);
	ds.buffer_size = input.size;
	char *buffer = take_text(&input);

	if (!p4pmu_netburst_ds_init(&ds, header, NULL))
		REQUIRE(!p4pmu_netburst_pebs_decode(&ds, header, buffer, 0, &record));
	written += ds.buffer_address;
	memcpy(header + 5 * word, &written, word);
	header[damage % sizeof header] ^= damage >> 8;
	for (; (status = p4pmu_netburst_pebs_decode(&ds, header, buffer, count, &record)) > 0;
	     count++) {
		uint64_t values[18];

		memcpy(values, &record, sizeof values);
		REQUIRE((count + 1) * words * word <= ds.buffer_size);
		for (size_t i = 0; i < 18; i++)
			REQUIRE(i < words ? !memcmp(&values[i], buffer + (count * words + i) * word,
						    word)
					  : !values[i]);
	}
	REQUIRE(!status || (status == P4PMU_E_CORRUPT && !count));
	free(buffer);
	return 0;
}
