// SPDX-License-Identifier: MIT
// The tables of a profile, for the samples that the reader has chosen.

/** @typedef {{task: Task, samples: Sample[], self: Amount}} Group */
/** @typedef {WaitData & {func: Func, weight: number, threads: number, waker?: string}} Wait */

const STATES = ["running", "runnable", "blocked"];
// A longer command does not fit its column, so it starts at the part that tells it from others.
const EASY_COMMAND_LENGTH = 40;

/** @type {Record<string, string>} */
const LABEL_TITLES = {
	process: "Process", pid: "PID", thread: "Thread", tid: "TID", cpu: "CPU", rank: "Rank",
	container: "Container", unit: "Unit", command: "Command",
};

class ProfileTables {
	/**
	 * @param {Address} address
	 * @param {ChosenSamples} chosen
	 */
	constructor(address, chosen) {
		this.address = address;
		this.chosen = chosen;
		this.ownCallers = chosen.ownCallers();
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
		const { unit, ticks } = this.chosen.value;
		const [suffix, weightTitle] = unit === "nanoseconds" ? ["ns", "Time"] : ["events", "Events"];
		/** @type {(row: Row) => number} */
		const weightOf = row => amountOf(row).weight;
		/** @type {Column<Row>} */
		const share = {
			key: `${key}_percent`, title: `${title}%`, numeric: true, value: weightOf,
			draw: row => this.drawShare(amountOf(row)),
		};

		if (ticks === undefined)
			return [share, numberColumn(key, title, unit, weightOf)];
		return [
			share,
			numberColumn(key, title, "", row => amountOf(row).ticks),
			numberColumn(`${key}_${suffix}`, weightTitle, unit, weightOf),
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

	/** @returns {Column<{self: Amount}>[]} */
	selfColumns() {
		return this.amountColumns("self", "Self", ({ self }) => self);
	}

	/** @returns {Column<{total: Amount}>[]} without the time of ticks, for which there is no room */
	totalColumns() {
		/** @type {Column<{total: Amount}>[]} */
		const columns = this.amountColumns("total", "Total", ({ total }) => total);

		return columns.slice(0, 2);
	}

	/** @returns {Column<Tally & {func: Func}>} */
	ownColumn() {
		return {
			key: "own_function", title: "Own function",
			value: ({ func }) => this.ownCallers.get(func.index)?.func.brief,
			draw: ({ func, self }) => {
				const caller = this.ownCallers.get(func.index);

				if (!caller)
					return [];
				const share = formatShare(caller.weight, self.weight);
				const drawn = element("span", "",
					caller.weight < self.weight ? `${share} ` : "", caller.func.brief);

				drawn.title = caller.func.brief;
				return [drawn];
			},
		};
	}

	/**
	 * @param {Uint8Array | null} matches of a search
	 * @returns {Table<Tally & {func: Func}>}
	 */
	functions(matches) {
		return {
			columns: [
				functionColumn(this.address, ({ func }) => func),
				...this.selfColumns(),
				...this.totalColumns(),
				{ key: "module", title: "Module", value: ({ func }) => func.data.module },
				...(this.ownCallers.size ? [this.ownColumn()] : []),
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
			columns: [functionColumn(this.address, ({ func }) => func), ...this.totalColumns()],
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
				...this.selfColumns(),
				...this.totalColumns(),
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

		name.draw = ({ task }) => {
			const text = String(task[name.key] ?? task[identity]);

			if (task[identity] === undefined)
				return ["[unlabelled]"];
			return [drawNarrowingButton(this.address, identity, task, [text])];
		};
		return !rows.some(({ task }) => task[identity] !== undefined) ? null : {
			columns: [name, ...this.selfColumns(), ...this.stateColumns(), ...others],
			rows: rows.sort((a, b) => b.self.weight - a.self.weight),
		};
	}

	/** @returns {Table<Group> | null} */
	processes() {
		const table = this.groups(["process", "pid"], "pid");

		for (const key of ["container", "unit", "command"]) {
			if (table?.rows.some(({ samples }) => samples.some(({ task }) => task[key])))
				table.columns.push(detailColumn(key));
		}
		return table;
	}

	/** @returns {Table<Group> | null} unless the table of processes says the same */
	programs() {
		const { samples } = this.chosen, count = groupByLabels(samples, ["process"]).length;
		const addsUp = count > 1 && count < groupByLabels(samples, ["process", "pid"]).length;
		const table = addsUp ? this.groups(["process"], "process") : null;

		table?.columns.push(numberColumn("processes", "Processes", "", group =>
			new Set(group.samples.map(({ task }) => task.pid).filter(pid => pid !== undefined)).size));
		return table;
	}

	/** @returns {Column<Group>[]} */
	stateColumns() {
		const { profile, value } = this.chosen;

		if (!profile.data.byState || value.ticks === undefined)
			return [];
		return STATES.map(state => numberColumn(
			`${state}_ns`, state[0].toUpperCase() + state.slice(1), "nanoseconds",
			({ samples }) => sumAmounts(samples.filter(({ task }) => task.state === state)).weight));
	}

	/** @returns {Table<Wait> | null} */
	waits() {
		const { samples, base, profile } = this.chosen;
		const waits = groupBy(samples.filter(({ wait }) => wait >= 0), ({ wait }) => wait)
			.map(group => sumWait(profile, group)).filter(({ state }) => state !== "running");
		// Threads that only idle would bury the waits that hold up some work.
		const rows = waits.every(({ idle }) => idle) ? waits : waits.filter(({ idle }) => !idle);

		return !rows.length ? null : {
			columns: [
				functionColumn(this.address, ({ func }) => func),
				numberColumn("ns", "Time", "nanoseconds", ({ weight }) => weight),
				{
					key: "percent", title: "Share", numeric: true, value: wait => wait.weight,
					draw: ({ weight }) => [formatShare(weight, base.weight)],
				},
				numberColumn("threads", "Threads", "", ({ threads }) => threads),
				{ key: "state", title: "State", value: ({ state }) => state },
				{ key: "reason", title: "Reason", value: ({ reason }) => reason },
				{ key: "call", title: "Call", value: ({ call }) => call },
				{ key: "waker", title: "Ended by", value: ({ waker }) => waker },
				{ key: "module", title: "Module", value: ({ func }) => func.data.module },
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
 * @param {string} key of a label that makes no row of its own
 * @returns {Column<Group>} with the text that has most of the row
 */
function detailColumn(key) {
	/** @type {(group: Group) => Task} */
	const taskOf = ({ samples }) => groupByLabels(samples.filter(({ task }) => task[key]), [key])
		.sort((a, b) => sumAmounts(b).weight - sumAmounts(a).weight)[0]?.[0].task ?? {};

	return {
		key, title: LABEL_TITLES[key], value: group => taskOf(group)[key],
		draw: group => {
			const task = taskOf(group), whole = String(task[key] ?? "");
			const isCut = key === "command" && whole.length > EASY_COMMAND_LENGTH && task.focus !== whole;
			const drawn = element("span", "", isCut ? `…${task.focus}` : whole);

			drawn.title = whole;
			return [drawn];
		},
	};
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
 * @param {Profile} profile
 * @param {Sample[]} samples of one wait
 * @returns {Wait}
 */
function sumWait(profile, samples) {
	const wait = profile.data.waits[samples[0].wait];
	const wakers = groupByLabels(samples.filter(({ task }) => task.waker), ["waker", "waker_function"])
		.sort((a, b) => sumAmounts(b).weight - sumAmounts(a).weight);
	const main = wakers[0]?.[0].task;

	return {
		...wait,
		state: wait.idle ? `${wait.state}, idle` : wait.state,
		func: profile.functions.all[wait.function],
		weight: sumAmounts(samples).weight,
		threads: new Set(samples.map(({ task }) => task.tid ?? task.pid)).size,
		waker: main && [main.waker_function, main.waker].filter(Boolean).join(" in "),
	};
}
