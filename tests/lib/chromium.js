// SPDX-License-Identifier: MIT
// Drives headless Chromium through its DevTools pipe.
"use strict";

const { spawn } = require("child_process");
const { once } = require("events");
const { Browser } = require("./browser.js");

const FLAGS = [
	"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
	"--disable-background-networking", "--disable-component-update", "--disable-extensions",
	"--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
	// Chromium's sandbox refuses root.
	...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];
const KEY_CODES = { Tab: 9, Enter: 13 };
const KEY_TEXTS = { Enter: "\r" };
const SHIFT = 8;

class Chromium extends Browser {
	constructor(folder) {
		let unread = "";

		super();
		this.process = spawn("chromium", [...FLAGS, `--user-data-dir=${folder}`, "about:blank"],
			{ stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
		this.calls = new Map();
		this.lastCall = 0;
		// Since the last load(): what the page fetched, and its errors, violations and dialogs.
		this.requests = [];
		this.faults = [];
		this.process.stdio[4].setEncoding("utf8").on("data", text => {
			const messages = (unread + text).split("\0");

			unread = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
	}

	static async start(folder) {
		const browser = new Chromium(folder);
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

	async load(method, params) {
		const loaded = new Promise(resolve => { this.loaded = resolve; });

		this.requests = [];
		this.faults = [];
		await this.call(method, params);
		await loaded;
	}

	async setScreen(width, height, scheme) {
		await this.call("Emulation.setDeviceMetricsOverride",
			{ width, height, deviceScaleFactor: 1, mobile: false });
		await this.call("Emulation.setEmulatedMedia",
			{ features: [{ name: "prefers-color-scheme", value: scheme }] });
	}

	navigate(url) {
		return this.load("Page.navigate", { url });
	}

	reload() {
		return this.load("Page.reload");
	}

	async takeFaults() {
		return [...this.faults, ...this.requests.slice(1).map(url => `it fetched ${url}`)];
	}

	async screenshot() {
		return (await this.call("Page.captureScreenshot")).data;
	}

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

	mouse(type, x, y, held) {
		return this.call("Input.dispatchMouseEvent",
			{ type: `mouse${type}`, x, y, button: held ? "left" : "none", clickCount: 1 });
	}

	async key(key, shift) {
		const event = { key, modifiers: shift ? SHIFT : 0, windowsVirtualKeyCode: KEY_CODES[key] };

		await this.call("Input.dispatchKeyEvent",
			{ ...event, type: "keyDown", text: key.length === 1 ? key : KEY_TEXTS[key] });
		await this.call("Input.dispatchKeyEvent", { ...event, type: "keyUp" });
	}

	type(text) {
		return this.call("Input.insertText", { text });
	}
}

module.exports = { Chromium };
