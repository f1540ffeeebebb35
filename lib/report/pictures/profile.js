// SPDX-License-Identifier: MIT
// The samples that the page carries, before the reader chooses among them.

/**
 * @typedef {object} Sample
 * @property {number} node 0 if a filter on code rejected it, so that it counts only toward 100%
 * @property {Task} task
 * @property {number} column of the timeline, or -1
 * @property {number} wait or -1
 * @property {number} weight
 * @property {number} ticks
 */

const FIELDS_BEFORE_VALUES = 4;

class Profile {
	/**
	 * @param {ProfileData} data
	 * @param {SampleData} samples
	 */
	constructor(data, samples) {
		const { nodes } = samples;
		const parents = new Int32Array(nodes.length / 2), frames = new Int32Array(parents.length);

		for (let node = 0; node < parents.length; node++) {
			parents[node] = node - nodes[2 * node];
			frames[node] = nodes[2 * node + 1];
		}
		this.data = data;
		this.rows = samples.rows;
		this.stride = FIELDS_BEFORE_VALUES + samples.values;
		this.stacks = new Stacks(parents, frames);
		this.functions = new Functions(data.functions);
		this.openingValue = data.values.find(value => value.weight === data.opening.weight) ??
			data.values[0];
		this.programMarks = this.addMarks("process", name => name, () => "other");
		this.stateMarks = this.addMarks("state", state => `[${state}]`, state => state);
	}

	/**
	 * The roots of the graph are drawn and found as functions are.
	 * @param {string} label
	 * @param {(text: string) => string} nameOf
	 * @param {(text: string) => string} meaningOf gives that of its colour
	 * @returns {Map<Task[string], number>} a function's index for each text that the label has
	 */
	addMarks(label, nameOf, meaningOf) {
		const texts = new Set(this.data.tasks.map(task => task[label]));

		texts.delete(undefined);
		return new Map(Array.from(texts, text => {
			const kind = this.data.kinds.findIndex(
				({ meaning }) => meaning === meaningOf(String(text)));
			const method = nameOf(String(text));

			return [text, this.functions.add({ scope: "", method, module: "", kind }).index];
		}));
	}

	/**
	 * @param {ValueData} value
	 * @returns {Sample[]} those that have any of it
	 */
	samplesOf(value) {
		const { rows, stride } = this, samples = [];

		for (let at = 0; at < rows.length; at += stride) {
			const values = at + FIELDS_BEFORE_VALUES, weight = rows[values + value.weight];
			const ticks = value.ticks === undefined ? 0 : rows[values + value.ticks];

			if (weight || ticks) {
				samples.push({
					node: rows[at], task: this.data.tasks[rows[at + 1]],
					column: rows[at + 2], wait: rows[at + 3], weight, ticks,
				});
			}
		}
		return samples;
	}
}
