/* The boot loader looks for the multiboot header near the start of the file. */
ENTRY(start)
SECTIONS {
	. = 1M;
	.text : { KEEP(*(.multiboot)) *(.text*) *(.rodata*) }
	.data ALIGN(4K) : { *(.data*) }
	.bss : { *(.bss*) }
}
