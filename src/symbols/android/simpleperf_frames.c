#include "symbols/android/simpleperf_frames.h"

#include "base/text.h"
#include "process/path.h"
#include "symbols/names/demangle.h"

static const struct sm_simpleperf *simpleperf_of(const struct sm_simpleperf_frames *self)
{
	return self->machine->recording->simpleperf;
}

static struct sm_error *index_dex_methods(struct sm_simpleperf_frames *self,
					  const struct sm_recorded_file *file)
{
	sm_for_each(symbol, &file->symbols) {
		sm_string name;
		SM_TRY(sm_intern(self->machine->profile, symbol->name, &name));
		struct sm_dex_method *method = sm_table_put(&self->dex_methods, &name);
		SM_TRY_ALLOC(method);
		if (!method->file)
			*method = (struct sm_dex_method){ name, file, symbol->start };
	}
	return NULL;
}

struct sm_error *sm_simpleperf_frames_init(const struct sm_machine *machine,
					   const char *const *symdirs,
					   const char *const *proguard_mappings,
					   struct sm_simpleperf_frames *ret)
{
	*ret = (struct sm_simpleperf_frames){ .machine = machine, .binaries.search = &ret->search };
	sm_simpleperf_file_init("unknown", SM_RECORDED_UNKNOWN, NULL, &ret->unknown);
	ret->unknown.is_unknown = true;
	SM_TRY(sm_search_init(
		&(struct sm_convert_opts){ .symbols = SM_SYMBOLS_FUNCTIONS, .symdirs = symdirs },
		&ret->search));
	SM_TRY(sm_proguard_load(&ret->proguard, proguard_mappings));
	for (size_t i = 0; simpleperf_of(ret) && i < simpleperf_of(ret)->files.count; i++)
		if (simpleperf_of(ret)->files.items[i].kind == SM_RECORDED_DEX)
			SM_TRY(index_dex_methods(ret, &simpleperf_of(ret)->files.items[i]));
	return NULL;
}

void sm_simpleperf_frames_free(struct sm_simpleperf_frames *self)
{
	sm_for_each(entry, &self->files)
		if (entry->file)
			sm_simpleperf_file_free(entry->file);
	sm_table_free(&self->files);
	sm_table_free(&self->symbols);
	sm_table_free(&self->dex_methods);
	sm_proguard_free(&self->proguard);
	sm_binaries_free(&self->binaries);
	sm_search_free(&self->search);
	sm_arena_free(&self->arena);
}

/* `mapping` shows the file, or is 0. */
static struct sm_error *file_named(struct sm_simpleperf_frames *self, struct sm_path_key key,
				   uint32_t mapping, const struct sm_simpleperf_file **ret)
{
	struct sm_file_by_path *entry = sm_table_put(&self->files, &key);
	SM_TRY_ALLOC(entry);
	if ((*ret = entry->file))
		return NULL;

	const struct sm_profile *profile = self->machine->profile;
	const char *path =
		key.kind == SM_RECORDED_KERNEL ? SM_KERNEL_NAME : sm_string_of(profile, key.path);
	const struct sm_recorded_file *recorded = sm_simpleperf_file(simpleperf_of(self), path);
	struct sm_simpleperf_file *file = sm_arena_alloc(&self->arena, sizeof(*file));
	SM_TRY_ALLOC(file);
	sm_simpleperf_file_init(path, key.kind, recorded, file);
	*ret = entry->file = file;
	if (key.kind != SM_RECORDED_ELF)
		return sm_simpleperf_file_load_kernel(file, profile, mapping, simpleperf_of(self),
						      &self->search);

	SM_TRY(sm_binaries_update(&self->binaries, profile, self->binaries.by_file.count));
	struct sm_binary *binary =
		sm_binary_of(&self->binaries, profile->mappings.items[mapping].key.file);
	return binary ? sm_simpleperf_file_load_binary(file, recorded, binary, &self->search)
		      : NULL;
}

static struct sm_error *kernel_file(struct sm_simpleperf_frames *self,
				    const struct sm_simpleperf_file **ret)
{
	uint32_t image =
		self->machine->profile->origins.items[self->machine->catalog.origin].kernel;
	return file_named(self, (struct sm_path_key){ 0, SM_RECORDED_KERNEL }, image, ret);
}

static struct sm_error *file_of_mapping(struct sm_simpleperf_frames *self, uint32_t mapping,
					const struct sm_simpleperf_file **ret)
{
	const struct sm_profile *profile = self->machine->profile;
	const struct sm_file_key *file = &sm_file_of(profile, mapping)->key;
	bool is_module = file->kind == SM_FILE_MODULE;
	if (file->kind == SM_FILE_KERNEL ||
	    (is_module && sm_starts_with(sm_string_of(profile, file->path), "[bpf]")))
		return kernel_file(self, ret);
	return file_named(self,
			  (struct sm_path_key){ file->path,
						is_module ? SM_RECORDED_MODULE : SM_RECORDED_ELF },
			  mapping, ret);
}

static struct sm_error *symbol_of(struct sm_simpleperf_frames *self,
				  const struct sm_simpleperf_file *file,
				  struct sm_found_symbol found,
				  const struct sm_simpleperf_symbol **ret);

