// SPDX-License-Identifier: MIT
// Drives headless Chromium through its DevTools pipe, with real mouse and key events.
"use strict";

const { spawn } = require("child_process");
const { once } = require("events");
const { pathToFileURL } = require("url");

const FLAGS = [
	"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
	"--disable-background-networking", "--disable-component-update", "--disable-extensions",
	"--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
	// Chromium's sandbox refuses root.
	...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];

class Browser {
	constructor(folder) {
		let unread = "";

		this.process = spawn("chromium", [...FLAGS, `--user-data-dir=${folder}`, "about:blank"],
			{ stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
		this.calls = new Map();
		this.lastCall = 0;
		// Since the last open(): what the page fetched, and its errors, violations and dialogs.
		this.requests = [];
		this.faults = [];
		this.process.stdio[4].setEncoding("utf8").on("data", text => {
			const messages = (unread + text).split("\0");

			unread = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
	}

	static async start(folder) {
		const browser = new Browser(folder);
		const { targetId } = await browser.call("Target.createTarget", { url: "about:blank" });
		const attached = await browser.call("Target.attachToTarget", { targetId, flatten: true });

		browser.sessionId = attached.sessionId;
		for (const domain of ["Page", "Runtime", "Log", "Network"])
			await browser.call(`${domain}.enable`);
		await browser.call("Emulation.setFocusEmulationEnabled", { enabled: true });
		return browser;
	}

	async close() {
		this.sessionId = undefined;
		this.call("Browser.close");
		await once(this.process, "exit");
	}

	call(method, params = {}) {
		const id = ++this.lastCall;

		this.process.stdio[3].write(
			`${JSON.stringify({ id, method, params, sessionId: this.sessionId })}\0`);
		return new Promise((resolve, reject) => this.calls.set(id, { resolve, reject }));
	}

	receive({ id, result, error, method, params }) {
		if (error)
			this.calls.get(id).reject(new Error(error.message));
		else if (id)
			this.calls.get(id).resolve(result);
		else if (method === "Page.loadEventFired")
			this.loaded?.();
		else if (method === "Network.requestWillBeSent")
			this.requests.push(params.request.url);
		else if (method === "Runtime.exceptionThrown")
			this.faults.push(params.exceptionDetails.exception.description);
		else if (method === "Log.entryAdded" && params.entry.level === "error")
			this.faults.push(params.entry.text);
		else if (method === "Page.javascriptDialogOpening")
			this.dismiss(params.message);
	}

	dismiss(message) {
		this.faults.push(`a dialog: ${message}`);
		this.call("Page.handleJavaScriptDialog", { accept: false });
	}

	async open(path, { width = 1200, height = 1000, scheme = "light" } = {}) {
		const loaded = new Promise(resolve => { this.loaded = resolve; });

		this.requests = [];
		this.faults = [];
		await this.call("Emulation.setDeviceMetricsOverride",
			{ width, height, deviceScaleFactor: 1, mobile: false });
		await this.call("Emulation.setEmulatedMedia",
			{ features: [{ name: "prefers-color-scheme", value: scheme }] });
		await this.call("Page.navigate", { url: pathToFileURL(path).href });
		await loaded;
	}

	// Runs the function in the page. Arguments and result travel as JSON.
	async run(action, ...values) {
		const { result, exceptionDetails } = await this.call("Runtime.evaluate", {
			expression: `(${action})(...${JSON.stringify(values)})`,
			returnByValue: true,
			awaitPromise: true,
		});

		if (exceptionDetails)
			throw new Error(exceptionDetails.exception.description);
		return result.value;
	}

	texts(selector) {
		return this.run(s => Array.from(document.querySelectorAll(s), e => e.textContent), selector);
	}

	async text(selector) {
		return (await this.texts(selector)).join("|");
	}

	// Where the first such element is, once it is in sight; with a text, the first that has it.
	place(selector, text = null) {
		return this.run((s, t) => {
			const found = Array.from(document.querySelectorAll(s))
				.find(e => t === null || e.textContent === t);

			if (!found)
				throw new Error(`there is no ${s} ${t ?? ""}`);
			found.scrollIntoView({ block: "nearest", inline: "nearest" });
			return found.getBoundingClientRect().toJSON();
		}, selector, text);
	}

	// The type is Moved, Pressed or Released. @along is a part of the place's width.
	mouse(type, { x, y, width, height }, along = 0.5, held = type !== "Moved") {
		return this.call("Input.dispatchMouseEvent", {
			type: `mouse${type}`, x: x + along * width, y: y + height / 2,
			button: held ? "left" : "none", clickCount: 1,
		});
	}

	async hover(selector, text, along) {
		await this.mouse("Moved", await this.place(selector, text), along);
	}

	async click(selector, text) {
		const place = await this.place(selector, text);

		await this.mouse("Pressed", place);
		await this.mouse("Released", place);
	}

	async drag(selector, from, to) {
		const place = await this.place(selector);

		await this.mouse("Pressed", place, from);
		await this.mouse("Moved", place, to, true);
		await this.mouse("Released", place, to);
	}

	async press(...keys) {
		for (const key of keys) {
			await this.call("Input.dispatchKeyEvent", { type: "keyDown", key });
			await this.call("Input.dispatchKeyEvent", { type: "keyUp", key });
		}
	}

	type(text) {
		return this.call("Input.insertText", { text });
	}
}

module.exports = { Browser };
