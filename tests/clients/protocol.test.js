// Clients that misbehave, and those that have no business with the game.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { after, before, test } from "node:test";
import { Game, until } from "./support.js";

const game = new Game({ "mods/counter/main.lua": 'frames = 0 ue.on("tick", function() frames = frames + 1 end)' });
before(() => game.start());
after(() => {
    game.inspector?.kill();
    return game.remove();
});

async function assertRuns() {
    assert.equal(await game.evaluate("local before = frames ue.wait_frames(3) return frames > before", "counter"), "true");
}

test("a malformed request is refused by its cause, and the connection stays", async () => {
    const client = await game.connect();
    for (const [line, cause] of [
        ["{", /not JSON at byte 1/], ["[]", /not a JSON object/], ["\xFF\0", /not JSON/],
        ['{"a":'.repeat(50000) + "1" + "}".repeat(50000), /nest 16 deep/],
        [JSON.stringify({ with: Array(20000).fill(0) }), /10000 values/],
        ['{"id":{},"do":5,"with":7}', /unknown request ''/],
    ]) {
        client.socket.write(line + "\n");
        assert.match((await client.next()).error, cause);
    }
    const odd = [undefined, null, true, -1, 1.5, 1e300, "", "x", [], [[]], { path: 1 }, { path: "", slot: -5 }];
    const keys = ["code", "mod", "word", "after", "text", "kind", "class", "object", "route", "func", "arguments", "opened",
        "action", "command", "key", "value"];
    for (const name of ["hello", "evaluate", "complete", "log", "set_setting", "read_profile", "search", "values", "describe",
        "edit", "call", "hook_text", "start_trace", "change_trace", "read_trace", "debug"]) {
        client.socket.write(odd.map((value) =>
            JSON.stringify({ id: name, do: name, with: Object.fromEntries(keys.map((key) => [key, value])) }) + "\n").join(""));
        for (let count = 0; count < odd.length; ++count) {
            assert.equal((await client.next()).id, name);
        }
    }
    client.socket.destroy();
    await assertRuns();
    assert.doesNotMatch(game.log, /ERROR/);
});

test("a search finds the numbers in names as it would in their text", async () => {
    const numbers = [0, 1, 7, 10, 70, 100, 107, 1007, 10700, 2147483646];
    await game.evaluate(`for _, number in ipairs({ ${numbers} }) do
        ue.new_object("SandboxObject", { name = "Zed_" .. number, flags = ue.flags.RootSet }) end`);
    const client = await game.connect();
    for (const word of ["_", "_0", "_00", "_1", "_10", "_07", "_107", "0", "00", "07", "7", "2147483646", "21474836460"]) {
        const { result } = await client.ask("search", { text: `zed ${word}` });
        assert.deepEqual(result.hits.map((hit) => hit.name).sort(),
            numbers.map((number) => `Zed_${number}`).filter((name) => name.includes(word)).sort(), word);
    }
    client.socket.destroy();
});

test("an oversized request ends its connection", async () => {
    const client = await game.connect();
    client.socket.write("x".repeat((1 << 20) + 1));
    assert.match((await client.next()).error, /1 MB/);
    assert.equal(await client.next(), null);
    await assertRuns();
});

test("a client that floods, dribbles or never reads holds nothing up", async () => {
    const [flooder, dribbler] = [await game.connect(), await game.connect()];
    const deaf = net.connect(game.socketName).on("error", () => {}).pause();
    flooder.socket.write('{"do":"mods"}\n'.repeat(50000));
    dribbler.socket.write('{"do":');
    deaf.write('{"do":"evaluate","with":{"code":"return string.rep(0, 4e6)"}}\n'.repeat(12));
    await assertRuns();
    await until("the client that does not read is dropped", () => deaf.destroyed || void deaf.write("\n"));
    flooder.socket.destroy();
    dribbler.socket.destroy();
    await assertRuns();
});

