/** @file
 * Failures: a code to branch on, and a record that names the cause and the cure.
 */
#ifndef P4PMU_ERROR_H
#define P4PMU_ERROR_H

#include <p4pmu/api.h>

/** What a failed call returns. The numbers never change; later releases may add more. */
enum p4pmu_status {
	P4PMU_OK = 0,		  /**< Success. */
	P4PMU_E_ARGUMENT = -1,	  /**< The caller broke the function's contract. */
	P4PMU_E_SYNTAX = -2,	  /**< The text is malformed. */
	P4PMU_E_NAME = -3,	  /**< No such event, mask, modifier or register. */
	P4PMU_E_INVALID = -4,	  /**< The hardware does not define this setting. */
	P4PMU_E_AMBIGUOUS = -5,	  /**< The input has more than one meaning. */
	P4PMU_E_UNSUPPORTED = -6, /**< This machine or backend cannot do it. */
	P4PMU_E_CONFLICT = -7,	  /**< The events cannot be counted together. */
	P4PMU_E_GAVE_UP = -8,	  /**< The search hit its work limit; the events may still fit. */
	P4PMU_E_LIMIT = -9,	  /**< The input is past a stated limit. */
	P4PMU_E_SPACE = -10,	  /**< The caller's memory is too small. */
	P4PMU_E_MISCOUNT = -11,	  /**< Linux would accept this and count it wrongly. */
	P4PMU_E_PERMISSION = -12, /**< This user may not do it. */
	P4PMU_E_LOCKDOWN = -13,	  /**< The kernel forbids register writes, even to root. */
	P4PMU_E_NO_DEVICE = -14,  /**< A driver, CPU or process is not there. */
	P4PMU_E_BUSY = -15,	  /**< Someone else holds the hardware. */
	P4PMU_E_REGISTER = -16,	  /**< A register access faulted. */
	P4PMU_E_RESOURCES = -17,  /**< Out of memory or file descriptors. */
	P4PMU_E_CORRUPT = -18,	  /**< A record or a kernel file is damaged. */
	P4PMU_E_SYSTEM = -19,	  /**< Another system call failure; see @c os_error. */
};

/** Most events that an error record can name. */
#define P4PMU_MAX_ERROR_EVENTS 20

/** The detail of a failure. Start from `{ .size = sizeof why }`; a record can be reused. */
struct p4pmu_error {
	uint32_t size;				 /**< sizeof this struct. */
	int32_t code;				 /**< The ::p4pmu_status that was returned. */
	int32_t os_error;			 /**< The errno behind it, or 0. */
	uint32_t offset;			 /**< Byte of the text where the fault starts. */
	uint32_t length;			 /**< Bytes at fault; 0 if no text is to blame. */
	uint32_t event_count;			 /**< Entries used in @c events. */
	uint16_t events[P4PMU_MAX_ERROR_EVENTS]; /**< The events at fault, by their index. */
	char register_name[32];			 /**< The register at fault, or empty. */
	char suggestion[96];			 /**< The nearest valid name, or empty. */
	char message[832];			 /**< The cause and the cure, on one line. */
};

/** @return A few static words for @p code, which may be any number. */
P4PMU_API const char *p4pmu_strerror(int code);

#endif
