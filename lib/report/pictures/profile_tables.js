// SPDX-License-Identifier: MIT
// The tables of a profile, for the samples that the reader has chosen.

/** @typedef {{task: Task, samples: Sample[], self: Amount}} Group */

const STATES = ["running", "runnable", "blocked"];

/** @type {Record<string, string>} */
const LABEL_TITLES = { process: "Process", pid: "PID", thread: "Thread", tid: "TID", cpu: "CPU" };

class ProfileTables {
	/**
	 * @param {Address} address
	 * @param {ChosenSamples} chosen
	 */
	constructor(address, chosen) {
		this.address = address;
		this.chosen = chosen;
		this.functionTallies = chosen.tallyFunctions();
		/** The hottest first. */
		this.functionRows = rankTallies(this.functionTallies.map(
			(tally, index) => ({ ...tally, func: chosen.profile.functions.all[index] })),
		({ func }) => !func.data.unlisted);
	}

	/**
	 * @template Row
	 * @param {string} key
	 * @param {string} title
	 * @param {(row: Row) => Amount} amountOf
	 * @returns {Column<Row>[]} the share, the ticks or else the weight, and with ticks their weight
	 */
	amountColumns(key, title, amountOf) {
		const { unit, ticks } = this.chosen.value, isTime = unit === "nanoseconds";
		/** @type {(row: Row) => number} */
		const value = row => amountOf(row).weight;
		/** @type {(row: Row) => string[]} */
		const draw = row => [formatNumber(value(row), unit)];
		/** @type {Column<Row>} */
		const share = {
			key: `${key}_percent`, title: `${title}%`, numeric: true, value,
			draw: row => this.drawShare(amountOf(row)),
		};

		if (ticks === undefined)
			return [share, { key, title, numeric: true, value, draw }];
		return [
			share,
			numberColumn(key, title, "", row => amountOf(row).ticks),
			{ key: `${key}_${isTime ? "ns" : "events"}`, title: isTime ? "Time" : "Events", numeric: true, value, draw },
		];
	}

	/**
	 * @param {Amount} amount
	 * @returns {HTMLElement[]}
	 */
	drawShare(amount) {
		const { weight: base } = this.chosen.base, percent = 100 * (amount.weight / base);
		const share = element("span", "share", formatShare(amount.weight, base));
		const interval = this.chosen.interval(amount);

		share.style.backgroundSize = `${percent}%`;
		if (!interval)
			return [share];
		const [low, high] = interval;
		// Rounded up, so that a margin never reads as none.
		const margin = element("small", "margin",
			` ±${(Math.ceil(10 * Math.max(high - percent, percent - low)) / 10).toFixed(1)}`);

		margin.title = `95% interval: ${low.toFixed(2)}% to ${high.toFixed(2)}%`;
		return [share, margin];
	}

	/** @returns {Column<Tally>[]} */
	tallyColumns() {
		return [
			...this.amountColumns("self", "Self", (/** @type {Tally} */ { self }) => self),
			...this.amountColumns("total", "Total", (/** @type {Tally} */ { total }) => total).slice(0, 2),
		];
	}

	/**
	 * @param {Uint8Array | null} matches of a search
	 * @returns {Table<Tally & {func: Func}>}
	 */
	functions(matches) {
		return {
			columns: [
				functionColumn(this.address, ({ func }) => func),
				...this.tallyColumns(),
				{ key: "module", title: "Module", value: ({ func }) => func.data.module },
			],
			rows: this.functionRows.filter(({ func }) => !matches || matches[func.index]),
		};
	}

	/**
	 * @param {Func} subject
	 * @param {number} step -1 for its callers, 1 for its callees
	 * @returns {Table<{func: Func, total: Amount}> | null}
	 */
	neighbours(subject, step) {
		const { all } = this.chosen.profile.functions;
		const rows = Array.from(this.chosen.neighbours(subject, step),
			([index, total]) => ({ func: all[index], total }));

		return !rows.length ? null : {
			columns: [
				functionColumn(this.address, ({ func }) => func),
				...this.amountColumns("total", "Total", (/** @type {typeof rows[0]} */ { total }) => total).slice(0, 2),
			],
			rows: rows.sort((a, b) => b.total.weight - a.total.weight),
			classOf: ({ func }) => func === subject ? "recursion" : "",
		};
	}

	/** @returns {Table<Tally & ModuleData> | null} */
	modules() {
		const { modules } = this.chosen.profile.data;
		const rows = rankTallies(
			this.chosen.tallyModules().map((tally, index) => ({ ...modules[index], ...tally })),
			({ unlisted }) => !unlisted);

		return !rows.length ? null : {
			columns: [
				{ key: "module", title: "Module", value: ({ name }) => name },
				...this.tallyColumns(),
				{ key: "names", title: "Names", value: ({ names }) => names },
			],
			rows,
		};
	}

