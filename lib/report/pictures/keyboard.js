// SPDX-License-Identifier: MIT
// Keys, and groups of buttons that the Tab key passes in one step and the arrows move within.

/**
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions by key
 */
function bindKeys(target, actions) {
	target.addEventListener("keydown", event => {
		if (!(event.key in actions) || event.ctrlKey || event.altKey || event.metaKey)
			return;
		event.preventDefault();
		actions[event.key](event);
	});
}

/**
 * @param {HTMLElement} group
 * @returns {HTMLElement[]}
 */
function stopsOf(group) {
	return Array.from(group.querySelectorAll("button"));
}

/**
 * @param {HTMLElement} group
 * @param {HTMLElement | undefined} stop the one that the Tab key reaches
 */
function chooseStop(group, stop) {
	for (const other of stopsOf(group))
		other.tabIndex = other === stop ? 0 : -1;
}

/**
 * Its content must come from replaceStops().
 * @param {HTMLElement} group
 * @param {string} rowSelector of what the up and down arrows move between
 */
function makeOneStop(group, rowSelector) {
	/** @type {(event: KeyboardEvent, step: number, isWanted: (stop: Element) => boolean) => void} */
	const move = ({ target }, step, isWanted) => {
		const stops = step > 0 ? stopsOf(group) : stopsOf(group).reverse();

		stops.slice(stops.indexOf(/** @type {HTMLElement} */ (target)) + 1).find(isWanted)?.focus();
	};
	/** @type {(stop: Element) => boolean} */
	const startsOtherRow = stop => {
		const row = stop.closest(rowSelector);

		return row?.querySelector("button") === stop && !row.contains(document.activeElement);
	};

	// Firefox makes a stop of whatever scrolls.
	group.tabIndex = -1;
	group.addEventListener("focusin", ({ target }) => {
		if (target instanceof HTMLButtonElement)
			chooseStop(group, target);
	});
	bindKeys(group, {
		ArrowLeft: event => move(event, -1, () => true),
		ArrowRight: event => move(event, 1, () => true),
		ArrowUp: event => move(event, -1, startsOtherRow),
		ArrowDown: event => move(event, 1, startsOtherRow),
		Home: () => stopsOf(group)[0]?.focus(),
		End: () => stopsOf(group).pop()?.focus(),
	});
}

/**
 * If the group had the focus, it keeps it, at the same place as far as there is one.
 * @param {HTMLElement} group
 * @param {HTMLElement[]} children
 */
function replaceStops(group, ...children) {
	const focused = stopsOf(group).indexOf(/** @type {HTMLElement} */ (document.activeElement));

	group.replaceChildren(...children);
	const stops = stopsOf(group), stop = stops[Math.min(Math.max(focused, 0), stops.length - 1)];

	chooseStop(group, stop);
	if (focused >= 0)
		stop?.focus({ preventScroll: true });
}
