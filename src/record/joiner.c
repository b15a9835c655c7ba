#include "record/joiner.h"

#include "record/encode.h"

/* A sample can follow its chain in the file, but only by the disorder that rounds allow. */
enum { ROUNDS_KEPT = 3 };

static bool free_place(struct sm_rendezvous *place)
{
	sm_vec_free(&place->samples);
	sm_vec_free(&place->chain);
	return false;
}

void sm_joiner_free(struct sm_joiner *joiner)
{
	sm_for_each(place, &joiner->places)
		free_place(place);
	sm_table_free(&joiner->places);
	sm_packer_free(&joiner->joined);
}

static struct sm_error *splice(struct sm_joiner *joiner, const struct sm_events *events,
			       const struct sm_rendezvous *place, struct sm_record *record)
{
	struct sm_packer *joined = &joiner->joined;
	struct sm_perf_sample sample;
	const struct sm_event *event = sm_event_of_sample(events, record);
	if (!event)
		return NULL;
	SM_TRY(sm_decode_sample(event, record, &sample));
	if (!sm_chain_is_deferred(sample.chain))
		return NULL;
	struct sm_words own = sample.chain;
	struct sm_words user = { place->chain.items,
				 (uint32_t)(place->chain.count / sizeof(uint64_t)), record->swap };
	const uint8_t *before = record->data + SM_RECORD_HEADER_SIZE,
		      *after = own.data + own.count * sizeof(uint64_t);
	bool lacks_marker = !user.count || sm_word(user, 0) != SM_CONTEXT_USER;
	own.count -= 2;

	joined->swap = record->swap;
	sm_record_begin(joined, record->type, record->misc);
	sm_pack(joined, before, (size_t)(own.data - before) - sizeof(uint64_t));
	sm_pack_u64(joined, own.count + lacks_marker + user.count + !place->chain_is_here);
	sm_pack_words(joined, own);
	if (lacks_marker)
		sm_pack_u64(joined, SM_CONTEXT_USER);
	sm_pack_words(joined, user);
	if (!place->chain_is_here)
		sm_pack_u64(joined, sm_chain_ending(SM_CHAIN_BAD_STACK));
	sm_pack(joined, after, (size_t)(record->data + record->size - after));
	return sm_record_end(joined, record);
}

/* Leaves `ret->data` NULL if none is due. */
static struct sm_error *next_due(struct sm_joiner *joiner, const struct sm_events *events,
				 struct sm_record *ret)
{
	*ret = joiner->last;
	ret->data = NULL;
	while (joiner->due_plus_one && joiner->due_plus_one <= joiner->places.count) {
		struct sm_rendezvous *place = &joiner->places.items[joiner->due_plus_one - 1];
		if (joiner->due_position < place->samples.count) {
			sm_record_read_header(ret, place->samples.items + joiner->due_position);
			joiner->due_position += ret->size;
			return splice(joiner, events, place, ret);
		}
		sm_vec_free(&place->samples);
		joiner->due_position = 0;
		joiner->due_plus_one = joiner->has_ended ? joiner->due_plus_one + 1 : 0;
	}
	return NULL;
}

static struct sm_error *take_chain(struct sm_joiner *joiner, const struct sm_events *events,
				   const struct sm_record *record)
{
	struct sm_deferred_chain deferred;
	SM_TRY(sm_decode_deferred_chain(events, record, &deferred));
	struct sm_rendezvous_key key = { deferred.cookie, deferred.id.tid };
	struct sm_rendezvous *place = sm_table_put(&joiner->places, &key);
	SM_TRY_ALLOC(place);
	place->chain.count = 0;
	SM_TRY_ALLOC(sm_vec_append(&place->chain, deferred.chain.data,
				   deferred.chain.count * sizeof(uint64_t)));
	place->chain_is_here = true;
	place->round = joiner->round;
	joiner->due_plus_one = sm_table_id(&joiner->places, place) + 1;
	return NULL;
}

static struct sm_error *hold_if_deferred(struct sm_joiner *joiner, const struct sm_events *events,
					 const struct sm_record *record, bool *ret)
{
	const struct sm_event *event = sm_event_of_sample(events, record);
	struct sm_perf_sample sample;
	if (!event)
		return NULL;
	SM_TRY(sm_decode_sample(event, record, &sample));
	if (!(*ret = sm_chain_is_deferred(sample.chain)))
		return NULL;
	struct sm_rendezvous_key key = { sm_word(sample.chain, sample.chain.count - 1),
					 sample.id.tid };
	struct sm_rendezvous *place = sm_table_put(&joiner->places, &key);
	SM_TRY_ALLOC(place && sm_vec_append(&place->samples, record->data, record->size));
	if (place->chain_is_here)
		joiner->due_plus_one = sm_table_id(&joiner->places, place) + 1;
	return NULL;
}

struct sm_error *sm_joiner_next(struct sm_joiner *joiner, struct sm_record_reader *reader,
				struct sm_source **home, struct sm_record *ret)
{
	const struct sm_events *events = &reader->recording.events;
	for (bool held = true; held;) {
		*home = NULL;
		SM_TRY(next_due(joiner, events, ret));
		if (ret->data || joiner->has_ended)
			return NULL;
		SM_TRY(reader->next(reader, home, ret));
		held = !ret->data || ret->type == SM_RECORD_CALLCHAIN_DEFERRED;
		if (!ret->data) {
			joiner->has_ended = true;
			joiner->due_plus_one = 1;
			continue;
		}
		joiner->last = *ret;
		if (ret->type == SM_RECORD_CALLCHAIN_DEFERRED)
			SM_TRY(take_chain(joiner, events, ret));
		else if (ret->type == SM_RECORD_SAMPLE)
			SM_TRY(hold_if_deferred(joiner, events, ret, &held));
		else if (ret->type == SM_RECORD_FINISHED_ROUND &&
			 ++joiner->round % ROUNDS_KEPT == 0)
			sm_table_retain(place, &joiner->places,
					!place->chain_is_here ||
						place->round + ROUNDS_KEPT > joiner->round ||
						free_place(place));
		reader->recording.rounds_are_void |= held;
	}
	return NULL;
}
