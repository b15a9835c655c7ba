/*
 * The least that passes for a Go 1.20 program on x86-64, small enough to damage byte by byte and
 * to seed the fuzzer: main.outer has main.inlined inlined, and calls main.leaf.
 */
#ifndef MAGIC
#define MAGIC 0xfffffff1
#endif
#ifndef CALL_OFFSET
#define CALL_OFFSET 0
#endif
#define NONE 0xffffffff
#define SLICE(name, size) .quad name, (name##_end - name) / size, (name##_end - name) / size

	.text
	.globl _start
_start:
outer:	push %rbp
	nop
	call leaf
returned:
	pop %rbp
	ret
leaf:	ret
text_end:

	.section .gopclntab, "a"
header:	.long MAGIC
	.byte 0, 0, 1, 8
names:	.asciz "main.outer"
leaf_name:
	.asciz "main.leaf"
inlined_name:
	.asciz "main.inlined"
names_end:
units:	.long 0
units_end:
files:	.asciz "/src/main.go"
files_end:

/* Pairs of a change in value, doubled and with its sign last, and a length. Values start at -1. */
series:	.byte 0
outer_sizes:
	.byte 2, 1, 16, 7, 15, 1, 0
outer_files:
	.byte 2, 9, 0
outer_lines:
	.byte 24, 2, 20, 5, 17, 2, 0
outer_indexes:
	.byte 0, 2, 2, 5, 1, 2, 0
leaf_zeros:
	.byte 2, 1, 0
leaf_lines:
	.byte 64, 1, 0
series_end:

functions:
	.long 0, outer_record - functions, leaf - outer, leaf_record - functions, text_end - outer, 0
outer_record:
	.long 0, 0, 0, 0, outer_sizes - series, outer_files - series, outer_lines - series, 3, 0, 10
	.byte 0, 0, 0, 4
	.long 0, 0, outer_indexes - series
	.long NONE, NONE, NONE, 0
leaf_record:
	.long leaf - outer, leaf_name - names, 0, 0
	.long leaf_zeros - series, leaf_zeros - series, leaf_lines - series, 0, 0, 30
	.byte 0, 0, 0, 0
functions_end:
trees:	.long 0, inlined_name - names, CALL_OFFSET, 20

	.section .go.buildinfo, "aw"
	.ascii "\377 Go buildinf:"
	.balign 8
	.quad header
	SLICE(names, 1)
	SLICE(units, 4)
	SLICE(files, 1)
	SLICE(series, 1)
	SLICE(functions, 1)
	.quad functions, 3, 3
	.quad 0, outer, text_end, outer, text_end
	.fill 16, 8, 0
	.quad trees
	.fill 7, 8, 0