test("a client that vanishes takes its trace and its profile along", async () => {
    const isTraced = () => game.evaluate('ue.explain("BP_Drone_C.TakeHit").hook ~= nil');
    const isProfiled = () => game.evaluate(
        'local id = ue.watch("SandboxObject.Add", type) local time = ue.stats().hooks[id].time ue.unhook(id) return time ~= nil');
    const client = await game.connect();
    await client.ask("start_trace", {});
    await client.ask("set_profiling", { is_on: true });
    assert.deepEqual([await isTraced(), await isProfiled()], ["true", "true"]);
    client.socket.write('{"do":"search","with":{"text":"a"}}\n{"do":"evaluate","with":{"code":"ue.wait(0.1) return 1"}}\n');
    client.socket.destroy();
    await until("both have ended", async () => (await isTraced()) === "false" && (await isProfiled()) === "false");
});

test("the seventeenth client is told so", async () => {
    const clients = [];
    await until("sixteen are in", async () => {
        const client = await game.connect();
        return (await client.ask("log", {}))?.result && clients.push(client) === 16;
    });
    await assert.rejects(game.evaluate("1"), /16 clients already/);
    clients.forEach((client) => client.socket.destroy());
    await until("there is room again", () => game.evaluate("1").catch(() => false));
});

test("another user's process gets nothing", { skip: process.getuid() !== 0 && "only root can be another user" }, async () => {
    const script = (user) => `process.setuid(${user});
        const socket = require("net").connect(${JSON.stringify(game.socketName)}).on("error", () => {});
        socket.write('{"do":"evaluate","with":{"code":"entered_by = ${user}"}}\\n');
        socket.on("data", (bytes) => { console.log(String(bytes)); socket.destroy(); });`;
    const answerTo = (user) => spawnSync(process.execPath, ["-e", script(user)], { encoding: "utf8", timeout: 60000 }).stdout;
    assert.match(answerTo(0), /passed/);
    assert.equal(answerTo(65534), "");
    assert.equal(await game.evaluate("entered_by"), "0");
});

test("the inspector answers only its own page", async () => {
    const address = new URL(await game.inspect());
    async function request(path, headers, body) {
        const asked = http.request(new URL(path, address), { method: body ? "POST" : "GET", headers, agent: false });
        const [response] = await once(asked.on("error", () => {}).end(body), "response");
        return [response.statusCode, (await response.toArray()).join("")];
    }
    const intrusion = JSON.stringify({ do: "evaluate", with: { code: "intruded = true" } });
    assert.equal(address.hostname, "127.0.0.1");
    assert.match((await request("", {}))[1], /<title>/);
    assert.match((await request("game", { Origin: address.origin }, '{"do":"mods"}'))[1], /counter/);
    for (const [path, headers] of [
        ["/game", {}], [`/${"0".repeat(32)}/game`, {}], [address.pathname.slice(0, -2) + "/game", {}],
        ["game", { Origin: "http://example.test" }], ["game", { Origin: "null" }],
        ["game", { Origin: "http://127.0.0.1:1" }], ["game", { Host: `example.test:${address.port}` }],
    ]) {
        assert.deepEqual(await request(path, headers, intrusion), [403, ""]);
        assert.deepEqual(await request(path.replace("game", "main.js"), headers), [403, ""]);
    }
    assert.equal(await game.evaluate("intruded"), "nil");
    assert.equal((await request("nothing.js", {}))[0], 404);
    assert.match((await request("game", {}, "{"))[1], /not JSON/);
    const listeners = spawnSync("sh", ["-c", "cat /proc/net/tcp /proc/net/tcp6"], { encoding: "utf8" }).stdout.split("\n")
        .filter((line) => line.includes(`:${Number(address.port).toString(16).toUpperCase().padStart(4, "0")} 00000000`));
    assert.deepEqual(listeners.map((line) => line.trim().split(/[ :]+/)[1]), ["0100007F"]);
});
