/* The headers of the two ELF classes have the same fields, and differ only in the size of a word.
 */
#include "unwind/lone_eh_frame.h"

#include "base/packer.h"

static const char names[] = "\0.shstrtab\0.eh_frame";

enum { NAMES_NAME = 1, EH_FRAME_NAME = sizeof("\0.shstrtab") };
enum { NAMES_SECTION = 1, SECTION_COUNT = 3 };

static void pack_word(struct sm_packer *out, bool is_64, uint64_t value)
{
	if (is_64)
		sm_pack_u64(out, value);
	else
		sm_pack_u32(out, (uint32_t)value);
}

static void pack_section(struct sm_packer *out, bool is_64, GElf_Shdr header)
{
	sm_pack_u32(out, header.sh_name);
	sm_pack_u32(out, header.sh_type);
	pack_word(out, is_64, header.sh_flags);
	pack_word(out, is_64, header.sh_addr);
	pack_word(out, is_64, header.sh_offset);
	pack_word(out, is_64, header.sh_size);
	sm_pack_zeros(out, is_64 ? 24 : 16); /* links, alignment, size of an entry */
}

struct sm_error *sm_wrap_eh_frame(const struct sm_lone_eh_frame *section,
				  const struct sm_arch *arch, struct sm_elf **ret)
{
	bool is_64 = arch->word_size == sizeof(uint64_t);
	uint16_t header_size = is_64 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
	uint16_t entry_size = is_64 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
	size_t data_at = header_size + SECTION_COUNT * entry_size;
	uint8_t identity[EI_NIDENT] = ELFMAG;
	identity[EI_CLASS] = is_64 ? ELFCLASS64 : ELFCLASS32;
	identity[EI_DATA] = section->swap == SM_HOST_IS_BIG_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB;
	identity[EI_VERSION] = EV_CURRENT;

	SM_GUARD(sm_packer_free) struct sm_packer out = { .swap = section->swap };
	sm_pack(&out, identity, sizeof(identity));
	sm_pack_u16(&out, ET_DYN);
	sm_pack_u16(&out, arch->machine);
	sm_pack_u32(&out, EV_CURRENT);
	sm_pack_zeros(&out, 2 * arch->word_size); /* entry point, segments */
	pack_word(&out, is_64, header_size);
	sm_pack_u32(&out, 0); /* flags */
	sm_pack_u16(&out, header_size);
	sm_pack_u32(&out, 0); /* size and number of segments */
	sm_pack_u16(&out, entry_size);
	sm_pack_u16(&out, SECTION_COUNT);
	sm_pack_u16(&out, NAMES_SECTION);

	pack_section(&out, is_64, (GElf_Shdr){ 0 });
	pack_section(&out, is_64,
		     (GElf_Shdr){ NAMES_NAME, SHT_STRTAB, .sh_offset = data_at + section->size,
				  .sh_size = sizeof(names) });
	pack_section(&out, is_64,
		     (GElf_Shdr){ EH_FRAME_NAME, SHT_PROGBITS, SHF_ALLOC, section->address, data_at,
				  section->size });
	sm_pack(&out, section->data, section->size);
	sm_pack(&out, names, sizeof(names));
	SM_TRY(sm_packer_check(&out));
	SM_TRY(sm_elf_open_image(".eh_frame", sm_take(out.bytes.items), out.bytes.count, ret));
	SM_TRY_ALLOC(*ret);
	return NULL;
}
