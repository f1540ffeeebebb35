// One line, two instances of a template: only that for int is vectorised.
#include <ctime>
#include <vector>

namespace geo {
template <class T> __attribute__((noinline)) T scale(const std::vector<T> &v, T x)
{
	for (T y : v) // <scale>
		x = sizeof(T) == 4 ? x + y : x * x + y;
	return x;
}

struct Step {
	long state;
	__attribute__((noinline)) Step(long seed) : state(seed * seed % (seed | 3)) {}
	__attribute__((noinline)) long operator()(long x) { return state = state * state % (x | 1); }
};
}

int main()
{
	std::vector<int> narrow(40000, 1);
	std::vector<long> wide(10000, 1);
	long sum = 0;

	while (std::clock() < CLOCKS_PER_SEC / 5) {
		sum += geo::scale(narrow, int(sum)) + geo::scale(wide, sum);
		for (int i = 0; i < 1000; i++) {
			geo::Step step(sum + i); // <constructor>

			sum += step(i); // <operator>
		}
	}
	return sum == 1;
}
