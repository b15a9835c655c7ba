/* The names that Perfetto's tools append to a trace: symbols, and deobfuscation maps. */
#include "base/limits.h"
#include "input/perfetto/payloads.h"

static struct sm_error *add_lines(struct sm_trace *trace, struct sm_trace_symbol_key key,
				  const Sm__Pf__AddressSymbols *address)
{
	SM_TRY(sm_check_inlining(trace->file, SM_NO_OFFSET, address->n_lines));
	struct sm_trace_symbol *symbol = sm_table_put(&trace->symbols, &key);
	SM_TRY_ALLOC(symbol && trace->lines.count + address->n_lines < UINT32_MAX);
	symbol->first_line = (uint32_t)trace->lines.count;
	symbol->line_count = (uint32_t)address->n_lines;
	for (size_t i = 0; i < address->n_lines; i++) {
		struct sm_named_line line = { .number = address->lines[i]->number };
		SM_TRY(sm_trace_intern_bytes(trace, address->lines[i]->function,
					     &line.function.name));
		SM_TRY(sm_trace_intern_bytes(trace, address->lines[i]->source,
					     &line.function.source));
		line.function.system_name = line.function.name;
		SM_TRY_ALLOC(sm_vec_push(&trace->lines, line));
	}
	return NULL;
}

struct sm_error *sm_on_module_symbols(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__ModuleSymbols *module = message;
	struct sm_trace_symbol_key key;
	SM_TRY(sm_trace_intern_bytes(packet->trace, module->path, &key.path));
	SM_TRY(sm_trace_intern_bytes(packet->trace, module->build_id, &key.build_id));
	for (size_t i = 0; i < module->n_addresses; i++) {
		key.pc = module->addresses[i]->address;
		if (module->addresses[i]->n_lines)
			SM_TRY(add_lines(packet->trace, key, module->addresses[i]));
	}
	return NULL;
}

static struct sm_error *add_class(struct sm_proguard *map, const Sm__Pf__Class *class)
{
	struct sm_text name = sm_text_of_bytes(class->obfuscated);
	SM_TRY(sm_proguard_add_class(map, name, sm_text_of_bytes(class->original)));
	for (size_t i = 0; i < class->n_methods; i++) {
		const Sm__Pf__Method *method = class->methods[i];
		struct sm_proguard_lines lines = { method->first_line, method->last_line,
						   method->first_source_line,
						   method->last_source_line };
		SM_TRY(sm_proguard_add_method(map, name, sm_text_of_bytes(method->obfuscated),
					      sm_text_of_bytes(method->original), lines));
	}
	return NULL;
}

struct sm_error *sm_on_deobfuscation(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__Deobfuscation *mapping = message;
	sm_string name;
	SM_TRY(sm_trace_intern_bytes(packet->trace, mapping->package, &name));
	struct sm_trace_package *package = sm_table_put(&packet->trace->packages, &name);
	SM_TRY_ALLOC(package);
	for (size_t i = 0; i < mapping->n_classes; i++)
		SM_TRY(add_class(&package->map, mapping->classes[i]));
	return NULL;
}
