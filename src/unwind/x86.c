#include "unwind/x86.h"

enum {
	DIRECT_CALL_SIZE = 5,
	LONGEST_INDIRECT_CALL = 7,
};

/* Of the `call *OPERAND` at `offset`, without prefixes; 0 for another instruction. */
static int indirect_call_size(const struct sm_code *code, ptrdiff_t offset)
{
	uint32_t operand = sm_code_read(code, offset + 1, 1), mode = operand >> 6;
	if (sm_code_read(code, offset, 1) != 0xff || (operand >> 3 & 7) != 2)
		return 0;
	if (mode == 3)
		return 2;
	bool indexed = (operand & 7) == 4;
	uint32_t base = (indexed ? sm_code_read(code, offset + 2, 1) : operand) & 7;
	return 2 + indexed + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

bool sm_x86_follows_call(const struct sm_code *code, bool thumb, int32_t *callee)
{
	(void)thumb;
	if (sm_code_is(code, -DIRECT_CALL_SIZE, "\xe8")) {
		*callee = (int32_t)sm_code_read(code, -4, 4);
		return true;
	}
	for (int size = 2; size <= LONGEST_INDIRECT_CALL; size++)
		if (indirect_call_size(code, -size) == size)
			return true;
	return false;
}

bool sm_x86_is_at_edge(const struct sm_code *code)
{
	return sm_code_is(code, 0, "\x55") || sm_code_is(code, 0, "\xc3") ||
	       sm_code_is(code, 0, "\xf3\x0f\x1e");
}
