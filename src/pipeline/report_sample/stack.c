#include "pipeline/report_sample/stack.h"

void sm_report_stack_free(struct sm_report_stack *stack)
{
	sm_vec_free(&stack->frames);
	sm_vec_free(&stack->addresses);
	sm_vec_free(&stack->shapes);
}

/* `in_kernel` counts those of the kernel, which are taken to come first. */
static struct sm_error *list_addresses(struct sm_report_stack *stack,
				       const struct sm_perf_sample *sample, size_t *in_kernel)
{
	bool kernel = sample->mode == SM_MODE_KERNEL || sample->mode == SM_MODE_GUEST_KERNEL,
	     first = true;
	stack->addresses.count = 0;
	SM_TRY_ALLOC(sm_vec_push(&stack->addresses, sample->ip));
	*in_kernel = kernel;
	for (size_t i = 0; i < sample->chain.count; i++) {
		uint64_t entry = sm_word(sample->chain, i);
		if (entry >= SM_CONTEXT_LOWEST) {
			kernel = entry == SM_CONTEXT_KERNEL || (kernel && entry != SM_CONTEXT_USER);
			continue;
		}
		if (!first || entry != sample->ip) {
			SM_TRY_ALLOC(sm_vec_push(&stack->addresses, entry));
			*in_kernel += kernel;
		}
		first = false;
	}
	return NULL;
}

static struct sm_art_frame shape_of(const struct sm_simpleperf_frame *frame, size_t index)
{
	const struct sm_simpleperf_symbol *symbol = frame->symbol;
	return (struct sm_art_frame){
		.id = (uint32_t)index,
		.execution = frame->execution,
		.in_libart = frame->file->is_libart,
		.is_trampoline = symbol && symbol->is_trampoline,
		.method =
			(uintptr_t)(symbol && frame->execution == SM_EXECUTION_JIT ? symbol->in_dex
										   : symbol),
	};
}

static void simplify_java(struct sm_report_stack *stack)
{
	size_t count = sm_art_simplify(stack->shapes.items, stack->shapes.count,
				       stack->opts->show_art_frames);
	stack->frames.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct sm_simpleperf_frame frame = stack->frames.items[stack->shapes.items[i].id];
		const struct sm_simpleperf_symbol *in_dex =
			frame.symbol ? frame.symbol->in_dex : NULL;
		if (in_dex)
			frame = (struct sm_simpleperf_frame){ .address = in_dex->start,
							      .file = in_dex->file,
							      .symbol = in_dex };
		frame.execution = stack->shapes.items[i].execution;
		if (!(stack->opts->remove_synthesized_frames && frame.symbol &&
		      frame.symbol->is_synthesized))
			stack->frames.items[stack->frames.count++] = frame;
	}
}

static void cut_at_root(struct sm_report_stack *stack)
{
	stack->complete = false;
	for (size_t i = 1; i < stack->frames.count && !stack->complete; i++) {
		const struct sm_simpleperf_frame *frame = &stack->frames.items[i];
		stack->complete = frame->symbol && frame->symbol->starts_thread;
		if (stack->complete || frame->file->is_unknown)
			stack->frames.count = i + stack->complete;
	}
}

struct sm_error *sm_report_stack_build(struct sm_report_stack *stack, const struct sm_view *view,
				       const struct sm_perf_sample *sample)
{
	size_t in_kernel;
	SM_TRY(list_addresses(stack, sample, &in_kernel));
	size_t first = stack->drops_kernel ? in_kernel : 0;
	size_t end = stack->opts->show_callchain ? stack->addresses.count
						 : SM_MIN(first + 1, stack->addresses.count);

	stack->frames.count = stack->shapes.count = 0;
	for (size_t i = first; i < end; i++) {
		struct sm_simpleperf_frame frame;
		SM_TRY(sm_simpleperf_frame_at(stack->source,
					      i < in_kernel ? view->kernel : view->user,
					      stack->addresses.items[i], &frame));
		SM_TRY_ALLOC(sm_vec_push(&stack->frames, frame) &&
			     sm_vec_push(&stack->shapes, shape_of(&frame, i - first)));
	}
	simplify_java(stack);
	cut_at_root(stack);
	return NULL;
}
