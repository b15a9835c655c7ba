#include "record/features.h"

#include "base/callbacks.h"

struct sm_text sm_feature_string(struct sm_cursor *cur)
{
	return sm_cursor_text(cur, sm_cursor_u32(cur));
}

static struct sm_error *keep_string(struct sm_recording *recording, struct sm_cursor *cur,
				    const char **ret)
{
	struct sm_text text = sm_feature_string(cur);
	if (text.length)
		SM_TRY_ALLOC(*ret = sm_arena_string(&recording->arena, text));
	return NULL;
}

static struct sm_error *read_command(struct sm_recording *recording, struct sm_cursor *cur)
{
	SM_AUTO_VEC struct sm_bytes command = { 0 };
	for (uint32_t count = sm_cursor_u32(cur); count && !cur->failed; count--) {
		struct sm_text word = sm_feature_string(cur);
		SM_TRY_ALLOC(!command.count || sm_vec_push(&command, ' '));
		SM_TRY_ALLOC(sm_vec_append(&command, word.chars, word.length));
	}
	if (!command.count)
		return NULL;
	struct sm_text text = { (const char *)command.items, command.count };
	SM_TRY_ALLOC(recording->command = sm_arena_string(&recording->arena, text));
	/* Then the records that describe the start come last, and nothing else tells of it. */
	recording->rounds_are_void |= strstr(recording->command, " --tail-synth") != NULL;
	return NULL;
}

static void read_clock(struct sm_recording *recording, struct sm_cursor *cur)
{
	sm_cursor_take(cur, 8); /* version, clock id */
	uint64_t wall = sm_cursor_u64(cur), recorded = sm_cursor_u64(cur);
	recording->wall_clock_offset = cur->failed ? 0 : wall - recorded;
}

struct sm_error *sm_recording_add_build_id(struct sm_recording *recording, struct sm_cursor *body,
					   uint16_t misc)
{
	static const uint8_t padding[4];

	sm_cursor_u32(body); /* pid */
	const uint8_t *field = sm_cursor_take(body, SM_BUILD_ID_SIZE + 4);
	struct sm_text path = sm_cursor_text(body, sm_cursor_left(body));
	enum sm_cpu_mode mode = misc & SM_MODE_MASK;
	if (!field || mode == SM_MODE_GUEST_KERNEL || mode == SM_MODE_GUEST_USER)
		return NULL;

	uint8_t size = SM_BUILD_ID_SIZE;
	if (misc & SM_MISC_BUILD_ID_SIZE)
		size = SM_MIN(size, field[SM_BUILD_ID_SIZE]);
	else
		while (size &&
		       memcmp(field + size - sizeof(padding), padding, sizeof(padding)) == 0)
			size -= sizeof(padding);
	if (!size)
		return NULL;

	struct sm_build_id_entry entry = { .id.size = size, .kernel = mode == SM_MODE_KERNEL };
	memcpy(entry.id.bytes, field, size);
	entry.path = sm_arena_string(&recording->arena, path);
	SM_TRY_ALLOC(entry.path && sm_vec_push(&recording->build_ids, entry));
	return NULL;
}

static struct sm_error *read_build_ids(struct sm_recording *recording, struct sm_cursor *cur)
{
	while (sm_cursor_left(cur) && !cur->failed) {
		sm_cursor_u32(cur); /* type */
		uint16_t misc = sm_cursor_u16(cur);
		size_t size = sm_cursor_u16(cur) - (size_t)SM_RECORD_HEADER_SIZE;
		struct sm_cursor body = { .data = sm_cursor_take(cur, size),
					  .len = size,
					  .swap = cur->swap };
		if (cur->failed)
			break;
		SM_TRY(sm_recording_add_build_id(recording, &body, misc));
		cur->failed = body.failed;
	}
	return NULL;
}

static struct sm_error *read_feature(struct sm_recording *recording, enum sm_feature feature,
				     struct sm_cursor *cur)
{
	switch (feature) {
	case SM_FEATURE_BUILD_ID:
		return read_build_ids(recording, cur);
	case SM_FEATURE_OSRELEASE:
		return keep_string(recording, cur, &recording->release);
	case SM_FEATURE_VERSION:
		return keep_string(recording, cur, &recording->version);
	case SM_FEATURE_ARCH:
		return keep_string(recording, cur, &recording->arch);
	case SM_FEATURE_CMDLINE:
		return read_command(recording, cur);
	case SM_FEATURE_CLOCK_DATA:
		read_clock(recording, cur);
		return NULL;
	default:
		return NULL;
	}
}

struct sm_error *sm_recording_add_feature(struct sm_recording *recording, enum sm_feature feature,
					  const uint8_t *data, size_t size,
					  const struct sm_callbacks *callbacks)
{
	struct sm_cursor cur = { .data = data, .len = size, .swap = recording->swap };
	recording->features[feature] = cur;
	SM_TRY(read_feature(recording, feature, &cur));
	if (!cur.failed || !size)
		return NULL;
	recording->damage.in_description = true;
	if (feature == SM_FEATURE_BUILD_ID)
		return sm_warn(
			callbacks,
			"%s: the table of build ids is damaged, and only its first %zu were read; the samples are not affected",
			recording->name, recording->build_ids.count);
	return sm_warn(callbacks, "%s: header feature %d is damaged; the samples are not affected",
		       recording->name, feature);
}

struct sm_error *sm_recording_apply_event_desc(struct sm_recording *recording)
{
	struct sm_events *events = &recording->events;
	struct sm_cursor cur = recording->features[SM_FEATURE_EVENT_DESC];
	uint32_t count = sm_cursor_u32(&cur), attr_size = sm_cursor_u32(&cur);

	for (uint32_t i = 0; i < count; i++) {
		sm_cursor_take(&cur, attr_size);
		uint32_t id_count = sm_cursor_u32(&cur);
		struct sm_text name = sm_feature_string(&cur);
		struct sm_cursor ids = cur;
		if (!sm_cursor_take_array(&cur, id_count, sizeof(uint64_t)))
			break;

		const struct sm_event *found =
			id_count ? sm_event_by_id(events, sm_load_u64(ids.data + ids.pos, ids.swap))
				 : NULL;
		if (!found && count != events->count)
			continue;
		struct sm_event *event = &events->items[found ? found->index : i];
		if (!event->name)
			SM_TRY_ALLOC(event->name = sm_arena_string(&recording->arena, name));
		for (; !found && id_count; id_count--)
			SM_TRY(sm_events_add_id(events, event->index, sm_cursor_u64(&ids)));
	}
	return NULL;
}
