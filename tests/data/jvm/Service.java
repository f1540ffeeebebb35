// SPDX-License-Identifier: MIT
// Runs until it is killed, in any version of Java. It says "ready" once its methods are compiled.

public class Service {
	static class Order { long[] items = new long[64]; }

	static Order first = new Order();
	static volatile Object latest;
	static long total;

	static long heavy(long state) {
		for (int i = 0; i < 30000; i++)
			state = state * 6364136223846793005L + (state >>> 33) + i;
		return state;
	}

	static long light(long state) {
		for (int i = 0; i < 10000; i++)
			state = state * 6364136223846793005L + (state >>> 33) + i;
		return state;
	}

	static void takeOrders() {
		for (int i = 0; i < 16; i++)
			latest = new Order();
	}

	public static void main(String[] arguments) {
		for (long round = 0;; round++) {
			total = light(heavy(total));
			takeOrders();
			if (round == 3000)
				System.out.println("ready");
		}
	}
}
