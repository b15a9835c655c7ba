/*
 * x86-64 functions with rules that compilers do not write. Tests invent the stacks. Unless its name
 * says otherwise, each has its return address 8 bytes above the stack pointer.
 */
#define BEGIN(name) .globl name; .type name, @function; .balign 32; name:
#define END(name) nop; nop; call *%rax; nop; .size name, . - name
#define WITH_RULE(name, ...) BEGIN(name) .cfi_startproc; __VA_ARGS__; END(name); .cfi_endproc
/* DW_CFA_def_cfa_expression */
#define CFA_IS(name, ...) WITH_RULE(name, .cfi_escape 0x0f, __VA_ARGS__)

	.text
WITH_RULE(_start, .cfi_undefined rip)
WITH_RULE(plain, .cfi_def_cfa_offset 16)

/* rsp + (((3 * 7 - 1) / 5 % 3 << 5) >> 1) */
CFA_IS(arithmetic, 16, 0x77, 0, 0x33, 0x37, 0x1e, 0x31, 0x1c, 0x35, 0x1b, 0x33, 0x1d, 0x35, 0x24, 0x31, 0x25, 0x22)
/* 1 rsp 17, rot: 17 1 rsp; swap, over, drop: 17 rsp 1; minus, plus */
CFA_IS(shuffling, 10, 0x31, 0x77, 0, 0x41, 0x17, 0x16, 0x14, 0x13, 0x1c, 0x22)
/* rsp 4; then 4 is added to rsp and the count lowered, until it is 0 */
CFA_IS(looping, 15, 0x77, 0, 0x34, 0x16, 0x23, 4, 0x16, 0x31, 0x1c, 0x12, 0x28, 0xf6, 0xff, 0x13, 0x96)
/* rsp + the byte at rsp, + (-1 < 0) - 1 */
CFA_IS(reading, 14, 0x77, 0, 0x12, 0x94, 1, 0x22, 0x09, 0xff, 0x30, 0x2d, 0x22, 0x31, 0x1f, 0x22)

CFA_IS(endless, 3, 0x2f, 0xfd, 0xff)
CFA_IS(overflowing, 4, 0x30, 0x2f, 0xfc, 0xff)
CFA_IS(underflowing, 1, 0x22)
CFA_IS(dividing_by_zero, 3, 0x31, 0x30, 0x1b)
CFA_IS(unknown_register, 3, 0x92, 100, 0)
WITH_RULE(standing_still, .cfi_def_cfa_offset 0; .cfi_offset rip, 8)
WITH_RULE(creeping, .cfi_def_cfa_offset 1; .cfi_same_value rip)
WITH_RULE(signalling_itself, .cfi_signal_frame; .cfi_def_cfa_offset 0)

BEGIN(bare) END(bare)

BEGIN(calls_plain)
	.cfi_startproc
	call plain
	nop
	.size calls_plain, . - calls_plain
	.cfi_endproc
