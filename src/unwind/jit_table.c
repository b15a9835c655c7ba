#include "unwind/jit_table.h"

#include "base/parallel.h"
#include "record/jitdump.h"
#include "unwind/lone_eh_frame.h"

enum { CODE_ADDRESS = 0x1000, LARGEST_EH_FRAME = 16 << 20 };

struct piece {
	struct sm_jit_span code;
	const uint8_t *eh_frame;
	size_t eh_frame_size;
};

struct known_rule {
	uint64_t key; /* a position */
	const struct sm_rule *rule;
};

struct sm_jit_table {
	const char *path;
	struct sm_bundle *bundle;
	pthread_mutex_t lock; /* guards the rest */
	bool is_read, swap;
	SM_VEC(struct piece) pieces; /* those that have rules, by position */
	struct sm_arena arena;
	struct sm_strings rules;
	SM_TABLE(struct known_rule) known;
};

struct sm_error *sm_jit_tables_add(struct sm_jit_tables *tables, const struct sm_profile *profile,
				   size_t file)
{
	sm_string path = profile->files.items[file].found_at;
	if (!path)
		return NULL;
	SM_TRY_ALLOC(sm_vec_fill_to(tables, file + 1));
	SM_TRY_ALLOC(tables->items[file] = malloc(sizeof(struct sm_jit_table)));
	*tables->items[file] =
		(struct sm_jit_table){ sm_string_of(profile, path),
				       sm_bundle_of(profile, &profile->files.items[file]),
				       SM_BRIEF_LOCK };
	return NULL;
}

void sm_jit_tables_free(struct sm_jit_tables *tables)
{
	sm_for_each(table, tables) {
		if (!*table)
			continue;
		sm_vec_free(&(*table)->pieces);
		sm_arena_free(&(*table)->arena);
		sm_strings_free(&(*table)->rules);
		sm_table_free(&(*table)->known);
		free(*table);
	}
	sm_vec_free(tables);
}

/* The rules are small, and copying them spares a descriptor for each process. */
static struct sm_error *read_pieces(struct sm_jit_table *table)
{
	SM_GUARD(sm_jitdump_close) struct sm_jitdump dump;
	SM_TRY(sm_jitdump_open_path(table->bundle, table->path, &dump));
	table->is_read = true;
	table->swap = dump.swap;
	for (struct sm_jit_code code; dump.source;) {
		SM_TRY(sm_jitdump_next(&dump, &code));
		if (!code.size)
			break;
		if (!code.eh_frame.size || code.eh_frame.size > LARGEST_EH_FRAME)
			continue;
		uint8_t *bytes = sm_arena_alloc(&table->arena, code.eh_frame.size);
		struct piece piece = { { code.position, code.size }, bytes };
		SM_TRY_ALLOC(bytes);
		SM_TRY(sm_source_read(dump.source, code.eh_frame.position, bytes,
				      code.eh_frame.size, &piece.eh_frame_size));
		SM_TRY_ALLOC(sm_vec_push(&table->pieces, piece));
	}
	return NULL;
}

static struct sm_error *look_up(struct sm_jit_table *table, const struct sm_arch *arch,
				const struct piece *piece, uint64_t offset,
				const struct sm_rule **ret)
{
	struct sm_lone_eh_frame section = { piece->eh_frame, piece->eh_frame_size,
					    CODE_ADDRESS + (piece->code.size + 7) / 8 * 8,
					    table->swap };
	SM_GUARD(sm_elf_close_at) struct sm_elf *file = NULL;
	SM_GUARD(sm_cfi_close) struct sm_cfi cfi = { 0 };
	SM_TRY(sm_wrap_eh_frame(&section, arch, &file));
	sm_cfi_open_eh_frame(&cfi, file);
	return sm_cfi_rule(&cfi, arch, CODE_ADDRESS + offset, &table->rules, ret);
}

static struct sm_error *find_rule(struct sm_jit_table *table, const struct sm_arch *arch,
				  uint64_t position, const struct sm_rule **ret)
{
	if (!table->is_read)
		SM_TRY(read_pieces(table));
	size_t after = sm_partition_point(piece, &table->pieces, piece->code.position <= position);
	const struct piece *piece = after ? &table->pieces.items[after - 1] : NULL;
	if (!piece || position - piece->code.position >= piece->code.size)
		return NULL;

	size_t count = table->known.count;
	struct known_rule *known = sm_table_put(&table->known, &position);
	SM_TRY_ALLOC(known);
	if (table->known.count > count)
		SM_TRY(look_up(table, arch, piece, position - piece->code.position, &known->rule));
	*ret = known->rule;
	return NULL;
}

struct sm_error *sm_jit_tables_site(const struct sm_jit_tables *tables, const struct sm_arch *arch,
				    uint32_t file, uint64_t position, bool interrupted,
				    struct sm_site *site)
{
	struct sm_jit_table *table = file < tables->count ? tables->items[file] : NULL;
	const struct sm_rule *rule = NULL;
	if (!table)
		return NULL;
	uint64_t inside = (position & ~(uint64_t)arch->has_thumb_bit) - !interrupted;
	pthread_mutex_lock(&table->lock);
	struct sm_error *err = find_rule(table, arch, inside, &rule);
	pthread_mutex_unlock(&table->lock);
	/* Runtimes write these by hand, and some are wrong in a prologue or an epilogue. */
	if (rule)
		*site = (struct sm_site){ rule,
					  .kind = rule->is_root ? SM_SITE_ROOT : SM_SITE_LIKELY };
	return err;
}
