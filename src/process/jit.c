#include "process/jit.h"

#include "base/callbacks.h"
#include "base/file.h"
#include "base/heap.h"
#include "base/text.h"
#include "process/live.h"
#include "process/path.h"
#include "process/threads.h"
#include "record/jitdump.h"
#include <inttypes.h>
#include <unistd.h>

struct position_of_code {
	uint64_t key; /* its index */
	uint64_t position;
};

struct pieces {
	SM_VEC_FIELDS(struct sm_jit_piece);
	SM_TABLE(struct position_of_code) positions;
};

static void free_pieces(struct pieces *pieces)
{
	sm_vec_free(pieces);
	sm_table_free(&pieces->positions);
}

enum place { UNDER_SYMFS, AS_RECORDED, IN_ITS_ROOT, AS_MAPPED, BESIDE_RECORDING, PLACE_COUNT };

static char *path_in(enum place place, const struct sm_machine *machine, const struct sm_mmap *mmap,
		     const char *path)
{
	const char *recording = machine->recording->name;
	int length = (int)sm_path_before_deletion(path).length;
	const char *name = sm_base_name(path);
	switch (place) {
	case UNDER_SYMFS:
		return sm_format("%s/%.*s", machine->jit.symfs, length, path);
	case AS_RECORDED:
		return strdup(path);
	case IN_ITS_ROOT:
		return sm_format("/proc/%" PRIu32 "/root%s", mmap->pid, path);
	case AS_MAPPED:
		return sm_live_file_path(mmap->pid, mmap->start, mmap->start + mmap->length);
	default:
		return sm_format("%.*s%.*s", (int)(sm_base_name(recording) - recording), recording,
				 length - (int)(name - path), name);
	}
}

/* Pids are reused, and every container has a jit-1.dump, so only the inode shows whose it is. */
static bool is_trusted(enum place place, const struct sm_mmap *mmap, const struct stat *status)
{
	if (place == UNDER_SYMFS || place == BESIDE_RECORDING)
		return true;
	return mmap->inode ? (uint32_t)mmap->inode == (uint32_t)status->st_ino
			   : place == AS_RECORDED;
}

/* `fd` is -1 if it is nowhere. */
static struct sm_error *find_dump(const struct sm_machine *machine, const struct sm_mmap *mmap,
				  const char *path, int *fd, char **found_at)
{
	*fd = -1;
	for (enum place place = machine->jit.symfs ? UNDER_SYMFS : AS_RECORDED;
	     place < PLACE_COUNT && *fd < 0; place++) {
		struct stat status;
		free(*found_at);
		SM_TRY_ALLOC(*found_at = path_in(place, machine, mmap, path));
		if (sm_may_open(machine->recording->bundle, machine->jit.symfs, *found_at))
			*fd = sm_open_regular(*found_at, &status);
		if (*fd >= 0 && !is_trusted(place, mmap, &status)) {
			close(*fd);
			*fd = -1;
		}
	}
	return NULL;
}

/* `found_at` is NULL if it is nowhere. */
static struct sm_error *open_dump(const struct sm_machine *machine, const struct sm_mmap *mmap,
				  const char *path, struct sm_jitdump *dump, char **found_at)
{
	struct sm_bundle *bundle = machine->recording->bundle;
	struct sm_need need = { SM_NEED_JITDUMP, .path = path, mmap->pid, mmap->inode };
	SM_TRY(sm_bundle_open(bundle, need, 0, &dump->source));
	if (dump->source) {
		SM_TRY_ALLOC(*found_at = strdup(dump->source->name));
		return sm_jitdump_open_source(dump->source, dump);
	}
	SM_TRY(find_dump(machine, mmap, path, &dump->fd, found_at));
	if (dump->fd < 0)
		free(sm_take(*found_at));
	else
		SM_TRY(sm_jitdump_open(dump->fd, *found_at, dump));
	if (dump->source)
		sm_bundle_keep(bundle, need, dump->source);
	return NULL;
}

static struct sm_error *read_pieces(struct sm_jitdump *dump, struct sm_jit_piece blank,
				    struct pieces *ret)
{
	for (struct sm_jit_code code;;) {
		SM_TRY(sm_jitdump_next(dump, &code));
		if (!code.size)
			return NULL;
		struct position_of_code *known = sm_table_put(&ret->positions, &code.index);
		SM_TRY_ALLOC(known);
		known->position = code.moved ? known->position : code.position;
		if (!known->position)
			continue; /* a move of code that was never loaded */

		struct sm_jit_piece piece = blank;
		piece.when = (struct sm_instant){ code.time, ret->count };
		piece.extent.start = code.address;
		piece.extent.limit = code.address + code.size;
		piece.extent.position = known->position;
		SM_TRY_ALLOC(sm_vec_push(ret, piece));
	}
}

static int compare_starts(const void *left, const void *right)
{
	const struct sm_jit_piece *a = left, *b = right;
	return a->extent.start != b->extent.start ? SM_COMPARE(a->extent.start, b->extent.start)
						  : SM_COMPARE(a->when.ordinal, b->when.ordinal);
}

/* Without times, only code whose addresses were never used for other code can be named. */
static size_t drop_overlapping(struct pieces *pieces)
{
	size_t kept = 0, count = pieces->count;
	uint64_t reach = 0;
	sm_vec_sort(pieces, compare_starts);
	for (size_t i = 0; i < count; i++) {
		struct sm_jit_piece piece = pieces->items[i];
		bool alone =
			piece.extent.start >= reach &&
			(i + 1 == count || pieces->items[i + 1].extent.start >= piece.extent.limit);
		reach = SM_MAX(reach, piece.extent.limit);
		piece.when.time = 0;
		if (alone)
			pieces->items[kept++] = piece;
	}
	pieces->count = kept;
	return count - kept;
}

