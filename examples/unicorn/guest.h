/* The few x86 instructions that the guests use, as bytes, so that no host needs an x86 assembler.
 */
#ifndef GUEST_H
#define GUEST_H

enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI };

#define DWORD(value) (value) & 0xff, (value) >> 8 & 0xff, (value) >> 16 & 0xff, (value) >> 24 & 0xff
#define MOV(to, value) 0xb8 + (to), DWORD(value)
#define INC(what) (0x40 + (what))
#define DEC(what) (0x48 + (what))
#define ADD_TO_EAX(value) 0x05, DWORD(value)
#define STORE_EAX(address) 0xa3, DWORD(address)
#define INC_MEMORY(address) 0xff, 0x05, DWORD(address)
#define JNZ_BACK(bytes) 0x75, 0xfe - (bytes)
#define PUSHA 0x60
#define POPA 0x61
#define POPF 0x9d
#define RET 0xc3
#define HLT 0xf4
#define WRMSR 0x0f, 0x30
#define RDPMC 0x0f, 0x33
#define CPUID 0x0f, 0xa2

/* Four instructions. */
#define SET_MSR(address, high, low) MOV(ECX, address), MOV(EDX, high), MOV(EAX, low), WRMSR

/* A Pentium 4's registers. Counter 0 takes cycles, and counter 12 instructions, both in ring 0. */
enum { FSB_ESCR0 = 0x3a2, BPU_CCCR0 = 0x360, CRU_ESCR0 = 0x3b8, IQ_CCCR0 = 0x36c };
enum { CYCLE_COUNTER = 0, INSTRUCTION_COUNTER = 12, IQ_COUNTER0 = 0x30c };
enum { GLOBAL_POWER_EVENTS = 0x26000208, INSTR_RETIRED = 0x04000208 };
enum { ENABLE_ON_FSB = 0x3d000, ENABLE_ON_CRU = 0x39000, WITH_INTERRUPT = 0x04000000 };

#endif
