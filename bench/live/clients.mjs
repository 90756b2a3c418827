// What it costs a game to listen for clients, and to have the inspector's page open. scripts/bench.sh runs it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Game, openBrowser, uthunk } from "../../tests/clients/support.js";

const game = new Game({ "mods/frames/main.lua": fs.readFileSync(path.join(import.meta.dirname, "frames/main.lua")), "empty.lua": "" });

/**
 * @param {Record<string, string>} variables
 * @returns {number} nanoseconds for a frame of an empty world, the least of five runs
 */
function timeEmptyFrame(variables) {
    const frames = 2000000;
    const run = (/** @type {number} */ ticks) => {
        const start = performance.now();
        execFileSync(uthunk, ["run", "--actors", "0", "--ticks", String(ticks), "empty.lua"],
            { cwd: game.root, env: { ...process.env, ...variables } });
        return performance.now() - start;
    };
    const least = (/** @type {number} */ ticks) => Math.min(...[1, 2, 3, 4, 5].map(() => run(ticks)));
    return (least(frames) - least(0)) / frames * 1e6;
}

console.log("| A whole frame of an empty world, ns | Not listening | Listening, with no client |\n| --- | --- | --- |");
console.log(`| | ${timeEmptyFrame({}).toFixed(0)} | ${timeEmptyFrame({ UTHUNK_CONTROL: game.root }).toFixed(0)} |\n`);

await game.start("--objects", "500000", "--actors", "100");
const measure = async (/** @type {string} */ title) => console.log(`| ${title} | ${await game.evaluate("measure(300)", "frames")} |`);
console.log("| A frame with 500,000 objects, µs | Mean | 99th percentile | Most |\n| --- | --- | --- | --- |");
await measure("No page");

const browser = await openBrowser();
const page = await browser.newPage();
await page.goto(await game.inspect());
const search = page.getByRole("searchbox", { name: "Search" });
await search.fill("BP_Drone_C_3");
await page.keyboard.press("Enter");
await page.getByRole("heading", { level: 1, name: "BP_Drone_C_3" }).waitFor();
await measure("The page shows an actor");

const client = await game.connect();
/** @type {Map<string, number[]>} */
const answers = new Map(["", "drone", "object_4999", "/Script/Engine.Actor", "no such thing"].map((text) => [text, []]));
let isSearching = true;
const searching = (async () => {
    while (isSearching) {
        for (const [text, times] of answers) {
            const start = performance.now();
            const answer = await client.ask("search", { text });
            times.push(answer.result ? performance.now() - start : NaN);
        }
    }
})();
await measure("It also searches without a pause");
isSearching = false;
await searching;

await page.getByRole("navigation").getByRole("link", { name: "Tracer" }).click();
await page.getByRole("button", { name: "Start" }).click();
await measure("It traces every function");

console.log("\n| A search of them for | Median, ms | Most |\n| --- | --- | --- |");
for (const [text, times] of answers) {
    times.sort((first, second) => first - second);
    console.log(`| ${text ? `\`${text}\`` : "Everything"} | ${times[times.length >> 1].toFixed(0)} | ${Math.max(...times).toFixed(0)} |`);
}

client.socket.destroy();
await browser.close();
game.inspector.kill();
await game.remove();
