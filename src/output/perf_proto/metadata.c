/* From the description of a recording to all of a PerfDataProto but its events. */
#include "output/perf_proto/builder.h"
#include "record/features.h"

enum { ATTR_SIZE = 96 }; /* of the attributes that quipper knows */

static void set_attr(Sm__Quipper__Attr *message, const struct sm_event *event, bool swap)
{
	struct sm_cursor attr = { event->attr, SM_ATTR_AT_WAKEUP, event->attr_size, swap };
	SM_SET(message, type, event->type);
	SM_SET(message, size, ATTR_SIZE);
	SM_SET(message, config, event->config);
	SM_SET(message, sample_period, event->period_or_frequency); /* as in the kernel's union */
	SM_SET(message, sample_type, event->fields);
	SM_SET(message, read_format, event->read_fields);
	sm_proto_set_flags(message, event->flags);
	uint32_t wakeup = sm_cursor_u32(&attr);
	if (sm_event_has(event, SM_ATTR_WATERMARK))
		SM_SET(message, wakeup_watermark, wakeup);
	else
		SM_SET(message, wakeup_events, wakeup);
	SM_SET(message, bp_type, sm_cursor_u32(&attr));
	SM_SET(message, bp_addr, sm_cursor_u64(&attr));
	SM_SET(message, bp_len, sm_cursor_u64(&attr));
	SM_SET(message, branch_sample_type, event->branch_type & ~(uint64_t)SM_BRANCH_COUNTERS);
}

struct sm_error *sm_proto_add_attrs(struct sm_proto_builder *builder,
				    const struct sm_recording *recording)
{
	const struct sm_events *events = &recording->events;
	sm_for_each(event, events) {
		SM_AUTO_VEC SM_VEC(uint64_t) ids = { 0 };
		sm_for_each(id, &events->ids)
			SM_TRY_ALLOC(id->event != event->index || sm_vec_push(&ids, id->key));
		Sm__Quipper__Attr attr = SM__QUIPPER__ATTR__INIT;
		Sm__Quipper__FileAttr entry = SM__QUIPPER__FILE_ATTR__INIT, *entries = &entry;
		Sm__Quipper__PerfData piece = SM__QUIPPER__PERF_DATA__INIT;
		set_attr(&attr, event, recording->swap);
		entry.attr = &attr;
		entry.id = ids.items;
		entry.n_id = ids.count;
		piece.file_attr = &entries;
		piece.n_file_attr = 1;
		SM_TRY(sm_proto_append(builder, &piece));
	}
	return NULL;
}

/* The count at the start of a feature, but no more than its bytes can hold. */
static size_t list_length(struct sm_cursor *feature)
{
	uint32_t count = sm_cursor_u32(feature);
	return SM_MIN(count, sm_cursor_left(feature) / sizeof(uint32_t));
}

static void set_text(struct sm_proto_builder *builder, struct sm_text text,
		     Sm__Quipper__Text *message)
{
	if (message)
		sm_proto_set_name(builder, text, &message->value, &message->has_md5, &message->md5);
}

static struct sm_error *set_strings(struct sm_proto_builder *builder,
				    const struct sm_recording *recording,
				    Sm__Quipper__PerfData *piece)
{
	Sm__Quipper__Strings *strings = piece->string_metadata =
		sm_proto_new(builder, &sm__quipper__strings__descriptor);
	SM_TRY_ALLOC(strings);
	for (unsigned feature = 0; feature <= SM_FEATURE_CPUID; feature++) {
		struct sm_cursor content = recording->features[feature];
		Sm__Quipper__Text **text = sm_proto_string(strings, feature);
		if (text && content.data)
			set_text(builder, sm_feature_string(&content),
				 *text = sm_proto_new(builder, &sm__quipper__text__descriptor));
	}
	if (!recording->command)
		return NULL;
	struct sm_cursor words = recording->features[SM_FEATURE_CMDLINE];
	strings->n_command_word = list_length(&words);
	SM_TRY_ALLOC(strings->command_word = sm_proto_new_list(
			     builder, &sm__quipper__text__descriptor, strings->n_command_word));
	for (size_t i = 0; i < strings->n_command_word; i++)
		set_text(builder, sm_feature_string(&words), strings->command_word[i]);
	set_text(builder, sm_text_of(recording->command),
		 strings->command = sm_proto_new(builder, &sm__quipper__text__descriptor));
	return NULL;
}

static struct sm_error *set_names(struct sm_proto_builder *builder,
				  const struct sm_recording *recording,
				  Sm__Quipper__PerfData *piece)
{
	struct sm_cursor pmus = recording->features[SM_FEATURE_PMU_MAPPINGS];
	struct sm_cursor groups = recording->features[SM_FEATURE_GROUP_DESC];
	piece->n_event_type = recording->events.count;
	piece->n_pmu_mapping = list_length(&pmus);
	piece->n_group_desc = list_length(&groups);
	piece->event_type =
		sm_proto_new_list(builder, &sm__quipper__named__descriptor, piece->n_event_type);
	piece->pmu_mapping =
		sm_proto_new_list(builder, &sm__quipper__named__descriptor, piece->n_pmu_mapping);
	piece->group_desc =
		sm_proto_new_list(builder, &sm__quipper__group__descriptor, piece->n_group_desc);
	SM_TRY_ALLOC(piece->event_type && piece->pmu_mapping && piece->group_desc);

	sm_for_each(event, &recording->events) {
		SM_SET(piece->event_type[event->index], number, event->config);
		SM_SET_NAME(builder, piece->event_type[event->index], name,
			    sm_text_of(event->name));
	}
	for (size_t i = 0; i < piece->n_pmu_mapping; i++) {
		SM_SET(piece->pmu_mapping[i], number, sm_cursor_u32(&pmus));
		SM_SET_NAME(builder, piece->pmu_mapping[i], name, sm_feature_string(&pmus));
	}
	for (size_t i = 0; i < piece->n_group_desc; i++) {
		SM_SET_NAME(builder, piece->group_desc[i], name, sm_feature_string(&groups));
		SM_SET(piece->group_desc[i], leader, sm_cursor_u32(&groups));
		SM_SET(piece->group_desc[i], members, sm_cursor_u32(&groups));
	}
	return NULL;
}

