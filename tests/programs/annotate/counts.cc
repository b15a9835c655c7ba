// Spends its time in std::map, all of which is inlined.
#include <cstdio>
#include <map>
#include <string>

using Counts = std::map<unsigned, std::pair<std::string, unsigned>>;

__attribute__((noinline)) unsigned look_up(const Counts &counts, unsigned rounds)
{
	unsigned sum = 0;
	for (unsigned i = 0; i < rounds; i++) {
		auto found = counts.find(i * 2654435761u % 65536);
		if (found != counts.end())
			sum += found->second.second;
	}
	return sum;
}

int main()
{
	Counts counts;
	for (unsigned i = 0; i < 50000; i++)
		counts[i * 40503 % 65536] = { std::to_string(i), i };
	std::printf("%u\n", look_up(counts, 600000));
}
