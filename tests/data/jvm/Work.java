// SPDX-License-Identifier: MIT
// Does known amounts of each thing that the JVM agent reports, as its first argument says.

public class Work {
	// Constants in interfaces and fields in superclasses shift the numbers that JVMTI gives fields.
	interface Sized { int SMALL = 1; int LARGE = 2; }
	interface Named extends Sized { String NOBODY = "nobody"; Note BLANK = new Note(); }

	static class Note {}
	static class Kept { long weight; }
	static class Dropped { long first, second; }
	static class Base implements Sized { int count; Kept inherited; }
	static class Holder extends Base implements Named, Sized { static Note shared; long pad; Kept own; }

	static class Skipped {
		static void relay() { leaf(); }
	}

	static Holder[] holders;
	static Kept[] spares;
	static volatile Object sink;
	static long total;

	static void leaf() { total++; }
	static void leaf(String text, int[][] grid) { total++; }
	synchronized void guarded() { leaf(); }
	static void fail() { throw new IllegalStateException(); }

	static void calls() throws InterruptedException {
		Work work = new Work();
		for (int i = 0; i < 100; i++)
			work.guarded();
		for (int i = 0; i < 10; i++) {
			try {
				fail();
			} catch (IllegalStateException expected) {
				leaf("", null);
			}
		}
		Skipped.relay();
		Runtime.getRuntime().availableProcessors();

		Thread thread = new Thread(new ThreadGroup("crew"), "a worker with a long name") {
			public void run() { leaf(); }
		};
		thread.setPriority(3);
		thread.setDaemon(true);
		thread.start();
		thread.join();
	}

	static void drop() {
		for (int i = 0; i < 5000; i++)
			sink = new Dropped();
		sink = null;
	}

	static void keep() {
		holders = new Holder[300];
		for (int i = 0; i < holders.length; i++) {
			holders[i] = new Holder();
			holders[i].own = new Kept();
			if (i < 100)
				holders[i].inherited = holders[i].own;
		}
		spares = new Kept[] { new Kept(), new Kept() };
		Holder.shared = Named.BLANK;
	}

	static void heap() {
		drop();
		keep();
		for (int i = 0; i < 3; i++)
			System.gc();
	}

	static long spin(long state) {
		for (int i = 0; i < 100000; i++)
			state = state * 6364136223846793005L + (state >>> 33) + i;
		return state;
	}

	static void burn(int rounds) {
		for (int i = 0; i < rounds; i++)
			total = spin(total);
	}

	public static void main(String[] arguments) throws Exception {
		switch (arguments[0]) {
		case "calls" -> calls();
		case "heap" -> heap();
		case "churn" -> {
			for (int i = 0; i < 30; i++)
				drop();
			System.gc();
		}
		case "burn" -> burn(Integer.parseInt(arguments[1]));
		case "killed" -> {
			leaf();
			drop();
			new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
		}
		default -> throw new IllegalArgumentException(arguments[0]);
		}
		System.out.println("out");
		System.err.println("err");
		if (arguments[0].equals("calls"))
			System.exit(3);
	}
}
