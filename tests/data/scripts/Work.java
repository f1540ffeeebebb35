// SPDX-License-Identifier: MIT
// Usage: Work serve|churn SECONDS. It prints a line once it is at work.
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

public class Work {
	public static volatile int sink;
	// It varies, since turns of one length can fall in step with the ticks.
	static long rounds;

	static int heavy() {
		int value = 1;
		for (long i = 0, end = 3 * rounds; i < end; i++) value = (value * 31 + (int) i) & 0xffff; // heavy loop
		return value;
	}

	static int light() {
		int value = 1;
		for (long i = 0, end = rounds; i < end; i++) value = (value * 31 + (int) i) & 0xffff;
		return value;
	}

	static void serve() {
		rounds = 50000 + (rounds * 31 + 7919) % 100003;
		sink = heavy() + light();
	}

	public static class made_x implements Runnable {
		public void run() {
			int value = 1;
			for (int i = 0; i < 200000; i++) value = (value * 31 + i) & 0xffff;
			sink = value;
		}
	}

	/* A copy of made_x under another name, which is unloaded with this. */
	static class Maker extends ClassLoader {
		Runnable make(String template, int kind) throws Exception {
			byte[] bytes = template.replace("made_x", "made_" + kind).getBytes(StandardCharsets.ISO_8859_1);

			return (Runnable) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
		}
	}

	static void from_0(Runnable made) {
		made.run();
	}

	static void from_1(Runnable made) {
		made.run();
	}

	static void from_2(Runnable made) {
		made.run();
	}

	static void churn() throws Exception {
		try (InputStream file = Work.class.getResourceAsStream("Work$made_x.class")) {
			String template = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);

			for (int round = 0; round < 4; round++) {
				from_0(new Maker().make(template, 0));
				from_1(new Maker().make(template, 1));
				from_2(new Maker().make(template, 2));
			}
		}
		System.gc();
	}

	public static void main(String[] arguments) throws Exception {
		long end = System.nanoTime() + (long) (1e9 * Double.parseDouble(arguments[1]));

		System.out.println("ready");
		while (System.nanoTime() < end) {
			if (arguments[0].equals("serve"))
				serve();
			else
				churn();
		}
	}
}
