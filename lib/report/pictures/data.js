// SPDX-License-Identifier: MIT
// The types of what page.c puts in the page. It comes first in the script.
"use strict";

/**
 * Shares follow the weight: nanoseconds, bytes or a count. Only samples of ticks have ticks.
 * @typedef {{weight: number, ticks: number}} Amount
 */

/**
 * @typedef {object} FunctionData
 * @property {string} scope with the method, the name in brief
 * @property {string} method
 * @property {string} [name] the whole name, if that is another
 * @property {string} module "" for a mark such as "[stack broken]"
 * @property {number} [moduleIndex]
 * @property {string} [file]
 * @property {number} [kind]
 * @property {boolean} [own] it is the user's, and no library's
 * @property {boolean} [unlisted] it has no row in the table of functions
 * @property {Amount} [total] of the opening value, if stacks have gaps and so cannot tell it
 */

/** @typedef {{name: string, names?: string, unlisted: boolean, total?: Amount}} ModuleData */

/**
 * @typedef {object} ValueData
 * @property {string} name as --value takes it
 * @property {string} title
 * @property {string} unit "nanoseconds", "bytes", or what is counted
 * @property {number} weight which of a sample's values that is
 * @property {number} [ticks] likewise
 * @property {number} [trialsPerTick] independent observations, for the intervals of shares
 */

/**
 * The labels of samples, apart from their time: pid, process, tid, thread, cpu, state, waker,
 * waker_function, command, container and unit. With a command, "focus" is its end from the part that
 * tells it from others. With --root, "root" is the function that stands for that label's value.
 * @typedef {Record<string, string | number | undefined>} Task
 */

/**
 * @typedef {object} WaitData
 * @property {boolean} idle its threads did nothing but wait for work
 * @property {string} [state]
 * @property {string} [reason]
 * @property {string} [call]
 * @property {number} function
 */

/**
 * The timeline's columns, in nanoseconds from the start of the recording.
 * @typedef {{start: number, step: number, columns: number}} AxisData
 */

/**
 * @typedef {object} ProfileData
 * @property {ValueData[]} values
 * @property {FunctionData[]} functions
 * @property {ModuleData[]} modules
 * @property {Task[]} tasks
 * @property {WaitData[]} waits
 * @property {{meaning: string, shades: string[]}[]} kinds of code, and the states of threads
 * @property {AxisData} [axis]
 * @property {{weight: number, bottomUp: boolean, sort?: string, top: number}} opening
 * @property {boolean} byState each state of a thread has a root in the graph
 * @property {boolean} byProgram so has each program if there are several, unless --root was given
 * @property {boolean} partial light stacks have gaps
 */

/**
 * @typedef {object} SampleData
 * @property {number[]} nodes a tree of stacks. For each node, how many places before it its parent
 * is, and its function. The first is the root, which has no frame.
 * @property {number} values how many a sample has
 * @property {number[]} rows for each sample its node, task, column and wait, and then its values
 */

/**
 * An array for each field, with an entry for each box. The root is first, and a parent comes
 * before its children. Amounts are per run.
 * @typedef {object} BoxColumns
 * @property {number[]} parent
 * @property {number[]} function
 * @property {string[]} color
 * @property {number[]} width
 * @property {number[]} total
 * @property {number[]} self
 * @property {number[]} totalBefore
 * @property {number[]} selfBefore
 */

/** @typedef {{meaning: string, color: string}} LegendKey */

/**
 * @typedef {object} ComparisonData
 * @property {string} unit
 * @property {boolean} partial the narrowest boxes were left out
 * @property {string} caption
 * @property {LegendKey[]} legend
 * @property {FunctionData[]} functions
 * @property {BoxColumns} boxes
 */
