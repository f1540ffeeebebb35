// SPDX-License-Identifier: MIT
// As cases.c, for C++.
#include <array>
#include <atomic>
#include <memory>
#include <vector>

#define CASE extern "C" __attribute__((noinline))

namespace sim
{
struct Named {
	long id;
	char initial;
};

struct Massive {
	double mass;

	double heavier() const
	{
		return 2 * mass;
	}
};

struct Body : Named, Massive {
	static long made;
	std::array<float, 5> charges;
	std::atomic<long> visits;
	std::vector<int> contacts;
	std::unique_ptr<Body> moon;
};
} // namespace sim

using sim::Body;

// = inherited sim::Body:mass sim::Body:id
CASE double inherited(const Body &body)
{
	return body.heavier() * body.id;
}

// = over_vector sim::Body:mass std::vector:bodies
CASE double over_vector(const std::vector<Body> &bodies)
{
	double sum = 0;

	for (const Body &body : bodies)
		sum += body.mass;
	return sum;
}

// = into_vector sim::Body:initial std::vector:bodies
CASE int into_vector(const std::vector<Body> &bodies, long i)
{
	return bodies[i].initial;
}

// = of_numbers sim::Body:contacts int:sim::Body.contacts[]
CASE int of_numbers(const Body &body, long i)
{
	return body.contacts[i];
}

// = wrapped sim::Body:visits sim::Body:charges[] sim::Body:moon
CASE float wrapped(Body &body, long i)
{
	body.visits++;
	return body.moon->charges[i];
}

// Clang describes a class only where a constructor of it is used.
int main(int argc, char **)
{
	std::vector<Body> bodies(argc);

	return bodies[0].initial;
}
