#include "listing/x86_length.h"

enum { VEX_2 = 0xc5, VEX_3 = 0xc4, EVEX = 0x62, MAP_0F = 1, MAP_0F3A = 3, VZEROUPPER = 0x77 };

/* Of the ModR/M byte, with its SIB byte and displacement. */
static size_t operand_length(uint8_t modrm, uint8_t sib)
{
	unsigned mode = modrm >> 6;
	if (mode == 3)
		return 1;
	bool has_sib = (modrm & 7) == 4, is_absolute = ((has_sib ? sib : modrm) & 7) == 5;
	return 1 + has_sib + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

static bool has_immediate(unsigned map, uint8_t opcode)
{
	return map == MAP_0F3A ||
	       (map == MAP_0F && ((opcode >= 0x70 && opcode <= 0x73) || opcode == 0xc2 ||
				  (opcode >= 0xc4 && opcode <= 0xc6)));
}

size_t sm_x86_vector_length(const uint8_t *bytes, size_t size, bool is_64_bit)
{
	uint8_t head[8] = { 0 };
	memcpy(head, bytes, SM_MIN(size, sizeof(head)));
	size_t prefix = head[0] == VEX_2 ? 2 : head[0] == VEX_3 ? 3 : head[0] == EVEX ? 4 : 0;
	/* In 32-bit code these bytes begin older instructions, unless two set bits follow. */
	if (!prefix || (!is_64_bit && head[1] < 0xc0))
		return 0;
	unsigned map = head[0] == VEX_2 ? MAP_0F : head[1] & 7;
	uint8_t opcode = head[prefix];
	if (map == MAP_0F && opcode == VZEROUPPER)
		return prefix + 1;
	return prefix + 1 + operand_length(head[prefix + 1], head[prefix + 2]) +
	       has_immediate(map, opcode);
}