static struct sm_error *set_build_ids(struct sm_proto_builder *builder,
				      const struct sm_recording *recording,
				      Sm__Quipper__PerfData *piece)
{
	piece->n_build_id = recording->build_ids.count;
	SM_TRY_ALLOC(piece->build_id = sm_proto_new_list(
			     builder, &sm__quipper__build_id__descriptor, piece->n_build_id));
	for (size_t i = 0; i < piece->n_build_id; i++) {
		struct sm_build_id_entry *entry = &recording->build_ids.items[i];
		Sm__Quipper__BuildId *message = piece->build_id[i];
		SM_SET(message, misc,
		       SM_MISC_BUILD_ID_SIZE | (entry->kernel ? SM_MODE_KERNEL : SM_MODE_USER));
		SM_SET(message, pid, SM_KERNEL_PID);
		SM_SET(message, hash, ((ProtobufCBinaryData){ entry->id.size, entry->id.bytes }));
		SM_SET(message, size, entry->id.size);
		SM_SET_NAME(builder, message, filename, sm_text_of(entry->path));
	}
	return NULL;
}

static uint32_t capped(uint64_t count)
{
	return (uint32_t)SM_MIN(count, UINT32_MAX);
}

static void set_stats(Sm__Quipper__Stats *stats, const struct sm_rewrite_counts *counts)
{
	SM_SET(stats, records, capped(counts->records));
	SM_SET(stats, samples, capped(counts->samples));
	SM_SET(stats, mmaps, capped(counts->mmaps));
	SM_SET(stats, comms, capped(counts->comms));
	SM_SET(stats, forks, capped(counts->forks));
	SM_SET(stats, exits, capped(counts->exits));
	SM_SET(stats, mapped_samples, capped(counts->mapped_samples));
	SM_SET(stats, did_remap, counts->remapped);
}

/* The features that the message stands for, as a bit each. */
static uint64_t mask_of(const struct sm_recording *recording)
{
	uint64_t mask = 1 << SM_FEATURE_EVENT_DESC | (recording->build_ids.count != 0)
							     << SM_FEATURE_BUILD_ID;
	for (unsigned feature = SM_FEATURE_TRACING_DATA; feature <= SM_FEATURE_GROUP_DESC;
	     feature++)
		if (recording->features[feature].data && feature != SM_FEATURE_CPU_TOPOLOGY &&
		    feature != SM_FEATURE_NUMA_TOPOLOGY)
			mask |= UINT64_C(1) << feature;
	return mask;
}

struct sm_error *sm_proto_add_metadata(struct sm_proto_builder *builder,
				       const struct sm_recording *recording,
				       const struct sm_rewrite_counts *counts)
{
	Sm__Quipper__PerfData piece = SM__QUIPPER__PERF_DATA__INIT;
	Sm__Quipper__Stats stats = SM__QUIPPER__STATS__INIT;
	uint64_t mask = mask_of(recording);
	set_stats(&stats, counts);
	piece.stats = &stats;
	piece.metadata_mask = &mask;
	piece.n_metadata_mask = 1;

	struct sm_cursor cpus = recording->features[SM_FEATURE_NRCPUS],
			 memory = recording->features[SM_FEATURE_TOTAL_MEM];
	uint64_t values[3] = { sm_cursor_u32(&cpus) };
	values[1] = sm_cursor_u32(&cpus);
	values[2] = sm_cursor_u64(&memory);
	Sm__Quipper__Numbers numbers[] = { SM__QUIPPER__NUMBERS__INIT, SM__QUIPPER__NUMBERS__INIT };
	Sm__Quipper__Numbers *lists[] = { &numbers[0], &numbers[1] };
	for (size_t i = 0; i < SM_COUNT_OF(numbers); i++) {
		SM_SET(&numbers[i], feature, i ? SM_FEATURE_TOTAL_MEM : SM_FEATURE_NRCPUS);
		numbers[i].value = values + 2 * i;
		numbers[i].n_value = 2 - i;
	}
	piece.uint32_metadata = &lists[0];
	piece.n_uint32_metadata = !cpus.failed;
	piece.uint64_metadata = &lists[1];
	piece.n_uint64_metadata = !memory.failed;

	struct sm_cursor formats = recording->features[SM_FEATURE_TRACING_DATA];
	Sm__Quipper__TracingData tracing = SM__QUIPPER__TRACING_DATA__INIT;
	SM_SET(&tracing, data, ((ProtobufCBinaryData){ formats.len, (uint8_t *)formats.data }));
	piece.tracing_data = formats.data ? &tracing : NULL;

	SM_TRY(set_strings(builder, recording, &piece));
	SM_TRY(set_names(builder, recording, &piece));
	SM_TRY(set_build_ids(builder, recording, &piece));
	return sm_proto_append(builder, &piece);
}
