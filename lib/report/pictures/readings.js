// SPDX-License-Identifier: MIT
// The two kinds of flame graph: the shares of a profile, and the changes in a comparison.

/**
 * @param {ChosenSamples} chosen
 * @param {boolean} bottomUp
 * @returns {Reading}
 */
function readShares(chosen, bottomUp) {
	const { paths, value, base, profile: { data, functions, stateMarks } } = chosen;
	const states = new Set(stateMarks.values());
	const other = data.kinds.findIndex(({ meaning }) => meaning === "other");
	const kindOf = functions.all.map(func => data.kinds[func.data.kind ?? other] ?? data.kinds[other]);
	/** @type {(path: Path) => number | undefined} */
	const stateOf = ({ marks }) => marks.find(mark => states.has(mark));
	const drawn = new Uint8Array(kindOf.length);

	for (const path of paths) {
		for (const index of stateOf(path) === undefined ? path.frames : [])
			drawn[index] = 1;
		for (const index of path.marks)
			drawn[index] = 1;
	}
	const kindsDrawn = new Set(kindOf.filter((_, index) => drawn[index]));

	return {
		paths,
		bottomUp,
		partial: data.partial,
		caption: `Each function is above ${bottomUp ? "its callers" : "those it calls"}, ` +
			"and as wide as its share.",
		legend: data.kinds.filter(kind => kindsDrawn.has(kind))
			.map(({ meaning, shades }) => ({ meaning, color: shades[0] })),
		colorOf({ func, depth, paths: [path] }) {
			// Under the mark of a state, all code has that state's colour.
			const state = depth > path.marks.length ? stateOf(path) : undefined;
			const { shades } = kindOf[state ?? func.index] ?? data.kinds[other];

			return shades[func.hash % shades.length];
		},
		describeTotal: some => chosen.describe(sumAmounts(some)),
		describeSelf(box) {
			const { weight } = sumAmounts(box.paths.filter(({ marks, frames }) =>
				box.depth === marks.length + (bottomUp ? 1 : frames.length)));

			return `${formatShare(weight, base.weight)}, ${formatAmount(weight, value.unit)}`;
		},
	};
}

/**
 * Verdicts take every run, so the boxes come ready made. Each gets a path that ends in it, with
 * what its children leave of it.
 * @param {ComparisonData} data
 * @returns {Reading}
 */
function readChanges({ boxes, unit, partial, caption, legend }) {
	const stacks = new Stacks(boxes.parent, boxes.function);
	/** @type {(column: number[]) => number[]} */
	const lessChildren = column => {
		const rest = column.slice();

		for (let box = 1; box < column.length; box++)
			rest[boxes.parent[box]] -= column[box];
		return rest;
	};
	const before = lessChildren(boxes.totalBefore), after = lessChildren(boxes.total);
	/** @type {(box: Box) => number} Parents come first, so its own path does. */
	const indexOf = box => box.paths[0].node;

	return {
		paths: lessChildren(boxes.width).map((weight, node) =>
			({ node, marks: [], frames: stacks.framesOf(node), weight, ticks: 0 })),
		bottomUp: false,
		partial,
		caption,
		legend,
		colorOf: box => boxes.color[indexOf(box)],
		describeTotal: paths => describeChange(sum(paths.map(({ node }) => before[node])),
			sum(paths.map(({ node }) => after[node])), unit),
		describeSelf: box =>
			describeChange(boxes.selfBefore[indexOf(box)], boxes.self[indexOf(box)], unit),
	};
}

/**
 * @param {number} before
 * @param {number} after
 * @param {string} unit
 * @returns {string}
 */
function describeChange(before, after, unit) {
	const amounts = `${formatAmount(before, unit)} → ${formatAmount(after, unit)} a run`;

	if (!before || !after)
		return before === after ? amounts : `${amounts} (${before ? "gone" : "new"})`;
	// Rounded first, so that what the sums have lost in their last digits gets no sign.
	const percent = Math.round(1000 * (after / before - 1)) / 10;

	return `${amounts} (${percent >= 0 ? "+" : ""}${percent.toFixed(1)}%)`;
}
