// SPDX-License-Identifier: MIT
// The page of a profile. Each step from the address to the screen is redone only if its input changed.

/** @type {[string, string, (tables: ProfileTables) => Table<any> | null][]} id, title and content */
const PROFILE_TABLES = [
	["modules", "Modules", tables => tables.modules()],
	["programs", "Programs", tables => tables.programs()],
	["processes", "Processes", tables => tables.groups(["process", "pid"], "pid")],
	["threads", "Threads", tables => tables.groups(["thread", "tid", "process", "pid"], "tid")],
	["cpus", "CPUs", tables => tables.groups(["cpu"], "cpu")],
];

class ProfilePage {
	/**
	 * @param {Address} address
	 * @param {Profile} profile
	 */
	constructor(address, profile) {
		const { data } = profile;
		/** @type {(parent: string, id: string, title: string) => TableView} */
		const addTable = (parent, id, title) => new TableView(address, addSection(parent, id, title), data.opening);

		this.address = address;
		this.profile = profile;
		this.samplesOf = remember((/** @type {ValueData} */ value) => profile.samplesOf(value));
		this.tablesOf = remember((/** @type {ValueData} */ value, /** @type {string} */ narrowing) =>
			this.choose(value, JSON.parse(narrowing)));
		this.treeOf = remember((/** @type {ChosenSamples} */ chosen, /** @type {boolean} */ bottomUp) =>
			new FlameTree(profile.functions, readShares(chosen, bottomUp)));
		this.functionsOf = remember((/** @type {ProfileTables} */ tables, /** @type {Uint8Array | null} */ matches) =>
			tables.functions(matches));
		this.callsOf = remember((/** @type {ProfileTables} */ tables, /** @type {Func | undefined} */ func) =>
			this.findCalls(tables, func));

		this.timeline = data.axis && new TimelineView(address, data, data.axis);
		this.flame = new FlameView(address, this.treeOf(this.tables().chosen, this.isBottomUp()));
		this.callers = new TableView(address, addSection("calls", "callers", "Callers"));
		this.callees = new TableView(address, addSection("calls", "callees", "Callees"));
		this.tableViews = [
			{ view: addTable("main-tables", "waits", "Waits"), make: remember((/** @type {ProfileTables} */ tables) => tables.waits()) },
			...PROFILE_TABLES.map(([id, title, make]) => ({ view: addTable("tables", id, title), make: remember(make) })),
		];
		this.functions = addTable("main-tables", "functions", "Functions");
		this.valueButtons = data.values.length > 1 ? data.values.map(value => this.drawValueButton(value)) : [];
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
		const value = data.values.find(({ name }) => name === this.address.get("value")) ?? openingValue;

		// As text, so that an equal narrowing is known for the same.
		return this.tablesOf(value, JSON.stringify(readNarrowing(this.address, data.axis)));
	}

	/**
	 * @param {ValueData} value
	 * @param {Narrowing} narrowing
	 * @returns {ProfileTables}
	 */
	choose(value, narrowing) {
		const chosen = new ChosenSamples(this.profile, value, this.samplesOf(value), narrowing);

		showNarrowing(this.address, chosen, narrowing);
		byId("source")?.classList.toggle("of-whole", !chosen.isWhole || value !== this.profile.openingValue);
		return new ProfileTables(this.address, chosen);
	}

	/**
	 * @param {ProfileTables} tables
	 * @param {Func | undefined} func
	 * @returns {(Table<any> | null)[]} its callers and its callees
	 */
	findCalls(tables, func) {
		const { chosen } = tables, tally = func && tables.functionTallies[func.index];

		showSubject(tally && func, !tally ? [] :
			[`Total ${chosen.describe(tally.total)}`, `Self ${chosen.describe(tally.self)}`]);
		return [-1, 1].map(step => func ? tables.neighbours(func, step) : null);
	}

	/**
	 * @param {ValueData} value
	 * @returns {HTMLElement}
	 */
	drawValueButton(value) {
		const { weight } = sumAmounts(this.profile.samplesOf(value).filter(({ node }) => node));
		const drawn = button("", [value.title, " ", element("small", "", formatNumber(weight, value.unit))],
			() => this.address.set({ value: value.name }));

		drawn.title = `--value ${value.name}`;
		return drawn;
	}

	update() {
		const tables = this.tables(), { chosen } = tables, bottomUp = this.isBottomUp();
		const { functions, data } = this.profile;
		// Until the reader chooses, the panel has the function that they will ask about first.
		const subject = functions.byKey.get(this.address.get("function")) ?? tables.functionRows[0]?.func;
		const [callers, callees] = this.callsOf(tables, subject);

		this.valueButtons.forEach((drawn, index) => setPressed(drawn, data.values[index] === chosen.value));
		setPressed(byId("top-down"), !bottomUp);
		setPressed(byId("bottom-up"), bottomUp);
		this.timeline?.update(this.samplesOf(chosen.value), chosen);
		this.flame.update(this.treeOf(chosen, bottomUp));
		this.callers.update(callers);
		this.callees.update(callees);
		this.functions.update(this.functionsOf(tables, this.flame.search.matches));
		for (const { view, make } of this.tableViews)
			view.update(make(tables));
	}
}

/**
 * @param {string} parent an id
 * @param {string} id
 * @param {string} title
 * @returns {HTMLElement}
 */
function addSection(parent, id, title) {
	const section = element("section", "", element("h2", "", title));

	section.id = id;
	return byId(parent).appendChild(section);
}
