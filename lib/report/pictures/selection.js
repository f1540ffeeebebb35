// SPDX-License-Identifier: MIT
// The samples that the reader has chosen, and their sums. Each is what the view of the same name
// gives under the same filters; the tests hold the two together.

/** @typedef {{self: Amount, total: Amount}} Tally */

/**
 * @typedef {object} Narrowing
 * @property {[string, string][]} labels a key of tasks, and what it must be
 * @property {[number, number] | null} columns the first, and the one after the last
 */

class ChosenSamples {
	/**
	 * @param {Profile} profile
	 * @param {ValueData} value
	 * @param {Sample[]} samples all that have the value
	 * @param {Narrowing} narrowing
	 */
	constructor(profile, value, samples, { labels, columns }) {
		const tasks = new Set(profile.data.tasks.filter(
			task => labels.every(([key, wanted]) => String(task[key]) === wanted)));
		const passing = samples.filter(({ task, column }) =>
			tasks.has(task) && (!columns || (column >= columns[0] && column < columns[1])));

		this.profile = profile;
		this.value = value;
		this.tasks = tasks;
		this.isAsOpened = passing.length === samples.length && value === profile.openingValue;
		/** What is 100%. */
		this.base = sumAmounts(passing);
		this.samples = passing.filter(sample => sample.node);
		this.paths = this.findPaths(profile.data.byProgram && hasSeveral(samples, "process"));
	}

	/**
	 * @param {boolean} byProgram
	 * @returns {Path[]}
	 */
	findPaths(byProgram) {
		const { stacks, programMarks, stateMarks, data } = this.profile;
		/** @type {Map<number, Path[]>} */
		const byNode = new Map();
		const paths = [];

		for (const { node, task, weight, ticks } of this.samples) {
			const root = byProgram ? programMarks.get(task.process) : task.root;
			const state = data.byState ? stateMarks.get(task.state) : undefined;
			const marks = /** @type {number[]} */ (
				[root, state].filter(mark => mark !== undefined));
			const alike = obtain(byNode, node, () => []);
			let path = alike.find(other => other.marks.length === marks.length &&
				other.marks.every((mark, index) => mark === marks[index]));

			if (!path) {
				path = { node, marks, frames: stacks.framesOf(node), weight: 0, ticks: 0 };
				alike.push(path);
				paths.push(path);
			}
			path.weight += weight;
			path.ticks += ticks;
		}
		return paths;
	}

	/**
	 * A stack counts once in a total, however often it passes through.
	 * @param {{total?: Amount}[]} subjects
	 * @param {number[]} subjectOf by function, its index among them or -1
	 * @returns {Tally[]}
	 */
	tally(subjects, subjectOf) {
		const tallies = subjects.map(() => ({ self: noAmount(), total: noAmount() }));
		const lastPath = new Int32Array(subjects.length).fill(-1);

		this.paths.forEach((path, index) => {
			const innermost = subjectOf[path.frames[path.frames.length - 1]];

			if (innermost >= 0)
				addAmount(tallies[innermost].self, path);
			for (const frame of path.frames) {
				const subject = subjectOf[frame];

				if (subject >= 0 && lastPath[subject] !== index) {
					lastPath[subject] = index;
					addAmount(tallies[subject].total, path);
				}
			}
		});
		if (this.isAsOpened)
			subjects.forEach(({ total }, index) => Object.assign(tallies[index].total, total));
		return tallies;
	}

	/** @returns {Tally[]} by function */
	tallyFunctions() {
		const { functions } = this.profile.data;

		return this.tally(functions, functions.map((_, index) => index));
	}

	/**
	 * @returns {Map<number, {func: Func, weight: number}>} by a library's function, the own one that
	 * most of its self comes from
	 */
	ownCallers() {
		const { all } = this.profile.functions;
		/** @type {Map<number, Map<number, number>>} */
		const weights = new Map();
		const leaders = new Map();

		for (const { frames, weight } of this.paths) {
			const leaf = frames[frames.length - 1];
			let at = frames.length - 1;

			// Beyond a gap in the stack, the next own function need not be the nearest.
			while (at >= 0 && all[frames[at]].data.module && !all[frames[at]].data.own)
				at--;
			if (at < 0 || frames[at] === leaf || !all[frames[at]].data.own)
				continue;
			const byCaller = obtain(weights, leaf, () => new Map());
			const sum = (byCaller.get(frames[at]) ?? 0) + weight;

			byCaller.set(frames[at], sum);
			if (sum > (leaders.get(leaf)?.weight ?? 0))
				leaders.set(leaf, { func: all[frames[at]], weight: sum });
		}
		return leaders;
	}

	/** @returns {Tally[]} by module */
	tallyModules() {
		const { functions, modules } = this.profile.data;

		return this.tally(modules, functions.map(({ moduleIndex }) => moduleIndex ?? -1));
	}

	/**
	 * @param {Func} subject
	 * @param {number} step -1 for its callers, 1 for its callees
	 * @returns {Map<number, Amount>} by function, what passed between the two
	 */
	neighbours({ index: subject }, step) {
		/** @type {Map<number, Amount>} */
		const amounts = new Map();
		/** @type {Map<number, Path>} */
		const lastPath = new Map();

		for (const path of this.paths) {
			const { frames } = path;

			for (let at = frames.indexOf(subject); at >= 0; at = frames.indexOf(subject, at + 1)) {
				const neighbour = frames[at + step];

				if (neighbour !== undefined && lastPath.get(neighbour) !== path) {
					lastPath.set(neighbour, path);
					addAmount(obtain(amounts, neighbour, noAmount), path);
				}
			}
		}
		return amounts;
	}

	/**
	 * Wilson's score interval, as selection_share() gives it.
	 * @param {Amount} amount
	 * @returns {[number, number] | null} the 95% interval of its share, in percent
	 */
	interval({ weight }) {
		const z = 1.959964, trials = this.base.ticks * (this.value.trialsPerTick ?? 0);
		const share = weight / this.base.weight;

		if (!(trials > 0 && share >= 0 && share <= 1))
			return null;
		const centre = (trials * share + z * z / 2) / (trials + z * z);
		const reach = z * Math.sqrt(trials * share * (1 - share) + z * z / 4) / (trials + z * z);

		return [100 * Math.max(centre - reach, 0), 100 * Math.min(centre + reach, 1)];
	}

	/**
	 * @param {Amount} amount
	 * @returns {string}
	 */
	describe({ weight, ticks }) {
		return [
			formatShare(weight, this.base.weight),
			...(this.value.ticks === undefined ? [] : [formatCount(ticks, "tick")]),
			formatAmount(weight, this.value.unit),
		].join(", ");
	}
}

/**
 * @param {Sample[]} samples
 * @param {string} label
 * @returns {boolean} whether it differs among those that have it and a stack
 */
function hasSeveral(samples, label) {
	const labelled = samples.filter(({ node, task }) => node && task[label] !== undefined);

	return labelled.some(({ task }) => task[label] !== labelled[0].task[label]);
}

/**
 * @param {Sample[]} samples
 * @param {string[]} labels
 * @returns {Sample[][]} a group for each combination of these labels
 */
function groupByLabels(samples, labels) {
	/** @type {Map<Task, string>} */
	const keys = new Map();

	return groupBy(samples, ({ task }) =>
		obtain(keys, task, () => JSON.stringify(labels.map(label => task[label]))));
}
