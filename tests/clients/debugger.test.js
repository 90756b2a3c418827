// `uthunk debug`, driven by the Debug Adapter Protocol's own test client.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { afterEach, beforeEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import { Game, until, uthunk } from "./support.js";

const source = `local limit = 20 -- top
local function soften(amount, ...)
    local half = amount / 2 -- halve

    return math.min(half, limit) -- give
end
function on_hit(drone, args)
    local amount = args.Amount -- read
    args.Amount = soften(amount, "extra") -- soften
    hits = (hits or 0) + 1 -- count
end
hook = ue.hook("BP_Drone_C.TakeHit", on_hit)
ue.every(0.05, function()
    ticks = (ticks or 0) + 1 -- timer
end)
ue.async(function()
    for round = 1, math.huge do
        ue.wait_frames(2) -- wait
        rounds = round -- woken
    end
end)
function spin()
    while not released do end -- spin
end
`;
const lineOf = (mark) => source.split("\n").findIndex((line) => line.endsWith("-- " + mark)) + 1;

let game, client, adapter, main;

beforeEach(async () => {
    game = new Game({ "mods/armour/main.lua": source, "mods/other/main.lua": 'hook = ue.watch("BP_Drone_C.ReceiveTick", type)' });
    main = { path: game.file("mods/armour/main.lua") };
    adapter = spawn(uthunk, ["debug"], { cwd: game.root, stdio: ["pipe", "pipe", "ignore"] });
    client = new DebugClient("", "", "uthunk");
    client.defaultTimeout = 60000;
    client.connect(adapter.stdout, adapter.stdin);
});

afterEach(async () => {
    adapter.kill("SIGKILL");
    await game.remove();
});

async function attach(...options) {
    await game.start("--actors", "2", ...options);
    await client.initializeRequest();
    await Promise.all([client.waitForEvent("initialized"), client.attachRequest({})]);
    await client.configurationDoneRequest();
}

// Does that, and returns the frames once the game has stopped at the line with the mark.
async function stopsAt(mark, reason, action) {
    const [stopped] = await Promise.all([client.assertStoppedLocation(reason, { path: main.path, line: lineOf(mark) }), action()]);
    return stopped.body.stackFrames;
}

async function setBreakpoints(...breakpoints) {
    return (await client.setBreakpointsRequest({ source: main, breakpoints })).body.breakpoints;
}

const thread = { threadId: 1 };
const breakAt = (mark, details) => stopsAt(mark, "breakpoint", () => setBreakpoints({ line: lineOf(mark), ...details }));
const evaluate = async (expression, frame) => (await client.evaluateRequest({ expression, frameId: frame?.id })).body.result;

async function variablesOf({ variablesReference }) {
    const { variables } = (await client.variablesRequest({ variablesReference })).body;
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
}

test("a breakpoint in a hook shows stacks and variables, with engine objects expanded", async () => {
    await attach();
    const frames = await breakAt("halve");
    assert.deepEqual(frames.slice(0, 2).map(({ name, line }) => [name, line]),
        [["soften", lineOf("halve")], ["function at line 7", lineOf("soften")]]);
    assert.match(frames.at(-1).name, /BP_Drone_C:ReceiveTick at 0x/);

    const [locals, upvalues] = (await client.scopesRequest({ frameId: frames[0].id })).body.scopes;
    assert.deepEqual(Object.values(await variablesOf(locals)).map((it) => [it.name, it.value]), [["amount", "0.25"], ["...[1]", '"extra"']]);
    assert.equal((await variablesOf(upvalues)).limit.value, "20");

    const outer = await variablesOf((await client.scopesRequest({ frameId: frames[1].id })).body.scopes[0]);
    const drone = await variablesOf(outer.drone);
    assert.match(outer.drone.value, /^BP_Drone_C .*BP_Drone_C_\d/);
    assert.equal(drone.Health.type, "float");
    assert.equal((await variablesOf(drone.PrimaryActorTick)).bCanEverTick.value, "true");
    assert.equal((await variablesOf(outer.args)).Amount.value, "0.25");

    await client.setVariableRequest({ variablesReference: outer.drone.variablesReference, name: "Health", value: "amount * 4" });
    assert.equal(await evaluate("drone.Health", frames[1]), "1.0");
    assert.equal(await evaluate("amount + limit, ...", frames[0]), "20.25\textra");
    await evaluate("amount = 8", frames[0]);
    await assert.rejects(evaluate("nothing.here"), /attempt to index a nil value/);
    await assert.rejects(evaluate("ue.wait(1)"), /coroutine/);
    await assert.rejects(game.evaluate("1"), /stopped in the debugger/);
    const [frame] = await stopsAt("count", "breakpoint", async () => {
        await setBreakpoints({ line: lineOf("count") });
        await client.continueRequest(thread);
    });
    assert.equal(await evaluate("args.Amount", frame), "4.0");
});

test("stepping goes into, over and out of functions, and over a wait", async () => {
    await attach();
    await breakAt("read");
    await setBreakpoints();
    await stopsAt("soften", "step", () => client.nextRequest(thread));
    await stopsAt("halve", "step", () => client.stepInRequest(thread));
    await stopsAt("give", "step", () => client.nextRequest(thread));
    await stopsAt("count", "step", () => client.stepOutRequest(thread));
    await stopsAt("soften", "breakpoint", async () => {
        await setBreakpoints({ line: lineOf("soften") });
        await client.continueRequest(thread);
    });
    await stopsAt("count", "step", () => client.nextRequest(thread));
    await stopsAt("wait", "breakpoint", async () => {
        await setBreakpoints({ line: lineOf("wait") });
        await client.continueRequest(thread);
    });
    const round = await evaluate("round");
    await stopsAt("woken", "step", () => client.nextRequest(thread));
    assert.equal(await evaluate("round"), round);
});

