/* PEBS: the records that the processor writes to the debug store. */
#include "pmu/netburst/netburst.h"

/* The header's fields, each as wide as an address. The first four are for BTS, which stays off. */
enum { DS_PEBS_BASE = 4, DS_PEBS_INDEX, DS_PEBS_MAXIMUM, DS_PEBS_THRESHOLD, DS_PEBS_RESET };
enum { SPARE_RECORDS = 2 };

static size_t word_size(const struct p4pmu_netburst_ds *ds)
{
	return ds->wide ? 8 : 4;
}

static size_t record_words(const struct p4pmu_netburst_ds *ds)
{
	return ds->wide ? 18 : 10;
}

/* Little-endian, whatever the host. */
static uint64_t get_word(const void *words, size_t size, size_t index)
{
	uint64_t value = 0;

	for (size_t i = size; i--;)
		value = value << 8 | ((const uint8_t *)words)[index * size + i];
	return value;
}

static void put_bytes(void *to, size_t offset, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)to)[offset + i] = (uint8_t)(value >> 8 * i);
}

int p4pmu_netburst_ds_init(const struct p4pmu_netburst_ds *given, void *header,
			   struct p4pmu_error *why)
{
	struct p4pmu_netburst_ds ds;

	if (p4pmu_copy_in(&ds, sizeof ds, given, "p4pmu_netburst_ds", why))
		return P4PMU_E_ARGUMENT;
	size_t word = word_size(&ds), record = word * record_words(&ds);
	uint64_t records = quotient_of(ds.buffer_size, record),
		 top = ds.wide ? UINT64_MAX : UINT32_MAX;

	if (!header || records <= SPARE_RECORDS || ds.interrupt_records >= records)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "give a header, and a buffer with room for 3 records of %zu bytes "
			    "and for more than interrupt_records",
			    record);
	if (!ds.buffer_address || ds.buffer_address % 4 || ds.buffer_address > top ||
	    records * record > top - ds.buffer_address)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the buffer is misaligned, or reaches the top of the address space; "
			    "move it");
	if (ds.period < 2 || ds.period >= BIT(39))
		return FAIL(why, P4PMU_E_ARGUMENT, "the period is out of range; use 2 to 2^39 - 1");

	uint64_t threshold = ds.interrupt_records ? ds.interrupt_records : records - SPARE_RECORDS;
	memset(header, 0, P4PMU_NETBURST_DS_SIZE);
	put_bytes(header, DS_PEBS_BASE * word, word, ds.buffer_address);
	put_bytes(header, DS_PEBS_INDEX * word, word, ds.buffer_address);
	/* Whole records, not the manual's "plus 1": by erratum P79 that can write past the end. */
	put_bytes(header, DS_PEBS_MAXIMUM * word, word, ds.buffer_address + records * record);
	put_bytes(header, DS_PEBS_THRESHOLD * word, word, ds.buffer_address + threshold * record);
	put_bytes(header, DS_PEBS_RESET * word, 8, BIT(40) - ds.period);
	return 0;
}

int p4pmu_netburst_pebs_decode(const struct p4pmu_netburst_ds *given, const void *header,
			       const void *buffer, size_t index, struct p4pmu_netburst_pebs *record)
{
	struct p4pmu_netburst_ds ds;

	if (p4pmu_copy_in(&ds, sizeof ds, given, "p4pmu_netburst_ds", NULL) || !header || !buffer ||
	    !record)
		return P4PMU_E_ARGUMENT;
	size_t word = word_size(&ds), words = record_words(&ds);
	uint64_t used = get_word(header, word, DS_PEBS_INDEX) - ds.buffer_address;

	if (get_word(header, word, DS_PEBS_BASE) != ds.buffer_address || used > ds.buffer_size ||
	    remainder_of(used, word * words))
		return P4PMU_E_CORRUPT;
	if (index >= quotient_of(used, word * words))
		return 0;
	*record = (struct p4pmu_netburst_pebs){ .flags = get_word(buffer, word, index * words),
						.ip = get_word(buffer, word, index * words + 1) };
	for (size_t i = 2; i < words; i++)
		record->registers[i - 2] = get_word(buffer, word, index * words + i);
	return 1;
}
