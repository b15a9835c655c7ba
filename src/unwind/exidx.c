#include "unwind/exidx.h"

enum {
	SP = 13,
	LR,
	PC,
	ENTRY_SIZE = 8,
	CANNOT_UNWIND = 1,
	FINISH = 0xb0,
	LARGEST_FRAME = 1 << 28,
};

#define COMPACT (UINT32_C(1) << 31)

/* Opcodes are the bytes of successive words, the most significant first. */
struct opcodes {
	struct sm_cursor words;
	uint32_t word;
	unsigned bytes_left, words_left;
};

static struct sm_cursor words_at(const struct sm_elf *file, uint64_t address)
{
	struct sm_code bytes = sm_code_at(file, address);
	bool big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	return (struct sm_cursor){ .data = bytes.at,
				   .len = bytes.after,
				   .swap = big_endian != SM_HOST_IS_BIG_ENDIAN };
}

static uint32_t target_of(uint64_t place, uint32_t relative)
{
	return (uint32_t)place + sm_sign_extend(relative, 31);
}

/* The address of the last entry that starts at or before `address`, or 0. */
static uint64_t find_entry(const struct sm_elf *file, uint64_t address)
{
	GElf_Phdr segment;
	int index = 0;
	do {
		if (!gelf_getphdr(file->elf, index++, &segment))
			return 0;
	} while (segment.p_type != PT_ARM_EXIDX);

	struct sm_cursor table = words_at(file, segment.p_vaddr);
	size_t low = 0, high = SM_MIN(segment.p_filesz, table.len) / ENTRY_SIZE;
	while (low < high) {
		size_t middle = low + (high - low) / 2, offset = middle * ENTRY_SIZE;
		uint32_t start = sm_load_u32(table.data + offset, table.swap);
		if (target_of(segment.p_vaddr + offset, start) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? segment.p_vaddr + (low - 1) * ENTRY_SIZE : 0;
}

static bool open_entry(const struct sm_elf *file, uint64_t entry, struct opcodes *ret)
{
	*ret = (struct opcodes){ .words = words_at(file, entry + 4) };
	ret->word = sm_cursor_u32(&ret->words);
	if (ret->word == CANNOT_UNWIND || ret->words.failed)
		return false;
	if (!(ret->word & COMPACT)) {
		ret->words = words_at(file, target_of(entry + 4, ret->word));
		ret->word = sm_cursor_u32(&ret->words);
	}
	if (!(ret->word & COMPACT)) {
		/* That was a personality routine. Those of gcc and clang have opcodes next. */
		ret->word = sm_cursor_u32(&ret->words);
		ret->bytes_left = 3;
		ret->words_left = ret->word >> 24;
		return true;
	}
	unsigned model = ret->word >> 24 & 0x7f;
	ret->bytes_left = model ? 2 : 3;
	ret->words_left = model ? ret->word >> 16 & 0xff : 0;
	return model <= 2;
}

static uint32_t next_byte(struct opcodes *opcodes)
{
	if (!opcodes->bytes_left) {
		if (!opcodes->words_left)
			return FINISH;
		opcodes->word = sm_cursor_u32(&opcodes->words);
		opcodes->words_left--;
		opcodes->bytes_left = 4;
	}
	return opcodes->word >> 8 * --opcodes->bytes_left & 0xff;
}

static bool pop(struct sm_rule_draft *draft, uint32_t registers)
{
	for (uint32_t left = registers; left; left &= left - 1) {
		sm_rule_draft_save(draft, __builtin_ctz(left), draft->rule.cfa.offset);
		draft->rule.cfa.offset += 4;
	}
	/* Only the kernel's signal frames hold a program counter. */
	if (registers >> PC & 1) {
		draft->rule.return_register = PC;
		draft->rule.is_signal = true;
	}
	return registers;
}

static bool skip(struct sm_rule_draft *draft, int64_t size)
{
	int64_t offset = draft->rule.cfa.offset + size;
	draft->rule.cfa.offset = (int32_t)offset;
	return llabs(offset) < LARGEST_FRAME;
}

static bool skip_many(struct sm_rule_draft *draft, struct opcodes *opcodes)
{
	int64_t words = 0;
	for (int shift = 0; shift < 28; shift += 7) {
		uint32_t byte = next_byte(opcodes);
		words |= (int64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return skip(draft, 0x204 + 4 * words);
	}
	return false;
}

/* The CFA stands for the ABI's virtual stack pointer, and registers are saved from its base. */
static bool execute(struct sm_rule_draft *draft, uint32_t opcode, struct opcodes *opcodes)
{
	uint32_t operand;
	switch (opcode) {
	case 0x00 ... 0x3f:
		return skip(draft, 4 * (opcode + 1));
	case 0x40 ... 0x7f:
		return skip(draft, -4 * ((int64_t)(opcode & 0x3f) + 1));
	case 0x80 ... 0x8f:
		return pop(draft, (opcode & 0xf) << 12 | next_byte(opcodes) << 4);
	case 0x90 ... 0x9c:
	case 0x9e:
		draft->rule.cfa.base = opcode & 0xf;
		draft->rule.cfa.offset = 0;
		return !draft->rule.saved_count; /* they would need the old base */
	case 0xa0 ... 0xaf:
		return pop(draft, ((2U << (opcode & 7)) - 1) << 4 | (opcode >> 3 & 1) << LR);
	case 0xb1:
		operand = next_byte(opcodes);
		return operand < 0x10 && pop(draft, operand);
	case 0xb2:
		return skip_many(draft, opcodes);
	/* The rest pop the registers of coprocessors. */
	case 0xb3:
		return skip(draft, 8 * (next_byte(opcodes) & 0xf) + 12);
	case 0xb8 ... 0xbf:
		return skip(draft, 8 * (opcode & 7) + 12);
	case 0xc0 ... 0xc5:
	case 0xd0 ... 0xd7:
		return skip(draft, 8 * (opcode & 7) + 8);
	case 0xc6:
	case 0xc8:
	case 0xc9:
		return skip(draft, 8 * (next_byte(opcodes) & 0xf) + 8);
	case 0xc7:
		return skip(draft, 4 * __builtin_popcount(next_byte(opcodes) & 0xf));
	default:
		return false;
	}
}

bool sm_rule_draft_from_exidx(const struct sm_elf *file, uint64_t address,
			      struct sm_rule_draft *ret)
{
	struct opcodes opcodes;
	uint64_t entry = file && file->header.e_machine == EM_ARM ? find_entry(file, address) : 0;
	if (!entry || !open_entry(file, entry, &opcodes))
		return false;
	sm_rule_draft_start(ret, SP, 0, LR);
	for (uint32_t opcode; (opcode = next_byte(&opcodes)) != FINISH;)
		if (!execute(ret, opcode, &opcodes))
			return false;
	for (size_t i = 0; i < ret->rule.saved_count; i++)
		ret->saved[i].offset -= ret->rule.cfa.offset;
	return !opcodes.words.failed;
}
