#include "input/perf_proto/metadata.h"

#include "record/description.h"
#include "record/dialect.h"
#include "record/features.h"

enum {
	ATTR_SIZE = 112,
	/* Those that decide where a record's id is. */
	LAYOUT_FIELDS = SM_SAMPLE_IP | SM_SAMPLE_TID | SM_SAMPLE_TIME | SM_SAMPLE_ADDR |
			SM_SAMPLE_ID | SM_SAMPLE_STREAM_ID | SM_SAMPLE_CPU | SM_SAMPLE_IDENTIFIER,
};

struct describer {
	const Sm__Quipper__PerfData *metadata;
	const struct sm_callbacks *callbacks;
	struct sm_recording *recording;
	struct sm_packer packer;
};

static void free_describer(struct describer *self)
{
	sm_packer_free(&self->packer);
}

static const Sm__Quipper__Attr *attr_of(const Sm__Quipper__PerfData *metadata, size_t event)
{
	static const Sm__Quipper__Attr none = SM__QUIPPER__ATTR__INIT;
	return metadata->file_attr[event]->attr ? metadata->file_attr[event]->attr : &none;
}

/* The fields that samples have though no attribute says so, and an id if events need one. */
static uint64_t unannounced_fields(const Sm__Quipper__PerfData *metadata, uint64_t seen)
{
	uint64_t first = attr_of(metadata, 0)->sample_type, announced = 0;
	bool ids_line_up = first & SM_SAMPLE_ID || metadata->n_file_attr == 1;
	for (size_t i = 0; i < metadata->n_file_attr; i++) {
		announced |= attr_of(metadata, i)->sample_type;
		ids_line_up &= !((attr_of(metadata, i)->sample_type ^ first) & LAYOUT_FIELDS);
	}
	return (seen & ~announced) | (ids_line_up ? 0 : SM_SAMPLE_IDENTIFIER);
}

static void pack_attr(struct sm_packer *packer, const Sm__Quipper__Attr *attr, uint64_t fields,
		      uint64_t flags)
{
	sm_pack_u32(packer, attr->type);
	sm_pack_u32(packer, ATTR_SIZE);
	sm_pack_u64(packer, attr->config);
	sm_pack_u64(packer, attr->has_sample_freq ? attr->sample_freq : attr->sample_period);
	sm_pack_u64(packer, fields);
	sm_pack_u64(packer, attr->read_format);
	sm_pack_u64(packer, sm_attr_flags_stored(flags, false));
	sm_pack_u32(packer, attr->wakeup_events | attr->wakeup_watermark);
	sm_pack_u32(packer, attr->bp_type);
	sm_pack_u64(packer, attr->bp_addr | attr->config1);
	sm_pack_u64(packer, attr->bp_len | attr->config2);
	sm_pack_u64(packer, attr->branch_sample_type & ~(uint64_t)SM_BRANCH_COUNTERS);
	sm_pack_zeros(packer, ATTR_SIZE - SM_ATTR_AT_USER_REGS);
}

static struct sm_error *add_events(struct describer *self, const struct sm_proto_survey *survey)
{
	const Sm__Quipper__PerfData *metadata = self->metadata;
	struct sm_recording *recording = self->recording;
	uint64_t added = unannounced_fields(metadata, survey->fields);
	uint64_t removed = ~SM_PROTO_SAMPLE_FIELDS | (SM_SAMPLE_READ & ~survey->fields);

	for (size_t i = 0; i < metadata->n_file_attr; i++) {
		const Sm__Quipper__Attr *attr = attr_of(metadata, i);
		uint64_t flags = sm_proto_flags(attr);
		/* The order of the events is the true one, so times that contradict it must not
		 * count. */
		if (survey->is_out_of_order)
			flags &= ~(UINT64_C(1) << SM_ATTR_SAMPLE_ID_ALL);
		self->packer.bytes.count = 0;
		pack_attr(&self->packer, attr, (attr->sample_type | added) & ~removed, flags);
		SM_TRY(sm_packer_check(&self->packer));
		const Sm__Quipper__FileAttr *entry = metadata->file_attr[i];
		SM_TRY(sm_recording_add_event(
			recording, (struct sm_cursor){ self->packer.bytes.items, .len = ATTR_SIZE },
			(struct sm_cursor){ (const uint8_t *)entry->id,
					    .len = entry->n_id * sizeof(*entry->id) },
			recording->name, SM_NO_OFFSET));
		if (metadata->n_event_type != metadata->n_file_attr)
			continue;
		char buffer[SM_MD5_NAME_SIZE];
		const char *name = sm_proto_name(metadata->event_type[i]->name,
						 metadata->event_type[i]->name_md5, buffer);
		SM_TRY_ALLOC(recording->events.items[i].name =
				     sm_arena_string(&recording->arena, sm_text_of(name)));
	}
	self->packer.bytes.count = 0;
	return NULL;
}

/* Makes a feature of what was packed, if anything. */
static struct sm_error *add_feature(struct describer *self, enum sm_feature feature)
{
	size_t size = self->packer.bytes.count;
	SM_TRY(sm_packer_check(&self->packer));
	if (!size)
		return NULL;
	const uint8_t *data =
		sm_arena_copy(&self->recording->arena, self->packer.bytes.items, size);
	SM_TRY_ALLOC(data);
	self->packer.bytes.count = 0;
	return sm_recording_add_feature(self->recording, feature, data, size, self->callbacks);
}

