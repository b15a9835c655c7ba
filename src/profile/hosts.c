#include "profile/hosts.h"

struct stay {
	struct stay_key {
		uint32_t guest, host;
	} key;
	uint64_t value;
};

struct stays {
	SM_VEC_FIELDS(struct stay);
	struct sm_index index;
};

static void free_stays(struct stays *stays)
{
	sm_table_free(stays);
}

struct sm_error *sm_find_hosts(const struct sm_call_tree *tree, struct sm_top_entries *entries)
{
	SM_GUARD(free_stays) struct stays stays = { 0 };
	SM_AUTO_FREE uint32_t *hosts = sm_new_array(tree->nodes.count, sizeof(*hosts));
	SM_AUTO_FREE uint64_t *most = sm_new_array(entries->count, sizeof(*most));
	SM_TRY_ALLOC(hosts && most);
	for (uint32_t id = 1; id < tree->nodes.count; id++) {
		struct sm_node_key node = tree->nodes.items[id].key;
		uint32_t rank = sm_rank_of_frame(node.frame);
		bool is_guest = sm_frame_is_inlined(node.frame) && node.parent;
		hosts[id] = is_guest ? hosts[node.parent] : rank;
		if (!tree->values.items[id].total)
			continue;
		if (hosts[id] == rank) {
			entries->items[rank].is_called = true;
			continue;
		}
		struct stay *stay = sm_table_put(&stays, &((struct stay_key){ rank, hosts[id] }));
		SM_TRY_ALLOC(stay);
		stay->value += tree->values.items[id].total;
	}
	sm_for_each(stay, &stays) {
		struct sm_top_entry *guest = &entries->items[stay->key.guest];
		guest->host_count++;
		if (stay->value > most[stay->key.guest]) {
			most[stay->key.guest] = stay->value;
			guest->host = entries->items[stay->key.host].rank.name;
		}
	}
	return NULL;
}
