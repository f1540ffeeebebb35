// SPDX-License-Identifier: MIT
// Usage: service.js serve|churn SECONDS. It prints a line once it is at work.

// It varies, since turns of one length can fall in step with the ticks.
let rounds = 0;

function heavy() {
	let value = 1;
	for (let i = 0, end = 3 * rounds; i < end; i++) value = (value * 31 + i) & 0xffff; // heavy loop
	return value;
}

function light() {
	let value = 1;
	for (let i = 0, end = rounds; i < end; i++) value = (value * 31 + i) & 0xffff;
	return value;
}

function serve() {
	rounds = 50000 + ((rounds * 31 + 7919) % 100003);
	return heavy() + light();
}

function from_0(made) {
	return made();
}

function from_1(made) {
	return made();
}

function from_2(made) {
	return made();
}

let count = 0;

function churn() {
	[from_0, from_1, from_2].forEach((caller, kind) => {
		const body = `let v = ${count++}; for (let i = 0; i < 100000; i++) v = (v * 31 + i) & 0xffff; return v`;
		caller(new Function(`return function made_${kind}() { ${body} }`)());
	});
	if (count % 60 === 0) globalThis.gc();
}

const work = { serve, churn }[process.argv[2]];
const end = Date.now() + 1000 * Number(process.argv[3]);

function turn() {
	for (let i = 0; i < 10; i++) count += 0 * work() || 0;
	if (Date.now() < end) setImmediate(turn);
}

turn();
console.log("ready");
