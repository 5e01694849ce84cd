/** @file
 * The Pentium 4 and its Xeons: native register values, PEBS and the branch stack.
 */
#ifndef P4PMU_NETBURST_H
#define P4PMU_NETBURST_H

#include <p4pmu/branch.h>
#include <p4pmu/event.h>

/** @return The PMU of family 15, model @p model (0 to 4, or 6), or NULL for any other. */
P4PMU_API const struct p4pmu_pmu *p4pmu_netburst(unsigned model);

/** The registers of one event, as one thread writes them. */
struct p4pmu_netburst_values {
	uint32_t size;		   /**< sizeof this struct. */
	uint32_t escr_address;	   /**< The thread's own ESCR, or the only one the event has. */
	uint64_t escr;		   /**< With the hardware's event select, not Linux's key. */
	uint64_t cccr;		   /**< Enabled, with interrupts off. */
	uint64_t pebs_enable;	   /**< Not 0 for a replay metric. */
	uint64_t pebs_matrix_vert; /**< Likewise. */
};

/** Give the values that count @p event on hardware thread @p thread, or on the threads that it is
 * tied to. For more than one event, use a plan.
 * @return 0, or ::P4PMU_E_ARGUMENT for another family's event or a thread above 1. */
P4PMU_API int p4pmu_netburst_encode(const struct p4pmu_event *event, unsigned thread,
				    struct p4pmu_netburst_values *values);

/** Exchange the two threads' privilege bits in @p escr and their interrupt bits in @p cccr. */
P4PMU_API void p4pmu_netburst_swap_threads(uint64_t *escr, uint64_t *cccr);

/** Find every event that hardware values can mean. An ESCR value alone rarely means just one.
 * @param machine The machine.
 * @param escr The ESCR's value.
 * @param cccr The CCCR's value, or 0 if unknown.
 * @param address The address of that ESCR, or of the CCCR or its counter; 0 if unknown.
 * @param events Receives the first @p capacity candidates.
 * @param capacity May be 0.
 * @param why The detail of a failure, or NULL.
 * @return How many candidates there are, at least 1; or ::P4PMU_E_INVALID. */
P4PMU_API int p4pmu_netburst_decode(const struct p4pmu_machine *machine, uint64_t escr,
				    uint64_t cccr, uint32_t address, struct p4pmu_event *events,
				    size_t capacity, struct p4pmu_error *why);

/** Bytes of a debug store's header, in either format. */
#define P4PMU_NETBURST_DS_SIZE 128

/** A debug store for PEBS. Only a kernel can map one as the processor needs it. */
struct p4pmu_netburst_ds {
	uint32_t size; /**< sizeof this struct. */
	/** 1 for the 64-bit format: in IA-32e mode, or with CPUID.1:ECX bit 2. Otherwise 0. */
	uint32_t wide;
	uint64_t buffer_address; /**< Linear address of the record buffer. */
	uint64_t buffer_size;	 /**< Its bytes. */
	/** The event's `period=`. The count after each overflow is recorded: one in period + 1. */
	uint64_t period;
	/** Interrupt after this many records; 0 leaves room for two more. */
	uint64_t interrupt_records;
};

/** Write the ::P4PMU_NETBURST_DS_SIZE bytes at @p header for an empty buffer. Pass the header's
 * linear address to the driver. Call it again, with counting stopped, to empty the buffer.
 * @return 0 or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_netburst_ds_init(const struct p4pmu_netburst_ds *ds, void *header,
				     struct p4pmu_error *why);

/** The machine's state after one sampled instruction. */
struct p4pmu_netburst_pebs {
	uint64_t flags;		/**< EFLAGS or RFLAGS. */
	uint64_t ip;		/**< Linear address of the next instruction. */
	uint64_t registers[16]; /**< AX, BX, CX, DX, SI, DI, BP, SP, then R8-R15 or zeros. */
};

/** Decode record number @p index from the bytes at @p buffer, as far as @p header says that the
 * processor has written. An interrupt with no record behind it is not this buffer's.
 * @return 1, 0 past the last record, ::P4PMU_E_CORRUPT or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_netburst_pebs_decode(const struct p4pmu_netburst_ds *ds, const void *header,
					 const void *buffer, size_t index,
					 struct p4pmu_netburst_pebs *record);

/** Decode one entry of the branch stack of @p pmu. Models 0 to 2 pack both addresses into @p first;
 * later ones have the source there and the target in @p second.
 * @return 1, 0 for an empty entry, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_netburst_lbr_decode(const struct p4pmu_pmu *pmu, uint64_t first,
					uint64_t second, struct p4pmu_branch *branch);

#endif