static bool piece_before(const struct sm_jit_piece *a, const struct sm_jit_piece *b)
{
	return sm_instant_before(a->when, b->when);
}

/* Puts the pieces on the recording's clock. If that cannot be done, it gives the cure. */
static const char *align_clocks(const struct sm_recording *recording, const struct sm_jitdump *dump,
				struct pieces *pieces)
{
	const struct sm_events *events = &recording->events;
	bool is_timed = events->count && !events->untimed;
	if (!dump->counts_cycles && is_timed && events->items[0].on_monotonic_clock)
		return NULL;
	if (!dump->counts_cycles)
		return is_timed ? "`perf record -k mono` tells them apart by time"
				: "`perf record -k mono -T` tells them apart by time";
	/* The conversion leads to perf's own clock, and not every machine offers one. */
	if (!is_timed || !recording->time_conv.multiplier ||
	    sm_event_has(events->items, SM_ATTR_USE_CLOCKID))
		return "its times are CPU cycles, which this recording cannot convert: run without JITDUMP_USE_ARCH_TIMESTAMP, under `perf record -k mono -T`";
	sm_for_each(piece, pieces)
		piece->when.time = sm_time_of_cycles(&recording->time_conv, piece->when.time);
	return NULL;
}

static struct sm_error *queue_pieces(struct sm_machine *machine, struct sm_jitdump *dump,
				     struct sm_jit_piece blank)
{
	const char *name = dump->source->name;
	SM_GUARD(free_pieces) struct pieces pieces = { 0 };
	SM_TRY(read_pieces(dump, blank, &pieces));
	if (dump->damaged)
		SM_TRY(sm_warn(
			machine->jit.callbacks,
			"%s is damaged, so the code after its first %zu pieces is left unnamed",
			name, pieces.count));

	const char *cure = align_clocks(machine->recording, dump, &pieces);
	size_t dropped = cure ? drop_overlapping(&pieces) : 0;
	if (dropped)
		SM_TRY(sm_warn(
			machine->jit.callbacks,
			"%s: %zu pieces of code share their addresses and are left unnamed; %s",
			name, dropped, cure));
	sm_for_each(piece, &pieces)
		SM_TRY_ALLOC(sm_heap_push(&machine->jit.queue, *piece, piece_before));
	return NULL;
}

struct sm_error *sm_jit_announce(struct sm_machine *machine, const struct sm_mmap *mmap,
				 uint32_t image, struct sm_instant when)
{
	struct sm_profile *profile = machine->profile;
	struct sm_file_key key = { .kind = SM_FILE_JITDUMP,
				   .origin_plus_one = machine->catalog.origin + 1,
				   .instance = image };
	SM_TRY(sm_strings_intern(&profile->strings, mmap->path, &key.path));
	if (sm_table_find(&profile->files, &key))
		return NULL;
	struct sm_file *file = sm_table_put(&profile->files, &key);
	SM_TRY_ALLOC(file);
	file->origin = machine->catalog.origin;

	const char *path = sm_string_of(profile, key.path);
	SM_AUTO_FREE char *found_at = NULL;
	SM_GUARD(sm_jitdump_close) struct sm_jitdump dump = { .fd = -1 };
	SM_TRY(open_dump(machine, mmap, path, &dump, &found_at));
	if (!found_at && sm_is_sealed(machine->recording->bundle))
		return sm_warn(machine->jit.callbacks,
			       "the jitdump %s is not in the archive; give its tree with --symfs",
			       path);
	if (!found_at)
		return sm_warn(machine->jit.callbacks,
			       "the jitdump %s was not found; put it beside the recording", path);
	if (!dump.source)
		return sm_warn(machine->jit.callbacks,
			       "%s is not a jitdump, so its code is left unnamed", found_at);

	struct sm_jit_piece blank = { .pid = mmap->pid,
				      .image = image,
				      .extent.protection =
					      SM_PROTECTION_READ | SM_PROTECTION_EXECUTE };
	SM_TRY(sm_intern(profile, found_at, &file->found_at));
	SM_TRY(sm_profile_add_mapping(profile, sm_table_id(&profile->files, file), 0,
				      dump.source->size, 0, &blank.extent.mapping));
	SM_TRY(queue_pieces(machine, &dump, blank));
	struct sm_task_state *process;
	SM_TRY(sm_change_process(machine, mmap->pid, when, &process));
	process->has_jitdump = true;
	return sm_jit_advance(machine, when.time);
}

struct sm_error *sm_jit_advance(struct sm_machine *machine, uint64_t time)
{
	while (machine->jit.queue.count && machine->jit.queue.items[0].when.time <= time) {
		struct sm_jit_piece piece = sm_heap_pop(&machine->jit.queue, piece_before);
		if (piece.when.time > machine->now.time)
			machine->now = (struct sm_instant){ piece.when.time, 0 };
		const struct sm_task_state *current =
			sm_history_at(&machine->history, piece.pid, machine->now);
		if (!current || current->image != piece.image)
			continue;
		struct sm_task_state *process;
		SM_TRY(sm_change_process(machine, piece.pid, machine->now, &process));
		SM_TRY(sm_space_map(&machine->history.pool, &process->space, piece.extent));
	}
	return NULL;
}
