// SPDX-License-Identifier: MIT
// Usage: chain.js SECONDS. Each link calls only the next, and is so short that many ticks find it half built.

// These are C++, and the code of a regular expression.
function link_5(value) {
	if (value % 64 === 0) return Date.now() & 1;
	return value % 8 === 0 ? +/a+b/.test("aaab") : value;
}

// C++ calls it.
function link_4(value) {
	return link_5(value) + 1;
}

const holder = { value: 0, toJSON: function link_3() { return link_4(this.value) + 1; } };

function link_2(value) {
	holder.value = value;
	return value % 15 ? holder.toJSON() : JSON.stringify(holder).length;
}

function link_1(value) {
	return link_2(value, "more arguments", "than it takes") + 1;
}

const end = Date.now() + 1000 * Number(process.argv[2]);

function turn() {
	for (let i = 0; i < 10000; i++) link_1(i);
	if (Date.now() < end) setImmediate(turn);
}

turn();
console.log("ready");
