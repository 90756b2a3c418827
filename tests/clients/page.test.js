// The inspector's page in headless Chromium, against a live sandbox. With SCREENSHOTS=FOLDER it leaves pictures there.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { Game, openBrowser, until } from "./support.js";

const hostile = '<img src=x onerror="window.intruded=1">';
const game = new Game({
    "mods/medic/mod.lua": `return { name = "Field Medic", version = "1.2", description = "Repairs the drones.", settings = {
        { key = "below", label = "Repair below", default = 50, min = 0, max = 100 }, { key = "loud", default = false },
        { key = "style", options = { "quick", "thorough" } }, { key = "motto", default = "" } } }`,
    "mods/medic/main.lua": `print("medic is here")
        ue.watch("BP_Drone_C.ReceiveTick", function(drone)
            if drone.Health < mod.settings.below then drone.Health = 100 end
        end)
        ue.every(1, function() local text = "" for index = 1, 1500 do text = text .. index end end)`,
    "mods/radar/main.lua": 'ue.hook_post("BP_Drone_C.TakeHit", function(drone) last = tostring(drone) end)',
});

let browser, page, address;
const faults = [];

before(async () => {
    [browser, address] = await Promise.all([openBrowser(), game.inspect()]);
    const context = await browser.newContext({ viewport: { width: 1200, height: 720 }, permissions: ["clipboard-read", "clipboard-write"] });
    page = await context.newPage();
    page.setDefaultTimeout(60000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
    await page.goto(address);
});

after(async () => {
    await browser?.close();
    game.inspector.kill();
    await game.remove();
});

const sees = (text, within = page) => within.getByText(text).filter({ visible: true }).first().waitFor();
const row = (name) => page.getByRole("table", { name: "Values" }).locator("tr", { has: page.getByText(name, { exact: true }) });
const holds = (code, mod) => until(code, async () => (await game.evaluate(code, mod)) === "true");

async function shoot(name) {
    if (process.env.SCREENSHOTS) {
        await page.screenshot({ path: path.join(process.env.SCREENSHOTS, name + ".png") });
    }
}

async function show(view) {
    await page.getByRole("navigation").getByRole("link", { name: view }).click();
}

async function open(text, title) {
    await show("Objects");
    await page.getByRole("searchbox", { name: "Search" }).fill(text);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { level: 1, name: title }).waitFor();
}

async function edit(name, text) {
    await page.getByRole("button", { name: new RegExp(`^Edit ${name}(:|$)`) }).first().click();
    await page.keyboard.insertText(text);
    await page.keyboard.press("Enter");
}

test("it waits for the game", async () => {
    await sees("Waiting for the game");
    await sees("No game is running in");
    await shoot("waiting");
    await game.start("--actors", "200");
    await sees("Connected");
    await game.evaluate('probe = ue.new_object("BP_Probe_C", { name = "Probe", flags = ue.flags.RootSet })');
});

test("search finds objects and types, by keyboard alone", async () => {
    await page.keyboard.press("/");
    await page.keyboard.type("no such thing");
    await sees("Nothing matches.");
    await page.keyboard.press("Control+A");
    await page.keyboard.type("drone_c_12");
    await sees("11 results");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("ArrowDown");
    await page.getByRole("heading", { name: "BP_Drone_C_120" }).waitFor();

    await open("actor hastag", "ActorHasTag");
    await sees("It is native");
    await open("/Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit", "TakeHit");
    await sees("self.Health = ");
    await shoot("function");
    await open("enetrole", "ENetRole");
    await sees("ROLE_Authority");
    await open("bp_drone_c", /^BP_Drone_C class/);
    await page.getByRole("button", { name: "List instances" }).click();
    await sees("The best 100 of 200 instances of BP_Drone_C");
    await page.getByLabel("Kind").selectOption("types");
    await sees("No instance of BP_Drone_C matches.");
    await page.getByLabel("Kind").selectOption("any");
});