	/**
	 * @param {string[]} labels the first names a row
	 * @param {string} identity the one among them to which a click narrows the page
	 * @returns {Table<Group> | null}
	 */
	groups(labels, identity) {
		const rows = groupByLabels(this.chosen.samples, labels)
			.map(samples => ({ task: samples[0].task, samples, self: sumAmounts(samples) }));
		/** @type {Column<Group>[]} */
		const [name, ...others] = labels.map(
			key => ({ key, title: LABEL_TITLES[key], value: ({ task }) => task[key] }));

		name.draw = ({ task }) => [task[identity] === undefined ? "[unlabelled]" :
			drawNarrowingButton(this.address, identity, task, [String(task[name.key] ?? task[identity])])];
		return !rows.some(({ task }) => task[identity] !== undefined) ? null : {
			columns: [
				name,
				...this.amountColumns("self", "Self", (/** @type {Group} */ { self }) => self),
				...this.stateColumns(),
				...others,
			],
			rows: rows.sort((a, b) => b.self.weight - a.self.weight),
		};
	}

	/** @returns {Table<Group> | null} unless the table of processes says the same */
	programs() {
		const { samples } = this.chosen, count = groupByLabels(samples, ["process"]).length;
		const addsUp = count > 1 && count < groupByLabels(samples, ["process", "pid"]).length;

		return addsUp ? this.groups(["process"], "process") : null;
	}

	/** @returns {Column<Group>[]} */
	stateColumns() {
		const { profile, value } = this.chosen;

		return (profile.data.byState && value.ticks !== undefined ? STATES : []).map(state =>
			numberColumn(`${state}_ns`, state[0].toUpperCase() + state.slice(1), "nanoseconds",
				({ samples }) => sumAmounts(samples.filter(({ task }) => task.state === state)).weight));
	}

	/** @returns {Table<WaitData & {samples: Sample[], weight: number}> | null} */
	waits() {
		const { samples: all, base, profile: { data, functions } } = this.chosen;
		const waits = groupBy(all.filter(({ wait }) => wait >= 0), ({ wait }) => wait)
			.map(samples => ({ ...data.waits[samples[0].wait], samples, weight: sumAmounts(samples).weight }))
			.filter(({ state }) => state !== "running");
		// Threads that only idle would bury the waits that hold up some work.
		const rows = waits.every(({ idle }) => idle) ? waits : waits.filter(({ idle }) => !idle);

		return !rows.length ? null : {
			columns: [
				functionColumn(this.address, wait => functions.all[wait.function]),
				numberColumn("ns", "Time", "nanoseconds", ({ weight }) => weight),
				{
					key: "percent", title: "Share", numeric: true, value: ({ weight }) => weight,
					draw: ({ weight }) => [formatShare(weight, base.weight)],
				},
				numberColumn("threads", "Threads", "",
					({ samples }) => new Set(samples.map(({ task }) => task.tid ?? task.pid)).size),
				{ key: "state", title: "State", value: ({ state, idle }) => idle ? `${state}, idle` : state },
				{ key: "reason", title: "Reason", value: ({ reason }) => reason },
				{ key: "call", title: "Call", value: ({ call }) => call },
				{ key: "waker", title: "Ended by", value: ({ samples }) => describeMainWaker(samples) },
				{ key: "module", title: "Module", value: wait => data.functions[wait.function].module },
			],
			rows: rows.sort((a, b) => b.weight - a.weight),
		};
	}
}

/**
 * @template Row
 * @param {string} key
 * @param {string} title
 * @param {string} unit
 * @param {(row: Row) => number} value
 * @returns {Column<Row>}
 */
function numberColumn(key, title, unit, value) {
	return { key, title, numeric: true, value, draw: row => [formatNumber(value(row), unit)] };
}

/**
 * @template {Tally} Row
 * @param {Row[]} rows
 * @param {(row: Row) => boolean} isListed
 * @returns {Row[]} those that have any amount, by self and then by total
 */
function rankTallies(rows, isListed) {
	return rows.filter(row => isListed(row) && (row.total.weight || row.total.ticks))
		.sort((a, b) => b.self.weight - a.self.weight || b.total.weight - a.total.weight);
}

/**
 * @param {Sample[]} samples of one wait
 * @returns {string | undefined} who ended most of it
 */
function describeMainWaker(samples) {
	const wakers = groupByLabels(samples.filter(({ task }) => task.waker), ["waker", "waker_function"])
		.sort((a, b) => sumAmounts(b).weight - sumAmounts(a).weight);
	const task = wakers[0]?.[0].task;

	return task && [task.waker_function, task.waker].filter(Boolean).join(" in ");
}
