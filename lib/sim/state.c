/* Saving and loading: the frame around a family's words, and the checks on each word. */
#include "sim/state.h"

enum { STATE_VERSION = 1, WORD_BYTES = 8 };
/* The magic, the version and the length come first, and the checksum last, in every version. */
enum { VERSION_AT = 8, LENGTH_AT = 16, HEADER_BYTES = 24 };

#define STATE_MAGIC "P4PMUSIM"
#define SOUND_COPY "; load an undamaged copy, or reset the simulator"

static uint64_t get_word(const uint8_t *bytes)
{
	uint64_t word = 0;

	for (unsigned i = WORD_BYTES; i--;)
		word = word << 8 | bytes[i];
	return word;
}

static void put_word(uint8_t *bytes, uint64_t word)
{
	for (unsigned i = 0; i < WORD_BYTES; i++, word >>= 8)
		bytes[i] = (uint8_t)word;
}

/* The CRC-32 of zlib and PNG. */
static uint32_t state_checksum(const uint8_t *bytes, size_t size)
{
	uint32_t crc = UINT32_MAX;

	for (size_t i = 0; i < size; i++) {
		crc ^= bytes[i];
		for (unsigned bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return ~crc;
}

/* Write `ours` as the next word, or read that. */
static uint64_t next_word(struct sim_state *state, uint64_t ours)
{
	size_t at = state->at;

	state->at += WORD_BYTES;
	if (state->at > state->size)
		return ours;
	if (state->step != STATE_SAVE)
		return get_word(state->in + at);
	put_word(state->out + at, ours);
	return ours;
}

void p4pmu_state_require(struct sim_state *state, bool valid)
{
	if (!valid && !state->status && state->step == STATE_CHECK)
		state->status =
			FAIL(state->why, P4PMU_E_CORRUPT,
			     "the saved state has an impossible value at byte %zu" SOUND_COPY,
			     state->at - WORD_BYTES);
}

void p4pmu_state_option(struct sim_state *state, const char *name, uint32_t ours)
{
	uint64_t theirs = next_word(state, ours);

	if (theirs != ours && !state->status)
		state->status =
			FAIL(state->why, P4PMU_E_INVALID,
			     "the saved state is of another processor: it has %s %#llx, and "
			     "this simulator has %#x; make the simulator as the saved one was made",
			     name, (unsigned long long)theirs, (unsigned)ours);
}

uint64_t p4pmu_state_word(struct sim_state *state, uint64_t *value, uint64_t bits)
{
	uint64_t word = next_word(state, *value);

	p4pmu_state_require(state, !(word & ~bits));
	if (state->step == STATE_LOAD)
		*value = word;
	return word;
}

void p4pmu_state_cell(struct sim_state *state, struct cell cell)
{
	uint64_t absent = 0;

	p4pmu_state_word(state, cell.value ? cell.value : &absent, cell.bits);
}

uint32_t p4pmu_state_number(struct sim_state *state, uint32_t value, uint32_t most)
{
	uint64_t word = next_word(state, value);

	p4pmu_state_require(state, word <= most);
	return (uint32_t)word;
}

void p4pmu_state_flag(struct sim_state *state, bool *flag)
{
	STATE_NUMBER(state, *flag, 1);
}

void p4pmu_state_begin(struct sim_state *state, struct p4pmu_sim *sim, enum state_family family)
{
	p4pmu_state_option(state, "the kind of PMU", family);
	p4pmu_state_option(state, "threads", sim->threads);
	p4pmu_state_word(state, &sim->now_ns, UINT64_MAX);
	STATE_NUMBER(state, sim->interrupts, (1U << sim->threads) - 1);
}

/* Returns the length of a whole state. Only STATE_LOAD writes to the simulator. */
static size_t transfer_words(const struct p4pmu_sim *sim, struct sim_state *state)
{
	state->at = HEADER_BYTES;
	sim->ops->transfer((struct p4pmu_sim *)sim, state);
	return state->at + WORD_BYTES;
}

int p4pmu_sim_save(const struct p4pmu_sim *sim, void *bytes, size_t size, struct p4pmu_error *why)
{
	if (!sim || (size && !bytes))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the simulator or the bytes are NULL; give both");

	struct sim_state state = { .step = STATE_SAVE, .out = bytes };
	size_t length = transfer_words(sim, &state);
	if (!bytes || size < length)
		return FAIL(why, P4PMU_E_SPACE, "%zu bytes are too few for the state; give %zu",
			    size, length);
	state.size = length;
	transfer_words(sim, &state);
	memcpy(state.out, STATE_MAGIC, WORD_BYTES);
	put_word(state.out + VERSION_AT, STATE_VERSION);
	put_word(state.out + LENGTH_AT, length);
	put_word(state.out + state.at, state_checksum(state.out, state.at));
	return (int)length;
}

/* The checksum comes before the version, so that damage is never taken for a later release. */
static int check_frame(const uint8_t *bytes, size_t size, struct p4pmu_error *why)
{
	if (size < HEADER_BYTES + WORD_BYTES || memcmp(bytes, STATE_MAGIC, WORD_BYTES) != 0)
		return FAIL(
			why, P4PMU_E_CORRUPT,
			"these %zu bytes are not a saved state; give what p4pmu_sim_save() wrote",
			size);

	unsigned long long length = get_word(bytes + LENGTH_AT);
	unsigned long long version = get_word(bytes + VERSION_AT);
	if (length != size)
		return FAIL(
			why, P4PMU_E_CORRUPT,
			"the saved state has %zu bytes, but says that it has %llu; give exactly "
			"what p4pmu_sim_save() wrote",
			size, length);
	if (get_word(bytes + size - WORD_BYTES) != state_checksum(bytes, size - WORD_BYTES))
		return FAIL(why, P4PMU_E_CORRUPT, "the saved state fails its checksum" SOUND_COPY);
	if (version != STATE_VERSION)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"the saved state is in version %llu of the format, and libp4pmu %s reads "
			"version %d; upgrade the library",
			version, P4PMU_VERSION, STATE_VERSION);
	return 0;
}

int p4pmu_sim_load(struct p4pmu_sim *sim, const void *bytes, size_t size, struct p4pmu_error *why)
{
	if (!sim || !bytes)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the simulator or the bytes are NULL; give both");

	int status = check_frame(bytes, size, why);
	if (status)
		return status;

	/* A first pass only checks, so that a failure leaves nothing half loaded. */
	struct sim_state state = {
		.step = STATE_CHECK, .in = bytes, .size = size - WORD_BYTES, .why = why
	};
	size_t length = transfer_words(sim, &state);
	if (state.status)
		return state.status;
	if (length != size)
		return FAIL(
			why, P4PMU_E_CORRUPT,
			"the saved state has %zu bytes, where this processor's has %zu" SOUND_COPY,
			size, length);
	p4pmu_sim_reset(sim);
	state.step = STATE_LOAD;
	transfer_words(sim, &state);
	return 0;
}
