// SPDX-License-Identifier: MIT
// work.js [ROUNDS]: a mix of compiled JavaScript, builtins, garbage collection and native code.
const crypto = require("crypto");
const zlib = require("zlib");

let roundsLeft = Number(process.argv[2] ?? Infinity);
const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));

function round() {
	const rows = Array.from({ length: 5000 }, (_, id) => ({
		id,
		name: `row ${(id * 7919) % 1000}`,
		value: fibonacci(id % 16),
	}));
	const text = JSON.stringify(rows.sort((a, b) => (a.name < b.name ? -1 : 1)));

	text.replace(/row (\d+)/g, (_, number) => number.padStart(5, "0"));
	crypto.createHash("sha256").update(zlib.deflateSync(text)).digest();
	new Map(JSON.parse(text).map((row) => [row.name, row]));
	if (--roundsLeft) setImmediate(round);
}

round();
