/* From the boot loader to C: a stack, flat segments and a gate for the NMI. */
	.set MULTIBOOT_MAGIC, 0x1badb002
	.set CODE, 8
	.set DATA, 16

	.section .multiboot, "a"
	.long MULTIBOOT_MAGIC, 0, -MULTIBOOT_MAGIC

	.text
	.globl start
start:	lgdt gdt_limit
	ljmp $CODE, $1f
1:	mov $DATA, %eax
	mov %eax, %ds
	mov %eax, %es
	mov %eax, %ss
	mov $stack_top, %esp
	mov $nmi, %eax
	mov %ax, nmi_gate
	shr $16, %eax
	mov %ax, nmi_gate + 6
	lidt idt_limit
	cld
	call kernel_main
	/* No gate serves this, so the machine resets. With -no-reboot, QEMU ends. */
	ud2

nmi:	pusha
	cld
	call handle_nmi
	popa
	iret

	.data
	.balign 8
gdt:	.quad 0, 0x00cf9a000000ffff, 0x00cf92000000ffff
idt:	.quad 0, 0
nmi_gate:
	.word 0, CODE, 0x8e00, 0
gdt_limit:
	.word 3 * 8 - 1
	.long gdt
idt_limit:
	.word 3 * 8 - 1
	.long idt

	.bss
	.balign 16
	.skip 8192
stack_top:

	.section .note.GNU-stack, "", @progbits
