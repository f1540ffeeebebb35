// SPDX-License-Identifier: MIT
/* Deep inlining, lambdas and local classes, to compare with another symbolizer. */
#include <algorithm>

namespace geometry {
struct Point {
	long x, y;
	long length() const { return x * x + y * y; }
};

long shortest(Point *points, int count)
{
	struct Longer {
		__attribute__((noinline)) static bool than(const Point &a, long limit)
		{
			return a.length() > limit;
		}
	};

	std::sort(points, points + count,
		  [](const Point &a, const Point &b) { return a.length() < b.length(); });
	return std::count_if(points, points + count,
			     [=](const Point &a) { return Longer::than(a, count); });
}
}
