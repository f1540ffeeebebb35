// SPDX-License-Identifier: MIT
// As many virtual threads as the argument says, which leave their carriers in every way. Java 21.

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

public class Virtual {
	static final Object monitor = new Object();
	static CountDownLatch started;

	static void leaf() {}

	static void nap() {
		try {
			Thread.sleep(100);
		} catch (InterruptedException unexpected) {
			throw new IllegalStateException(unexpected);
		}
	}

	static void meet() {
		started.countDown();
		try {
			started.await();
		} catch (InterruptedException unexpected) {
			throw new IllegalStateException(unexpected);
		}
	}

	static void descend(int levels) {
		Thread.yield();
		if (levels == 0)
			throw new IllegalStateException();
		descend(levels - 1);
	}

	static class Sleeper implements Runnable {
		public void run() {
			meet();
			nap();
			leaf();
		}
	}

	static class Climber implements Runnable {
		public void run() {
			meet();
			try {
				descend(39);
			} catch (IllegalStateException expected) {
				synchronized (monitor) {
					Thread.yield();
					leaf();
				}
			}
		}
	}

	// The second round takes over what the first has left.
	public static void main(String[] arguments) throws InterruptedException {
		int count = Integer.parseInt(arguments[0]) / 2;

		for (int round = 0; round < 2; round++) {
			List<Thread> threads = new ArrayList<>();

			started = new CountDownLatch(count);
			for (int i = 0; i < count; i++)
				threads.add(Thread.ofVirtual().name("virtual-", round * count + i)
						.start(i % 2 == 0 ? new Sleeper() : new Climber()));
			for (Thread thread : threads)
				thread.join();
		}
		System.out.println("out");
	}
}
