// SPDX-License-Identifier: MIT
// Drives headless Firefox through Marionette, its own protocol, which needs no other program.
"use strict";

const fs = require("fs");
const net = require("net");
const { spawn } = require("child_process");
const { once } = require("events");
const { createInterface } = require("readline");
const { Browser } = require("./browser.js");

const PREFERENCES = {
	"marionette.port": 0,
	"network.dns.disabled": true,
	"network.proxy.type": 0,
	"general.smoothScroll": false,
};

// The test runner has a shorter one. Without any, Firefox ends each script at once.
const SCRIPT_TIMEOUT_MS = 3600000;

// As WebDriver has them.
const KEY_CODES = {
	Backspace: "\ue003", Tab: "\ue004", Enter: "\ue006", Shift: "\ue008", Escape: "\ue00c",
	End: "\ue010", Home: "\ue011",
	ArrowLeft: "\ue012", ArrowUp: "\ue013", ArrowRight: "\ue014", ArrowDown: "\ue015",
};

function portOf(firefox) {
	return new Promise((resolve, reject) => {
		firefox.on("error", reject).on("exit", status => reject(new Error(`Firefox ended: ${status}`)));
		createInterface(firefox.stdout).on("line", line => {
			const port = /Marionette.*Listening on port (\d+)/.exec(line)?.[1];

			if (port)
				resolve(Number(port));
		});
	});
}

class Firefox extends Browser {
	constructor(child, socket) {
		let unread = Buffer.alloc(0);

		super();
		this.process = child;
		this.socket = socket;
		this.calls = new Map();
		this.lastCall = 0;
		// A message is its length, a colon and JSON.
		socket.on("data", data => {
			unread = Buffer.concat([unread, data]);
			for (let start; (start = unread.indexOf(":") + 1);) {
				const end = start + parseInt(unread.subarray(0, start));

				if (unread.length < end)
					break;
				this.receive(JSON.parse(unread.subarray(start, end)));
				unread = unread.subarray(end);
			}
		});
	}

	static async start(folder) {
		fs.mkdirSync(folder, { recursive: true });
		fs.writeFileSync(`${folder}/user.js`, Object.entries(PREFERENCES)
			.map(([name, value]) => `user_pref("${name}", ${value});\n`).join(""));
		// The console and the colour scheme are the browser's own, and no page's.
		const child = spawn("firefox-esr",
			["--headless", "--marionette", "--remote-allow-system-access", "--profile", folder],
			{ stdio: ["ignore", "pipe", "ignore"] });
		const browser = new Firefox(child, net.connect(await portOf(child), "127.0.0.1").setNoDelay());

		await once(browser.socket, "data");
		await browser.call("WebDriver:NewSession", { timeouts: { script: SCRIPT_TIMEOUT_MS } });
		return browser;
	}

	async close() {
		this.call("Marionette:Quit");
		await once(this.process, "exit");
	}

	call(command, parameters = {}) {
		const id = ++this.lastCall, text = JSON.stringify([0, id, command, parameters]);

		this.socket.write(`${Buffer.byteLength(text)}:${text}`);
		return new Promise((resolve, reject) => this.calls.set(id, { resolve, reject }));
	}

	receive(message) {
		// The greeting is no answer.
		if (!Array.isArray(message))
			return;
		const [, id, error, result] = message;

		if (error)
			this.calls.get(id).reject(new Error(`${error.error}: ${error.message}`));
		else
			this.calls.get(id).resolve(result?.value);
	}

	run(action, ...args) {
		return this.call("WebDriver:ExecuteScript", { script: `return (${action})(...arguments)`, args });
	}

	async runInBrowser(action, ...args) {
		await this.call("Marionette:SetContext", { value: "chrome" });
		const result = await this.run(action, ...args);

		await this.call("Marionette:SetContext", { value: "content" });
		return result;
	}

	// A window cannot be as narrow as a phone, but the element that holds its page can.
	async setScreen(width, height, scheme) {
		await this.call("WebDriver:SetWindowRect", { width: Math.max(width, 800), height: height + 200 });
		await this.runInBrowser((w, h, dark) => {
			Services.prefs.setIntPref("layout.css.prefers-color-scheme.content-override", dark ? 0 : 1);
			Object.assign(gBrowser.selectedBrowser.style, { maxWidth: `${w}px`, maxHeight: `${h}px` });
			Services.console.reset();
		}, width, height, scheme === "dark");
	}

	navigate(url) {
		return this.call("WebDriver:Navigate", { url });
	}

	reload() {
		return this.call("WebDriver:Refresh");
	}

	// A fetch would break the page's policy, which is an error too.
	takeFaults() {
		return this.runInBrowser(() => Services.console.getMessageArray()
			.filter(message => message instanceof Ci.nsIScriptError && message.sourceName.startsWith("file:") &&
				!(message.flags & (message.warningFlag | message.infoFlag)))
			.map(message => message.errorMessage));
	}

	screenshot() {
		return this.call("WebDriver:TakeScreenshot", { full: false });
	}

	perform(type, actions) {
		return this.call("WebDriver:PerformActions", { actions: [{ type, id: type, actions }] });
	}

	mouse(type, x, y) {
		const change = { Pressed: "pointerDown", Released: "pointerUp" }[type];

		return this.perform("pointer", [
			{ type: "pointerMove", x: Math.round(x), y: Math.round(y) },
			...(change ? [{ type: change, button: 0 }] : []),
		]);
	}

	key(key, shift) {
		const values = [...(shift ? ["Shift"] : []), key].map(name => KEY_CODES[name] ?? name);

		return this.perform("key",
			["keyDown", "keyUp"].flatMap(type => values.map(value => ({ type, value }))));
	}

	type(text) {
		return this.press(...text);
	}
}

module.exports = { Firefox };