test("an object's values are live, can be edited, and link to other objects", async () => {
    await open("BP_Drone_C_3", /^BP_Drone_C_3 /);
    const ticks = await row("Ticks").textContent();
    await until("the value moves", async () => (await row("Ticks").textContent()) !== ticks);
    await game.evaluate('drone = ue.find_all("BP_Drone_C")[4] drone.Tags = { "Scout", "Blue" }');

    await edit("CustomTimeDilation", "0.1");
    await sees("0.1", row("CustomTimeDilation"));
    await page.getByRole("checkbox", { name: "bHidden" }).click();
    await page.getByRole("button", { name: "PrimaryActorTick", exact: true }).click();
    await edit("TickInterval", "1 / 4");
    await holds("drone.bHidden and drone.PrimaryActorTick.TickInterval == 0.25");

    await edit("Role", "ROLE_SimulatedProxy");
    await sees("ROLE_SimulatedProxy (1)", row("Role"));

    await edit("Ticks", "many");
    await sees("'many' is not a value");
    await page.keyboard.press("Escape");
    await edit("Owner", "/Game/Sandbox/Map.Map:PersistentLevel.BP_Drone_C_7");
    await page.getByRole("button", { name: "Tags", exact: true }).click();
    await edit("\\[2\\]", "Red team");
    await holds('drone.Tags[2] == "Red team"');
    await row("Owner").getByRole("link").waitFor();
    await page.getByRole("searchbox", { name: "Search" }).fill("drone");
    await sees("The best 100 of");
    await shoot("object");
    await row("Owner").getByRole("link", { name: "BP_Drone_C_7" }).click();
    await page.getByRole("heading", { name: "BP_Drone_C_7" }).waitFor();
    await game.evaluate("drone.Owner:K2_DestroyActor()");
    await sees("There is no object");
    await page.goBack();
    await page.getByRole("heading", { name: "BP_Drone_C_3" }).waitFor();
});

test("an edit means just what was typed, or is refused", async () => {
    const client = await game.connect();
    const object = { path: await game.evaluate("probe:get_path_name()") };
    for (const [route, text, outcome] of [
        ["FloatValue", "1,5", /not a value/], ["ByteValue", "300", /0 to 255/], ["BoolValue", "0", /true or false/],
        ["VectorValue", "{ X = 1, Z = 90 }", "probe.VectorValue.Z == 90"],
        ["ColorArrayValue", "{ 1, 1 }", "#probe.ColorArrayValue == 2"],
        ["ColorArrayValue\n[2]", "Red", 'probe.ColorArrayValue[2] == ue.enum("ESandboxColor").Red'],
        ["OptionalStringValue", "hello", 'probe.OptionalStringValue == "hello"'],
        ["FieldPathValue", "/Script/Engine.Actor:Tags", 'probe.FieldPathValue == "/Script/Engine.Actor:Tags"'],
    ]) {
        const answer = await client.ask("edit", { object, route, text });
        typeof outcome === "string" ? assert.equal(await game.evaluate(outcome), "true", answer.error) : assert.match(answer.error, outcome);
    }
    await game.evaluate("probe.ArrayValue = { 1, 2, 3, 4, 5, 6, 7, 8 }");
    const { rows } = (await client.ask("values", { object })).result;
    const offered = (label) => rows.find((entry) => entry.label === label).edit;
    assert.deepEqual([offered("VectorValue"), offered("ArrayValue")], ["{X = 1.0, Y = 0.0, Z = 90.0}", ""]);
    client.socket.destroy();
});

test("a function is called with typed arguments", async () => {
    await open("Transient.Probe", /^Probe /);
    await page.getByRole("searchbox", { name: "Filter members" }).fill("greet");
    await page.locator("summary:visible", { hasText: "Greet" }).click();
    await page.getByRole("textbox", { name: "Name" }).fill(hostile);
    await page.keyboard.press("Enter");
    await sees(`It has returned Hello, ${hostile}!`);
    await page.getByRole("searchbox", { name: "Filter members" }).fill("factorial");
    await page.locator("summary:visible", { hasText: "Factorial" }).click();
    await page.getByRole("textbox", { name: "N", exact: true }).fill("1.5");
    await page.keyboard.press("Enter");
    await sees("no integer representation");
    await page.getByRole("textbox", { name: "N", exact: true }).fill("5");
    await page.keyboard.press("Enter");
    await sees("It has returned 120");
    await shoot("call");
});

test("the tracer shows what is new, and copies a hook that works", async () => {
    await show("Tracer");
    await sees("To find what fires");
    await page.getByRole("textbox", { name: "Class" }).fill("Nope");
    await page.getByRole("button", { name: "Start" }).click();
    await sees("Unknown class 'Nope'");
    await page.getByRole("textbox", { name: "Class" }).fill("");
    await page.getByRole("checkbox", { name: "Arguments" }).check();
    await page.getByRole("button", { name: "Start" }).click();
    await sees("TakeHit(Amount = 0.25)");
    await shoot("tracer");
    await page.getByRole("button", { name: "Hide these" }).click();
    await sees("Nothing new has fired");
    await game.evaluate(`probe:Greet([[${hostile}]])`);
    await sees('Greet(Name = "<img src=x');
    await page.locator("#trace-counts tr", { hasText: "Greet" }).getByRole("button", { name: "Copy as a hook" }).click();
    await sees("Copied.");
    await page.keyboard.press("Escape");
    const hook = await page.evaluate(() => navigator.clipboard.readText());
    assert.match(await game.evaluate(hook + 'probe:Greet("copied")'), /Transient.Probe\tcopied$/);
    await page.getByRole("button", { name: "Stop" }).click();
    await holds('ue.explain("SandboxObject.Touch").hook == nil');
    await page.getByRole("button", { name: "Start" }).click();
    await holds('ue.explain("SandboxObject.Touch").hook ~= nil');
    await page.reload();
    await holds('ue.explain("SandboxObject.Touch").hook == nil');
});

