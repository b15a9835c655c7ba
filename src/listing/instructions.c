#include "listing/instructions.h"

#include "listing/loops.h"
#include "symbols/names/demangle.h"

struct job {
	const struct sm_disassembler *shared;
	const struct sm_subject *subject;
	struct sm_image *image;
	uint32_t mapping;
	struct sm_listing *listing;
	struct sm_disassembly *pending;
	size_t next_member;
	SM_VEC(struct sm_flow) flows; /* of the routine in hand */
};

static uint64_t position_of(const struct job *job, size_t member)
{
	return sm_location_of(job->shared->sums->profile, &job->subject->members.items[member])
		->key.position;
}

/* A sample begins an instruction, unless it was handed to its caller for being hidden. */
static bool begins_instruction(const struct job *job, size_t member)
{
	return !job->shared->opts->hide &&
	       job->shared->sums->self[job->subject->members.items[member].location];
}

/* It takes the members that lie in it: a caller's position is inside its call instruction. */
static struct sm_error *add_instruction(struct job *job, struct sm_instruction instruction,
					uint32_t location)
{
	const struct sm_subject *subject = job->subject;
	struct sm_pending_instruction pending = { .location = location };
	for (;
	     job->next_member < subject->members.count &&
	     position_of(job, job->next_member) - instruction.offset < SM_MAX(instruction.size, 1);
	     job->next_member++) {
		pending.sampled = &subject->members.items[job->next_member];
		SM_TRY(sm_sums_join(job->shared->sums, pending.sampled->location,
				    &pending.group_plus_one));
	}
	SM_TRY_ALLOC(sm_vec_push(&job->listing->instructions, instruction) &&
		     sm_vec_push(job->pending, pending));
	return NULL;
}

static struct sm_error *name_callee(struct job *job, const struct sm_routine *routine,
				    struct sm_flow flow)
{
	struct sm_destination destination = { 0 };
	SM_TRY(job->image->ops->follow(job->image, routine, flow, &destination));
	if (destination.has_position)
		return sm_profile_add_location(job->shared->code, job->mapping,
					       destination.position,
					       &sm_vec_last(job->pending)->callee);
	if (!destination.symbol)
		return NULL;
	SM_AUTO_FREE char *name = NULL;
	SM_TRY(sm_demangle(destination.symbol, false, &name));
	SM_TRY_ALLOC(sm_vec_last(&job->listing->instructions)->callee = sm_arena_string(
			     job->shared->arena, sm_text_of(name ? name : destination.symbol)));
	return NULL;
}

/* Samples correct a step that data misled. */
static size_t room_at(const struct job *job, uint64_t position, size_t size)
{
	for (size_t i = job->next_member;
	     i < job->subject->members.count && position_of(job, i) - position < size; i++)
		if (position_of(job, i) != position && begins_instruction(job, i))
			return position_of(job, i) - position;
	return size;
}

static struct sm_error *decode_one(struct job *job, const struct sm_routine *routine, size_t at)
{
	struct sm_instruction instruction = { routine->address + at, routine->position + at,
					      .follows_gap = !at };
	struct sm_decoded decoded;
	SM_TRY(sm_decode_in(job->shared->decoder, job->image, routine, at, &decoded));
	size_t size = room_at(job, instruction.offset, decoded.size);
	if (size < decoded.size && !decoded.flow.is_call) /* a heap's samples end in calls */
		sm_decode_as_data(routine->bytes + at, size, &decoded);

	uint32_t location;
	struct sm_flow flow = decoded.flow;
	instruction.size = decoded.size;
	instruction.text = sm_arena_string(job->shared->arena, sm_text_of(decoded.text));
	SM_TRY_ALLOC(instruction.text && sm_vec_push(&job->flows, flow));
	SM_TRY(sm_profile_add_location(job->shared->code, job->mapping, instruction.offset,
				       &location));
	SM_TRY(add_instruction(job, instruction, location));
	bool leaves = flow.is_call || flow.target - routine->address >= routine->size;
	return flow.has_target && leaves ? name_callee(job, routine, flow) : NULL;
}

/* `first` is the position of the routine's first instruction in the listing. */
static struct sm_error *trace_jumps(struct job *job, size_t first)
{
	struct {
		struct sm_instruction *items;
		size_t count;
	} own = { job->listing->instructions.items + first, job->flows.count };
	SM_AUTO_FREE struct sm_step *steps = sm_new_array(own.count, sizeof(*steps));
	SM_TRY_ALLOC(steps);
	for (size_t i = 0; i < own.count; i++) {
		struct sm_flow flow = job->flows.items[i];
		size_t at = sm_partition_point(other, &own, other->address < flow.target);
		steps[i] = (struct sm_step){ 0, flow.stops, flow.is_jump && !flow.has_target };
		if (flow.is_jump && flow.has_target && at < own.count &&
		    own.items[at].address == flow.target) {
			steps[i].target_plus_one = (uint32_t)at + 1;
			own.items[at].is_target = true;
		}
	}
	return sm_find_loops(steps, (uint32_t)own.count, (uint32_t)first, job->listing);
}

static struct sm_error *decode_function(struct job *job, const struct sm_routine *routine)
{
	const struct sm_member *member = &job->subject->members.items[job->next_member];
	bool is_own =
		member->line + 1 == sm_location_of(job->shared->sums->profile, member)->line_count;
	size_t first = job->pending->count;
	job->flows.count = 0;
	for (size_t at = 0; at < routine->size;
	     at += sm_vec_last(&job->listing->instructions)->size) {
		SM_TRY(decode_one(job, routine, at));
		sm_vec_last(job->pending)->is_own = is_own;
	}
	return trace_jumps(job, first);
}

/* Takes at least the next member. */
static struct sm_error *add_routine(struct job *job)
{
	uint64_t position = position_of(job, job->next_member);
	struct sm_routine routine = { position, position };
	if (job->image)
		SM_TRY(job->image->ops->routine_at(job->image, position, &routine));
	uint64_t into = position - routine.position;
	if (routine.bytes && routine.is_function && into < routine.size &&
	    routine.size <= SM_LARGEST_FUNCTION && routine.position + routine.size > position)
		return decode_function(job, &routine);
	if (routine.bytes && into < routine.size && begins_instruction(job, job->next_member)) {
		SM_TRY(decode_one(job, &routine, into));
		sm_vec_last(&job->listing->instructions)->follows_gap = true;
		return NULL;
	}
	return add_instruction(
		job,
		(struct sm_instruction){ routine.address + into, position, .follows_gap = true },
		0);
}

struct sm_error *sm_disassemble(const struct sm_disassembler *disassembler,
				const struct sm_subject *subject, struct sm_image *image,
				uint32_t mapping, struct sm_listing *listing,
				struct sm_disassembly *ret)
{
	struct job job = { disassembler, subject, image, mapping, listing, ret };
	struct sm_error *err = NULL;
	while (!err && job.next_member < subject->members.count)
		err = add_routine(&job);
	sm_vec_free(&job.flows);
	return err;
}
