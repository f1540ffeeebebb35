// SPDX-License-Identifier: MIT
// The page of a profile. Each step from the address to the screen is redone only if its input changed.

/** @type {[string, string, (tables: ProfileTables) => Table<any> | null][]} parent, title and content */
const PROFILE_TABLES = [
	["main-tables", "Waits", tables => tables.waits()],
	["tables", "Modules", tables => tables.modules()],
	["tables", "Programs", tables => tables.programs()],
	["tables", "Processes", tables => tables.processes()],
	["tables", "Threads", tables => tables.groups(["thread", "tid", "process", "pid"], "tid")],
	["tables", "CPUs", tables => tables.groups(["cpu"], "cpu")],
	["tables", "Ranks", tables => tables.groups(["rank"], "rank")],
];

class ProfilePage {
	/**
	 * @param {Address} address
	 * @param {Profile} profile
	 */
	constructor(address, profile) {
		const { axis, opening, values } = profile.data;

		this.address = address;
		this.profile = profile;
		this.samplesOf = remember(profile.samplesOf.bind(profile));
		this.tablesOf = remember(this.choose.bind(this));
		this.treeOf = remember(this.growTree.bind(this));
		this.callsOf = remember(this.findCalls.bind(this));
		this.functionsOf = remember(
			(/** @type {ProfileTables} */ tables, /** @type {Uint8Array | null} */ matches) =>
				tables.functions(matches));

		byId("analysis").classList.add("with-calls");
		this.timeline = axis && new TimelineView(address, profile.data, axis);
		this.flame = new FlameView(address, this.treeOf(this.tables().chosen, this.isBottomUp()));
		this.callers = new TableView(address, addSection("calls", "Callers"));
		this.callees = new TableView(address, addSection("calls", "Callees"));
		this.tableViews = PROFILE_TABLES.map(([parent, title, make]) =>
			({ view: new TableView(address, addSection(parent, title), opening), make: remember(make) }));
		this.functions = new TableView(address, addSection("main-tables", "Functions"), opening);
		this.valueButtons = values.length > 1 ? values.map(value => this.drawValueButton(value)) : [];
		byId("values").append(...this.valueButtons);
		for (const direction of ["top-down", "bottom-up"])
			byId(direction).addEventListener("click", () => address.set({ direction, zoom: "" }));
	}

	/** @returns {boolean} */
	isBottomUp() {
		const direction = this.address.get("direction");

		return direction ? direction === "bottom-up" : this.profile.data.opening.bottomUp;
	}

	/** @returns {ProfileTables} for the value and the narrowing in the address */
	tables() {
		const { data, openingValue } = this.profile;
		const value = data.values.find(({ name }) => name === this.address.get("value"));

		return this.tablesOf(value ?? openingValue, JSON.stringify(readNarrowing(this.address, data.axis)));
	}

	/**
	 * @param {ValueData} value
	 * @param {string} json a Narrowing, as text so that remember() knows an equal one
	 * @returns {ProfileTables}
	 */
	choose(value, json) {
		const narrowing = JSON.parse(json);
		const chosen = new ChosenSamples(this.profile, value, this.samplesOf(value), narrowing);

		showNarrowing(this.address, chosen, narrowing);
		byId("source")?.classList.toggle("outdated", !chosen.isAsOpened);
		return new ProfileTables(this.address, chosen);
	}

	/**
	 * @param {ChosenSamples} chosen
	 * @param {boolean} bottomUp
	 * @returns {FlameTree}
	 */
	growTree(chosen, bottomUp) {
		return new FlameTree(this.profile.functions, readShares(chosen, bottomUp));
	}

	/**
	 * @param {ProfileTables} tables
	 * @param {Func | undefined} func
	 * @returns {(Table<any> | null)[]} its callers and its callees
	 */
	findCalls(tables, func) {
		const { chosen } = tables, tally = func && tables.functionTallies[func.index];
		const figures = !tally ? [] :
			[`Total ${chosen.describe(tally.total)}`, `Self ${chosen.describe(tally.self)}`];

		showSubject(tally && func, figures, this.flame);
		return [-1, 1].map(step => func ? tables.neighbours(func, step) : null);
	}

	/**
	 * @param {ValueData} value
	 * @returns {HTMLElement}
	 */
	drawValueButton(value) {
		const { weight } = sumAmounts(this.profile.samplesOf(value).filter(({ node }) => node));
		const total = element("small", "", formatNumber(weight, value.unit));
		const drawn = button("", [value.title, " ", total], () => this.address.set({ value: value.name }));

		drawn.title = `--value ${value.name}`;
		return drawn;
	}

	update() {
		const tables = this.tables(), { chosen } = tables, bottomUp = this.isBottomUp();
		const { functions, data: { values } } = this.profile;
		// Until the reader chooses, the panel has the function that they will ask about first.
		const subject = functions.byKey.get(this.address.get("function")) ??
			tables.functionRows[0]?.func;
		const [callers, callees] = this.callsOf(tables, subject);

		this.valueButtons.forEach((drawn, index) => setPressed(drawn, values[index] === chosen.value));
		setPressed(byId("top-down"), !bottomUp);
		setPressed(byId("bottom-up"), bottomUp);
		this.timeline?.update(this.samplesOf(chosen.value), chosen);
		this.callers.update(callers);
		this.callees.update(callees);
		for (const { view, make } of this.tableViews)
			view.update(make(tables));
		this.flame.update(this.treeOf(chosen, bottomUp));
		this.functions.update(this.functionsOf(tables, this.flame.search.matches));
	}
}

/**
 * @param {string} parent an id
 * @param {string} title
 * @returns {HTMLElement}
 */
function addSection(parent, title) {
	const section = element("section", "", element("h2", "", title));

	section.id = title.toLowerCase();
	return byId(parent).appendChild(section);
}
