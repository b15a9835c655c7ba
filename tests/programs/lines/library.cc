// Deep inlining, lambdas and local types, from the standard library's templates.
#include <algorithm>
#include <functional>
#include <vector>

int main(int argc, char **argv)
{
	struct Item {
		int weight;
	};
	std::vector<Item> items(argc * 100, Item{ argv[0][0] });
	std::sort(items.begin(), items.end(), [](Item a, Item b) { return a.weight > b.weight; });
	std::function<int(int)> scale = [argc](int value) { return value * argc; };
	items.push_back(Item{ scale(2) });
	return items[argc].weight;
}