static void pack_name(struct sm_packer *packer, const char *name, uint64_t md5)
{
	char buffer[SM_MD5_NAME_SIZE];
	sm_encode_string(packer, sm_proto_name(name, md5, buffer));
}

static struct sm_error *add_strings(struct describer *self, Sm__Quipper__Strings *strings)
{
	for (unsigned feature = 0; feature <= SM_FEATURE_CPUID; feature++) {
		Sm__Quipper__Text **text = sm_proto_string(strings, feature);
		if (text && *text)
			pack_name(&self->packer, (*text)->value, (*text)->md5);
		SM_TRY(add_feature(self, feature));
	}
	Sm__Quipper__Text **words =
		strings->n_command_word ? strings->command_word : &strings->command;
	size_t count = strings->n_command_word ? strings->n_command_word : strings->command != NULL;
	if (count)
		sm_pack_u32(&self->packer, (uint32_t)count);
	for (size_t i = 0; i < count; i++)
		pack_name(&self->packer, words[i]->value, words[i]->md5);
	return add_feature(self, SM_FEATURE_CMDLINE);
}

static struct sm_error *add_numbers(struct describer *self, Sm__Quipper__Numbers **lists,
				    size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const Sm__Quipper__Numbers *list = lists[i];
		if (list->feature == SM_FEATURE_NRCPUS && list->n_value == 2) {
			sm_pack_u32(&self->packer, (uint32_t)list->value[0]);
			sm_pack_u32(&self->packer, (uint32_t)list->value[1]);
		} else if (list->feature == SM_FEATURE_TOTAL_MEM && list->n_value == 1) {
			sm_pack_u64(&self->packer, list->value[0]);
		}
		SM_TRY(add_feature(self, list->feature));
	}
	return NULL;
}

static struct sm_error *add_lists(struct describer *self)
{
	const Sm__Quipper__PerfData *metadata = self->metadata;
	struct sm_packer *packer = &self->packer;
	if (metadata->n_pmu_mapping)
		sm_pack_u32(packer, (uint32_t)metadata->n_pmu_mapping);
	for (size_t i = 0; i < metadata->n_pmu_mapping; i++) {
		sm_pack_u32(packer, (uint32_t)metadata->pmu_mapping[i]->number);
		pack_name(packer, metadata->pmu_mapping[i]->name,
			  metadata->pmu_mapping[i]->name_md5);
	}
	SM_TRY(add_feature(self, SM_FEATURE_PMU_MAPPINGS));

	if (metadata->n_group_desc)
		sm_pack_u32(packer, (uint32_t)metadata->n_group_desc);
	for (size_t i = 0; i < metadata->n_group_desc; i++) {
		const Sm__Quipper__Group *group = metadata->group_desc[i];
		pack_name(packer, group->name, group->name_md5);
		sm_pack_u32(packer, group->leader);
		sm_pack_u32(packer, group->members);
	}
	return add_feature(self, SM_FEATURE_GROUP_DESC);
}

static struct sm_error *add_build_id(struct describer *self, const Sm__Quipper__BuildId *given)
{
	uint8_t field[SM_BUILD_ID_SIZE + 4] = { 0 };
	size_t stored = SM_MIN(given->hash.len, (size_t)SM_BUILD_ID_SIZE);
	if (!stored)
		return NULL;
	memcpy(field, given->hash.data, stored);
	field[SM_BUILD_ID_SIZE] = (uint8_t)(given->size ? SM_MIN(given->size, stored) : stored);
	bool is_sized = given->size || stored < SM_BUILD_ID_SIZE;

	char buffer[SM_MD5_NAME_SIZE];
	struct sm_packer *packer = &self->packer;
	sm_pack_u32(packer, given->pid);
	sm_pack(packer, field, sizeof(field));
	sm_pack_text(packer,
		     sm_text_of(sm_proto_name(given->filename, given->filename_md5, buffer)), 1);
	SM_TRY(sm_packer_check(packer));
	struct sm_cursor body = { packer->bytes.items, .len = packer->bytes.count };
	packer->bytes.count = 0;
	return sm_recording_add_build_id(self->recording, &body,
					 (given->misc & SM_MODE_MASK) |
						 (is_sized ? SM_MISC_BUILD_ID_SIZE : 0));
}

struct sm_error *sm_proto_describe(const Sm__Quipper__PerfData *metadata,
				   const struct sm_proto_survey *survey,
				   const struct sm_callbacks *callbacks, struct sm_recording *ret)
{
	SM_GUARD(free_describer) struct describer self = { metadata, callbacks, ret };
	if (!metadata->n_file_attr)
		return sm_error_bad_data(ret->name, 0,
					 "the file ends inside its first event's attributes");
	SM_TRY(add_events(&self, survey));
	if (metadata->string_metadata)
		SM_TRY(add_strings(&self, metadata->string_metadata));
	SM_TRY(add_numbers(&self, metadata->uint32_metadata, metadata->n_uint32_metadata));
	SM_TRY(add_numbers(&self, metadata->uint64_metadata, metadata->n_uint64_metadata));
	SM_TRY(add_lists(&self));
	if (metadata->tracing_data)
		sm_pack(&self.packer, metadata->tracing_data->data.data,
			metadata->tracing_data->data.len);
	SM_TRY(add_feature(&self, SM_FEATURE_TRACING_DATA));
	for (size_t i = 0; i < metadata->n_build_id; i++)
		SM_TRY(add_build_id(&self, metadata->build_id[i]));
	return sm_recording_detect_simpleperf(ret, callbacks);
}