test("conditions, hit counts and log points, in a timer", async () => {
    await attach();
    const goal = Number(await game.evaluate("ticks or 0", "armour")) + 40;
    await breakAt("timer", { condition: `ticks and ticks % ${goal} == 0` });
    const at = Number(await evaluate("ticks"));
    assert.equal(at % goal, 0);
    await stopsAt("timer", "breakpoint", async () => {
        await setBreakpoints({ line: lineOf("timer"), hitCondition: "3" });
        await client.continueRequest(thread);
    });
    assert.equal(Number(await evaluate("ticks")), at + 3);
    let output = "";
    client.on("output", (event) => (output += event.body.output));
    await setBreakpoints({ line: lineOf("timer"), logMessage: "tick {ticks} of {mod.name}" });
    await client.continueRequest(thread);
    await until("the log point has spoken", () => output.includes(`tick ${at + 5} of armour`));
    assert.equal((await client.evaluateRequest({ expression: "6 * 7", context: "repl" })).body.result, "42");
    const [event] = await Promise.all([client.waitForEvent("stopped"), setBreakpoints({ line: lineOf("timer"), condition: "a.b" })]);
    assert.match(event.body.text, /The condition has failed/);
});

test("breakpoints can share a line, and a function from the console outlives its frame", async () => {
    await attach();
    await stopsAt("give", "breakpoint", () => setBreakpoints(
        { line: lineOf("give") - 1, hitCondition: "== 2" }, { line: lineOf("give"), logMessage: "half is {half}" }));
    await evaluate("function later() half = half + 1 return half, ticks ~= 'none' end");
    await client.continueRequest(thread);
    await until("the log point goes on", () => game.log.split("half is 0.125").length > 10);
    assert.match(await game.evaluate("later() return half, later()", "armour"), /^nil\t2.125\ttrue$/m);
});

test("a breakpoint moves to the next line with code, or says why it cannot be", async () => {
    await attach();
    const [moved, beyond] = await setBreakpoints({ line: lineOf("give") - 1, condition: "false" }, { line: 500 });
    assert.deepEqual([moved.verified, moved.line, beyond.verified], [true, lineOf("give"), false]);
    const foreign = await client.setBreakpointsRequest({ source: { path: game.file("elsewhere.lua") }, breakpoints: [{ line: 1 }] });
    assert.match(foreign.body.breakpoints[0].message, /No mod/);
    await assert.rejects(client.stackTraceRequest(thread), /the game is running/);
    await assert.rejects(client.customRequest("goto", {}), /does not have the request/);
    assert.match((await (await game.connect()).ask("debug", { command: "attach" })).error, /another debugger/);
});

test("only the debugged mod loses its thunks, its compiled code and its time limit, and it gets them back", async () => {
    const paths = async () => [
        await game.evaluate("ue.wait_frames(60) return ue.stats().hooks[hook].path, ue.explain(on_hit).path, ue.explain('Actor.ActorHasTag').path", "armour"),
        await game.evaluate("ue.stats().hooks[hook].path", "other"),
    ];
    await attach("--time-limit", "0.3");
    assert.deepEqual(await paths(), ["jit\tcompiled\tjit", "jit"]);
    await setBreakpoints({ line: lineOf("top") });
    assert.deepEqual(await paths(), ["generic\tinterpreted\tgeneric", "jit"]);

    await game.evaluate("ue.after(0, spin)", "armour");
    await sleep(1500);
    await stopsAt("spin", "pause", () => client.pauseRequest(thread));
    await sleep(1500);
    await evaluate("released = true");
    await client.disconnectRequest();
    assert.deepEqual(await paths(), ["jit\tcompiled\tjit", "jit"]);
    assert.doesNotMatch(game.log, /time limit/);
    await assert.rejects(game.evaluate("released = false spin()", "armour"), /time limit/);
});

test("breakpoints outlive a reload, and stop a main script", async () => {
    await attach();
    await setBreakpoints({ line: lineOf("top") });
    await stopsAt("top", "breakpoint", () => game.evaluate("ue.reload()"));
});

test("launching runs the sandbox, and holds the mods until the breakpoints are set", async () => {
    await client.hitBreakpoint({ program: game.file("mods/armour"), engine: "ue4.27" }, { path: main.path, line: lineOf("top") });
    const [ended] = await Promise.all([client.waitForEvent("terminated"), evaluate("os.exit(0)").catch(() => {})]);
    assert.equal(ended.event, "terminated");
    await client.disconnectRequest();
});

test("without a game or a program, the editor is told why", async () => {
    await client.initializeRequest();
    await assert.rejects(client.attachRequest({}), /no game is running/);
    await assert.rejects(client.launchRequest({ program: "nowhere" }), /"program" must be/);
    await assert.rejects(client.launchRequest({ program: ".", engine: "ue9" }), /missing/);
});

for (const [signal, how] of [["SIGKILL", "vanishes"], ["SIGSTOP", "freezes"]]) {
    test(`the game goes on when the debugger ${how} at a breakpoint`, async () => {
        await attach();
        await breakAt("read");
        adapter.kill(signal);
        await until("the game runs", () => game.evaluate("ue.wait_frames(2) return true").catch(() => false));
        assert.equal(await game.evaluate("ue.stats().hooks[hook].path", "armour"), "jit");
    });
}