static struct sm_error *find_in_dex(struct sm_simpleperf_frames *self, struct sm_text name,
				    const struct sm_simpleperf_symbol **ret)
{
	struct sm_profile *profile = self->machine->profile;
	sm_string id = sm_strings_find(&profile->strings, name);
	const struct sm_dex_method *method = id ? sm_table_find(&self->dex_methods, &id) : NULL;
	if (!method)
		return NULL;
	struct sm_path_key key = { .kind = SM_RECORDED_ELF };
	const struct sm_simpleperf_file *file;
	SM_TRY(sm_intern(profile, method->file->path, &key.path));
	SM_TRY(file_named(self, key, 0, &file));
	if (file->execution != SM_EXECUTION_INTERPRETED)
		return NULL; /* the recording lists its path twice */
	return symbol_of(self, file,
			 (struct sm_found_symbol){ method->start, sm_string_of(profile, id) }, ret);
}

static struct sm_error *describe_symbol(struct sm_simpleperf_frames *self,
					struct sm_simpleperf_symbol *symbol)
{
	const struct sm_simpleperf_file *file = symbol->file;
	SM_AUTO_FREE char *demangled = NULL, *original = NULL;
	SM_TRY(sm_demangle(symbol->raw, true, &demangled));
	const char *shown = demangled ? demangled : symbol->raw;
	if (file->execution == SM_EXECUTION_JIT)
		SM_TRY(find_in_dex(self, sm_bare_method_name(shown), &symbol->in_dex));
	if (file->execution != SM_EXECUTION_NATIVE || file->is_compiled_java)
		SM_TRY(sm_proguard_retrace(&self->proguard, sm_bare_method_name(shown),
					   &symbol->is_synthesized, &original));

	symbol->is_trampoline = sm_is_jni_trampoline(symbol->raw, SM_AS_SIMPLEPERF);
	symbol->starts_thread = strcmp(file->base_name, "libc.so") == 0 &&
				(strcmp(symbol->raw, "__libc_init") == 0 ||
				 strcmp(symbol->raw, "__start_thread") == 0);
	SM_TRY_ALLOC(symbol->shown = sm_arena_string(&self->arena,
						     sm_text_of(original ? original : shown)));
	return NULL;
}

static struct sm_error *symbol_of(struct sm_simpleperf_frames *self,
				  const struct sm_simpleperf_file *file,
				  struct sm_found_symbol found,
				  const struct sm_simpleperf_symbol **ret)
{
	*ret = NULL;
	if (!found.name)
		return NULL;
	struct sm_start_key key = { (uintptr_t)file, found.start };
	struct sm_symbol_by_start *entry = sm_table_put(&self->symbols, &key);
	SM_TRY_ALLOC(entry);
	if ((*ret = entry->symbol))
		return NULL;
	struct sm_simpleperf_symbol *symbol = sm_arena_alloc(&self->arena, sizeof(*symbol));
	SM_TRY_ALLOC(symbol);
	*symbol = (struct sm_simpleperf_symbol){ .file = file,
						 .start = found.start,
						 .raw = found.name };
	*ret = entry->symbol = symbol;
	if (found.module) {
		SM_AUTO_FREE char *tagged = sm_format("%s [%s]", found.name, found.module);
		SM_TRY_ALLOC(tagged &&
			     (symbol->raw = sm_arena_string(&self->arena, sm_text_of(tagged))));
	}
	return describe_symbol(self, symbol);
}

static struct sm_found_symbol find_in_kernel(uint64_t address, struct sm_simpleperf_frame *frame)
{
	const struct sm_kernel_elf *vmlinux = &frame->file->on_disk;
	frame->address = address + (vmlinux->symbols.count ? vmlinux->shift : 0);
	return sm_simpleperf_file_find(frame->file, frame->address, frame->address);
}

struct sm_error *sm_simpleperf_frame_at(struct sm_simpleperf_frames *self, struct sm_space space,
					uint64_t address, struct sm_simpleperf_frame *ret)
{
	const struct sm_extent *extent = sm_space_find(space, address);
	*ret = (struct sm_simpleperf_frame){ .address = address, .file = &self->unknown };
	if (!extent)
		return NULL;
	SM_TRY(file_of_mapping(self, extent->mapping, &ret->file));

	const struct sm_simpleperf_file *file = ret->file;
	enum sm_recorded_kind kind = file->recorded.kind;
	struct sm_found_symbol found = { 0 };
	if (kind != SM_RECORDED_KERNEL) {
		uint64_t offset = sm_mapping_offset(
			&self->machine->profile->mappings.items[extent->mapping], extent->position);
		if (!(extent->protection & SM_PROTECTION_JIT))
			ret->address = sm_recorded_address(&file->recorded, address,
							   address - extent->start, offset);
		found = sm_simpleperf_file_find(
			file, ret->address,
			kind == SM_RECORDED_MODULE ? address + file->on_disk.shift : ret->address);
	}
	/* The kernel's list has the modules' symbols too. */
	if (kind == SM_RECORDED_MODULE && !found.name)
		SM_TRY(kernel_file(self, &ret->file));
	if (ret->file->recorded.kind == SM_RECORDED_KERNEL)
		found = find_in_kernel(address, ret);
	ret->execution = ret->file->execution;
	return symbol_of(self, ret->file, found, &ret->symbol);
}
