// A live sandbox, and the ways to it.

import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export const uthunk = process.env.UTHUNK ?? path.join(import.meta.dirname, "../../build/release/bin/uthunk");

export async function until(what, condition, seconds = 60) {
    for (const end = Date.now() + 1000 * seconds; Date.now() < end; await sleep(20)) {
        const result = await condition();
        if (result) {
            return result;
        }
    }
    throw new Error(`it has not come to this: ${what}`);
}

export class Game {
    root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "uthunk-test é-")));

    constructor(files = {}) {
        fs.mkdirSync(this.file("mods"));
        for (const [name, text] of Object.entries(files)) {
            fs.mkdirSync(path.dirname(this.file(name)), { recursive: true });
            fs.writeFileSync(this.file(name), text);
        }
    }

    file(name) {
        return path.join(this.root, name);
    }

    get log() {
        return fs.readFileSync(this.file("logs/engine.log"), "utf8");
    }

    async start(...options) {
        this.process = spawn(uthunk, ["run", "--live", ...options, "."], { cwd: this.root, stdio: "ignore" });
        this.ended = once(this.process, "exit");
        const address = this.file("uthunk-control.txt");
        await until("the game listens", () => fs.existsSync(address) && fs.statSync(address).size > 0);
        await this.evaluate("1");
        return this;
    }

    async stop() {
        this.process?.kill();
        await this.ended;
    }

    async remove() {
        await this.stop();
        fs.rmSync(this.root, { recursive: true });
    }

    async evaluate(code, mod) {
        const options = ["attach", "--root", this.root, ...(mod ? ["--mod", mod] : []), "-e", code];
        return (await promisify(execFile)(uthunk, options, { timeout: 60000 })).stdout.trimEnd();
    }

    get socketName() {
        return "\0" + fs.readFileSync(this.file("uthunk-control.txt"), "utf8").trim().slice(1).padEnd(107, "\0");
    }

    // A client of the protocol itself.
    async connect() {
        const socket = net.connect(this.socketName).on("error", () => {});
        await once(socket, "connect");
        const lines = readline.createInterface(socket).on("error", () => {})[Symbol.asyncIterator]();
        const next = async () => JSON.parse((await lines.next().catch(() => ({}))).value ?? "null");
        const ask = (name, details) => {
            socket.write(JSON.stringify({ id: 1, do: name, with: details }) + "\n");
            return next();
        };
        return { socket, next, ask };
    }

    // Returns the page's address.
    async inspect() {
        this.inspector = spawn(uthunk, ["inspect", "--root", this.root], { stdio: ["ignore", "pipe", "ignore"] });
        return /http\S+/.exec(await once(this.inspector.stdout, "data"))[0];
    }
}

export async function openBrowser() {
    const { chromium } = await import("playwright-core");
    return chromium.launch({
        executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
        args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
    });
}