test("the profiler plots each frame by mod and by hook", async () => {
    await show("Profiler");
    await page.getByRole("button", { name: "Record" }).click();
    await sees("Field Medic", page.getByRole("table", { name: "Costs" }));
    await page.getByLabel("Group by").selectOption("hook");
    await sees("radar: hook_post /Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit");
    await sees(process.env.SCREENSHOTS ? "600 frames" : /\d\d frames/);
    await page.getByRole("button", { name: "Stop" }).click();
    await page.getByRole("button", { name: "Record" }).waitFor();
    await shoot("profiler");
    const isPlotted = await page.evaluate(() => {
        const canvas = document.querySelector("canvas");
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const wanted = getComputedStyle(document.querySelector(".swatch")).backgroundColor;
        return data.some((red, at) => at % 4 === 0 && `rgb(${red}, ${data[at + 1]}, ${data[at + 2]})` === wanted);
    });
    assert(isPlotted, "the costliest row's colour is not in the plot");
});

test("mods have their switches, reload and settings", async () => {
    await show("Mods");
    const medic = page.getByRole("group", { name: "Field Medic" });
    await medic.getByLabel("Repair below").fill("500");
    await page.keyboard.press("Enter");
    await until("the value is clamped", async () => (await medic.getByLabel("Repair below").inputValue()) === "100");
    await medic.getByLabel("loud").check();
    await medic.getByLabel("style").selectOption("thorough");
    await holds('mod.settings.loud and mod.settings.style == "thorough"', "Field Medic");
    await medic.getByRole("button", { name: "Reload" }).click();
    await until("it has loaded again", () => game.log.split("medic is here").length === 3);
    await page.getByRole("checkbox", { name: "radar is on" }).click();
    await sees("off", page.getByRole("group", { name: "radar" }));
    assert.match(fs.readFileSync(game.file("uthunk.ini"), "utf8"), /Disabled ?= ?radar/);
    await shoot("mods");
});

test("the console has the log, completes, and runs in a mod's state", async () => {
    await page.keyboard.press("5");
    const log = page.getByRole("log");
    await sees("[Field Medic] medic is here", log);
    await page.keyboard.type("probe:gree");
    await page.keyboard.press("Tab");
    await until("it is completed", async () => (await page.getByLabel("Lua").inputValue()) === "probe:Greet");
    await page.keyboard.type('("console")\n');
    await sees("Hello, console!", log);
    await page.keyboard.type("for index = 1, 2 do\n");
    await until("it asks for more", async () => (await page.getByLabel("Lua").inputValue()).endsWith("do\n"));
    await page.keyboard.type("ue.warn(index * 111) end\n");
    await log.locator(".warning", { hasText: "WARNING [lua] 222" }).waitFor();
    await page.getByLabel("State").selectOption("Field Medic");
    await page.getByLabel("Lua").fill("error(mod.settings.style)");
    await page.keyboard.press("Enter");
    await sees("input:1: thorough", log);
    await page.keyboard.press("ArrowUp");
    assert.equal(await page.getByLabel("Lua").inputValue(), "error(mod.settings.style)");
    await page.emulateMedia({ colorScheme: "dark" });
    await shoot("console");
    await page.getByLabel("Filter the log").fill("222");
    assert.equal(await log.locator("div:visible").count(), 1);
    await page.getByLabel("Filter the log").fill("");
});

test("names and strings from the game stay text", async () => {
    await game.evaluate(`print([[${hostile}]]) odd = ue.new_object("SandboxObject", { name = "<b>bold", flags = ue.flags.RootSet })
        odd.StringValue = [[${hostile}]]`);
    await sees(`[lua] ${hostile}`);
    await open("<b>bold", /^<b>bold/);
    await sees('"<img src=x', row("StringValue"));
    assert.equal(await page.evaluate(() => window.intruded ?? document.querySelector("main img, main b")), null);
});

test("it comes back to the same object when the game restarts", async () => {
    await open("BP_Drone_C_5", /^BP_Drone_C_5 /);
    await game.stop();
    await sees("Waiting for the game");
    await game.start("--engine", "ue4.27");
    await sees("Connected");
    await game.evaluate('ue.find_all("BP_Drone_C")[6].InitialLifeSpan = 42');
    await sees("42.0", row("InitialLifeSpan"));
    await show("Console");
    await sees("The game has started again.");
    game.inspector.kill();
    await sees("`uthunk inspect` has ended");
    assert.deepEqual(faults, []);
});
