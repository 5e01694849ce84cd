/*
 * Bare-metal frame for one scenario: big-endian firmware for QEMU's pseries
 * machine, loaded at address 0.  run-on-qemu generates ops.inc and records.inc.
 *
 * Every operation owns one record; r31 points at the current one and r4
 * holds its operand.  r3 receives what a read returns.
 */
	.set	REC_OPERAND, 0
	.set	REC_VALUE, 8
	.set	REC_VECTOR, 16
	.set	REC_SRR1, 24
	.set	REC_FSCR, 32
	.set	REC_SIZE, 40

	.set	SPR_FSCR, 153
	.set	H_ENTER, 0x08
	.set	H_PUT_TERM_CHAR, 0x58
	.set	H_RTAS, 0xf000
	.set	RTAS_POWER_OFF, 0x2003

	.macro	load32 reg, value
	lis	\reg, (\value)@h
	ori	\reg, \reg, (\value)@l
	.endm

/*
 * QEMU adds up instructions when a translation block ends, and drops the sum
 * if the block leaves by an indirect branch or for another page.  So each
 * operation fills one aligned 16-byte slot that ends in isync, after which
 * the sum is always added.
 */
	.macro	next_op
	ldu	%r4, REC_SIZE(%r31)
	isync
	.endm

	.macro	op_single insn:vararg
	\insn
	std	%r3, REC_VALUE(%r31)
	next_op
	.endm

	.macro	op_exec
	mtctr	%r4
	bdnz	.
	next_op
	.endm

	.macro	vector address, target
	.org	\address
	li	%r5, \address
	b	\target
	.endm

	.text
	.globl	_start
origin:

/* An access faulted: note why and go on behind it.  Same page as the vectors. */
resume:
	std	%r5, REC_VECTOR(%r31)
	mfsrr1	%r5
	std	%r5, REC_SRR1(%r31)
	mfspr	%r5, SPR_FSCR
	std	%r5, REC_FSCR(%r31)
	mfsrr0	%r5
	addi	%r5, %r5, 4
	mtsrr0	%r5
	rfid

/* Any other interrupt ends the scenario. */
stop:
	std	%r5, REC_VECTOR(%r31)
	b	report

	.org	0x100
_start:
	b	setup

	.irp	address, 0x200, 0x300, 0x380, 0x400, 0x480, 0x500, 0x600
	vector	\address, stop
	.endr
	vector	0x700, resume
	.irp	address, 0x800, 0x900, 0xa00
	vector	\address, stop
	.endr

/* System call: continue with the MSR in r4. */
	.org	0xc00
	mtsrr1	%r4
	rfid

	.irp	address, 0xd00, 0xf00, 0xf20, 0xf40
	vector	\address, stop
	.endr
	vector	0xf60, resume

	.org	0x1000
setup:
	/* Problem state needs translation: map the first 4 MiB one to one. */
	li	%r20, 0
1:	li	%r3, H_ENTER
	li	%r4, 0
	sldi	%r5, %r20, 3		/* VSID 0: page n hashes to group n */
	li	%r6, 1			/* valid */
	sldi	%r7, %r20, 12
	ori	%r7, %r7, 0x192		/* R, C, coherent, read/write */
	sc	1
	addi	%r20, %r20, 1
	cmpdi	%r20, 1024
	blt	1b
	li	%r3, 0
	lis	%r4, 0x0800		/* ESID 0, valid, entry 0 */
	slbmte	%r3, %r4

	load32	%r3, 0x7fffffff		/* no decrementer interrupt for 4 s */
	mtdec	%r3

	load32	%r31, records - origin
	ld	%r4, REC_OPERAND(%r31)
	b	scenario

/* Send the records to the console as they are, then power off. */
report:
	load32	%r20, records - origin
	load32	%r21, records_end - origin
1:	li	%r3, H_PUT_TERM_CHAR
	li	%r4, 0
	li	%r5, 8
	ld	%r6, 0(%r20)
	sc	1
	addi	%r20, %r20, 8
	cmpd	%r20, %r21
	blt	1b
	load32	%r3, H_RTAS
	load32	%r4, power_off - origin
	sc	1
	b	.

power_off:
	.long	RTAS_POWER_OFF, 2, 1, 0, 0, 0

	.balign	4096
scenario:
#include "ops.inc"
	b	report

	.balign	4096			/* keep data off the code pages */
records:
#include "records.inc"
records_end:
