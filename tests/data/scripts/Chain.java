// SPDX-License-Identifier: MIT
// Usage: Chain SECONDS. Each link calls only the next, and is so short that many ticks find it half built.
public class Chain {
	interface Step {
		long link_4(long value);
	}

	// With three kinds, the call goes through a stub that searches a table.
	static final Step[] STEPS = {
		new Step() { public long link_4(long value) { return link_5(value) + 1; } },
		new Step() { public long link_4(long value) { return link_5(value) + 2; } },
		new Step() { public long link_4(long value) { return link_5(value) + 3; } },
	};
	static final long[] FROM = new long[40], TO = new long[40];
	public static volatile long sink;

	// Compiled, these are a call of C, a stub with a frame, and the wrapper of a native method.
	static long link_5(long value) {
		if (value % 64 == 0)
			return System.nanoTime();
		if (value % 8 == 0)
			System.arraycopy(FROM, 0, TO, 0, (int) (value & 31));
		return value % 64 == 1 ? (long) StrictMath.log(value) : value;
	}

	static long link_3(long value) {
		return STEPS[(int) (value % 3)].link_4(value) + 1;
	}

	static long link_2(long value) {
		return link_3(value) + 1;
	}

	static long link_1(long value) {
		return link_2(value) + 1;
	}

	public static void main(String[] arguments) {
		long end = System.nanoTime() + (long) (1e9 * Double.parseDouble(arguments[0]));

		for (boolean first = true; System.nanoTime() < end; first = false) {
			for (long i = 0; i < 30000; i++)
				sink = link_1(i);
			if (first)
				System.out.println("ready");
		}
	}
}
