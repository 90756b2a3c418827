#!/usr/bin/env bash
# Usage: run.sh UTHUNK PROFILE
# Tests mod folders, as a root folder in a game holds them.
set -uo pipefail

uthunk=$1 profile=$2
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"
game='my game é'

order_and_manifests() {
    put mods/a/main.lua 'print(mod.name, mod.version, mod.require("sub/part"), (require("shared.util")))'
    put mods/a/mod.lua 'return { Name = " Alpha ", version = 2, author = "me", load_after = { "zed ", "absent" } }'
    put mods/a/Sub/Part.lua 'return 7'
    put lib/shared/util.lua 'return "lib"'
    printf '\xEF\xBB\xBFprint("zed")\r\n' | put mods/Zed/MAIN.LUA
    put mods/beta/main.lua 'ue.on("mods_loaded", function(count)
        for _, it in ipairs(ue.mods()) do print(count, it.name, it.enabled, it.loaded) end end)'
    put mods/off/main.lua 'print("never")'
    put mods/on/mod.lua 'return { enabled = false }'
    put mods/on/main.lua 'print(ue.config("OTHER", "key"), ue.config("Other", "none", 5))'
    printf '\xEF\xBB\xBF; mine\r\n [ mods ] \r\nENABLED\xC2\xA0= on , off ; for now\r\ndisabled=OFF\r\n[Other]\r\n Key = a b \r\n' | put uthunk.ini
    expect 0 run "$game"
    prints $'[on] a b\t5\n[Zed] zed\n[Alpha] Alpha\t2\t7\tlib\n[beta] 4\tbeta\ttrue\ttrue\n[beta] 4\toff\tfalse\tfalse
[beta] 4\ton\ttrue\ttrue\n[beta] 4\tZed\ttrue\ttrue\n[beta] 4\tAlpha\ttrue\ttrue'
    grep -qE '^\[[0-9:.]{12}\] Loaded mod Alpha 2 by me$' "$game/logs/engine.log" || complain "the log lacks the load"
    expect 0 run "$game"
    [[ -s $game/logs/engine.prev.log ]] || complain "the last run's log is gone"
}

luajit_manifests() {
    local probe='local ffi = require("ffi") local null = ffi.new("void*")'
    put mods/a/mod.lua 'return { LuaJIT = true }'
    put mods/a/main.lua "$probe"' print(1LL, mod.require("part"), require("old").get(), type(null), null == nil, loadstring("return 4LL")())'
    put mods/a/part.lua 'return 2ULL'
    put lib/old.lua 'module(..., package.seeall) function get() return tostring(3LL) end'
    put mods/b/main.lua "$probe"' print(null, setfenv, jit, (load("return 1LL")), ffi.new("int64_t[1]", 5)[0] == 5)'
    expect 0 run "$game"
    prints $'[a] 1LL\t2ULL\t3LL\tcdata\ttrue\t4LL\n[b] nil\tnil\tnil\tnil\ttrue'
    put mods/a/main.lua 'h7.log("never")'
    put mods/b/mod.lua 'return { luajit = "yes" }'
    expect 1 run "$game"
    has err "Mod a is not loaded: luajit = true needs a Lua state of its own" "luajit must be true or false, not a string"
    [[ ! -s out ]] || complain "a refused mod has run"
}

broken_mods_stop_nothing() {
    put mods/a/main.lua 'ue.on("tick", function() error("in a tick") end) ue.every(0.01, error) error("at load")'
    put mods/b/mod.lua 'return {'
    put mods/c/mod.lua 'return { load_after = "d", settings = { {}, 5, { key = "k", type = "odd" } } }'
    put mods/c/main.lua 'pairs, ipairs, xpcall = nil'
    put mods/d/mod.lua 'return { load_after = "c" }'
    printf '\xFF\xFE\0\0p\0\0\0' | put mods/e/main.lua
    put mods/f/mod.lua 'return { name = "A" }'
    put mods/g/main.lua 'local n = 0 ue.on("tick", function() n = n + 1 if n == 30 then print("alive") end end)'
    put uthunk.ini $'[Mods]\nDisabled = gg'
    expect 1 run --ticks 30 "$game"
    has err "'gg' under Disabled, and there is no such mod"
    has out "[g] alive"
    has err "at load" "ERROR in event 'tick' (a): " "ERROR in timer (a)" "b/mod.lua" "it has no key" "unknown type 'odd'" \
        "load_after cycle" "Mod d has no main.lua; skipped" "e/main.lua: it is saved as UTF-32" "is named A too"
    grep -q "at load" "$game/logs/engine.log" || complain "errors are not in the log"
    (($(grep -c "in a tick" err) == 10)) || complain "a failing handler floods the log"
}

events_timers_and_coroutines() {
    put mods/a/main.lua <<'LUA'
local frame, seen = 0, {}
local function note(text) seen[#seen + 1] = text .. "@" .. frame end
local second
ue.on("tick", function(seconds) assert(math.abs(seconds - 1 / 60) < 1e-6) frame = frame + 1 ue.off(second) end)
second = ue.on("tick", function() note("removed") end)
ue.after(0.04, function() note("after") end)
for hook_id = 1, 9 do ue.off(hook_id) end
assert(ue.config("no", "such", print) == print)
ue.every(0, function() note("once") end)
local repeats, id = 0, nil
id = ue.every(0.06, function() note("every") repeats = repeats + 1 ue.cancel(repeats == 2 and id or nil) end)
ue.cancel(ue.after(0, function() note("cancelled") end))
ue.async(function(text)
    ue.wait_frames(5) note(text)
    ue.wait(0.09) note(require("late"))
end, "frames")
assert(select(2, pcall(ue.wait, 1)):find("only a coroutine can wait"))

-- A callback that queues more, also from a hook: each runs once, in order.
local order = {}
ue.watch("KismetMathLibrary.Multiply_IntInt", function() ue.after(0, function() order[#order + 1] = 101 end) end)
ue.after(0, function()
    for number = 1, 100 do ue.after(0, function() order[#order + 1] = number collectgarbage() end) end
    ue.find_class("KismetMathLibrary"):get_default():Multiply_IntInt()
end)
ue.after(0.5, function()
    for number = 1, 101 do assert(order[number] == number) end
    print(#order, table.concat(seen, " "), ue.log_lines(select(2, ue.log_lines()) - 1)[1])
end)
LUA
    put mods/a/late.lua 'return "seconds"'
    expect 0 run "$game"
    prints $'[a] 101\tonce@0 after@2 every@3 frames@4 every@7 seconds@10\tLoaded mod a '
}

maps_and_latent_functions() {
    put mods/a/main.lua <<'LUA'
local function default(class) return ue.find_class(class):get_default() end
local frame = 0
ue.on("tick", function() frame = frame + 1 end)
ue.on("map_loaded", print)
for _, seconds in ipairs({ 0.24, 0.09 }) do
    ue.async(function()
        ue.wait_latent(function(info) default("KismetSystemLibrary"):Delay(ue.first("Actor"), seconds, info) end)
        print(seconds, frame)
    end)
end
ue.after(0.5, function() default("SandboxLibrary"):OpenLevel("Arena") print(next(ue.stats().hooks)) end)
LUA
    expect 0 run "$game"
    prints $'[a] Map\n[a] 0.09\t6\n[a] 0.24\t15\n[a] nil\n[a] Arena'
}

settings_and_toggles() {
    put mods/a/mod.lua 'return { name = "A [1]", settings = {
        { key = "speed", default = 1, min = 0.5, max = 3, step = 0.1 }, { key = "god", default = false, reload = true },
        { key = "mode", options = { "Easy", "Hard" } }, { key = "motto" } } }'
    put mods/a/main.lua 'local s = mod.settings print(s.speed, s.god, s.mode, ("%q"):format(s.motto), s.none)
        function on_unload() print("unloaded") end'
    put mods/b/main.lua <<'LUA'
if mod.load().done then return end
mod.save({ done = true })
ue.on("setting_changed", print)
ue.on("mod_toggled", print)
local function set(key, value) return select(2, pcall(ue.set_mod_setting, "A [1]", key, value)) end
assert(set("speed", "0.83") == 0.8 and set("speed", 0.8) == 0.8 and set("mode", "hard") == "Hard")
assert(set("motto", " a\n[b]") and set("god", "on") == true and ue.mod_settings("A [1]")[2].value == true)
assert(set("speed", "fast"):find("invalid value for A [1].speed (number)", 1, true))
assert(set("nope", 1):find("has no setting 'nope'") and select(2, pcall(ue.mod_settings, "x")):find("unknown mod 'x'"))
ue.after(0.1, function() ue.set_mod_enabled("A [1]", false) end)
ue.after(0.2, function() ue.set_mod_enabled("A [1]", true) end)
LUA
    printf '; kept\r\n[Mod.A %%5B1%%5D]\r\nSpeed = 99\r\ngod = maybe\r\nodd line\r\n' | put uthunk.ini
    local changed=$'[A [1]] 0.8\ttrue\tHard\t" a\\\n[b]"\tnil'
    expect 0 run "$game"
    has err "'maybe' is an invalid value for A [1].god (bool)"
    : >err
    prints $'[A [1]] 3\tfalse\tEasy\t""\tnil\n[b] A [1]\tspeed\t0.8\n[b] A [1]\tmode\tHard\n[b] A [1]\tmotto\t a\n[b]
[b] A [1]\tgod\ttrue\n[A [1]] unloaded\n'"$changed"$'\n[A [1]] unloaded\n[b] A [1]\tfalse\n'"$changed"$'\n[b] A [1]\ttrue\n[A [1]] unloaded'
    expect 0 run "$game"
    has err "'odd line' cannot be read"
    : >err
    prints "$changed"$'\n[A [1]] unloaded'
    (($(grep -cE $'^(; kept|odd line|Speed = 0.8)\r$' "$game/uthunk.ini") == 3)) || complain "the ini lost its lines"
}

saves() {
    put mods/a/mod.lua 'return { name = "../a" }'
    put mods/a/main.lua <<'LUA'
local data = { 2, 2.0, 0.1 + 0.2, -1 / 0, math.mininteger, "a\0\r\n\\\n]]\xFF", [true] = { [false] = false }, [1.5] = 1e308 }
load, debug, next, table.sort = print, true, nil, nil -- a mod's own names must not reach the host
local old = mod.load()
for key, value in pairs(old) do
    assert(key == true and value[false] == false or value == data[key] and math.type(value) == math.type(data[key]), key)
end
print(#old)
mod.save(data)
data.cycle = data
assert(select(2, pcall(mod.save, data)):find("table too deep to save"))
LUA
    local save="$game/data/..%2Fa.lua"
    expect 0 run "$game"
    prints "[../a] 0"
    expect 0 run "$game/mods/a"
    prints "[../a] 6"
    [[ $(head -n 1 "$save") == "-- uthunk save, format 1" && $(find "$game/data" -type f | wc -l) == 1 ]] ||
        complain "the save is not as documented"
    local number=0
    for text in 'return { 2, 2.' '' 'os.exit(3)' $'\xFF\xFEodd' $'-- uthunk save, format 2\nreturn {}'; do
        printf '%s' "$text" >"$save"
        expect 0 run "$game"
        has err "cannot be used"
        [[ $(<"$save.kept-$((++number))") == "$text" ]] || complain "the save '$text' was not kept"
    done
    rm "$save"
    printf -- '-- uthunk save, format 1\r\nreturn {\r\n  [1] = 2,\r\n  [2] = 2.0,\r\n}\r\n' >"$game/data/..%2FA.lua"
    expect 0 run "$game"
    prints "[../a] 2"
}

whole_values() {
    expect 0 run "$here/whole_values.lua"
    prints "done"
}

scheduling() {
    expect 0 run --ticks 30 "$here/scheduling.lua"
    prints "done"
}

hot_reload() {
    put mods/editor/main.lua <<'LUA'
local template = [[
local version = %d
ue.watch("BP_Drone_C.ReceiveTick", function() ue.log("hook", version) end, { every = 50 })
ue.every(0.9, function() ue.log("timer", version) end)
ue.async(function() ue.wait(100) ue.log("never") end)
function on_unload() ue.log("unload", version) end
%s]]
ue.async(function()
    for version = 1, 100 do
        local file = io.open(mod.dir .. "/../target/code/part.lua", "w")
        file:write(template:format(version, version == 50 and "x = = 1" or version == 60 and "error('late')" or ""),
            (" "):rep(version)):close()
        local _, before = ue.log_lines()
        local sign = (version == 50 or version == 60) and "ERROR" or "Loaded mod target"
        repeat ue.wait_frames() until table.concat(ue.log_lines(before)):find(sign)
        _, before = ue.log_lines()
        ue.wait(0.95)
        local lines = table.concat(ue.log_lines(before), ",")
        assert(lines == (version == 50 and "" or ("[target] hook\t%d,[target] timer\t%d"):format(version, version)), lines)
    end
    print("all reloaded")
    ue.reload()
end)
LUA
    put mods/target/main.lua 'mod.require("code/part")'
    put mods/target/code/part.lua ''
    expect 1 run --actors 1 --ticks 6200 "$game"
    has out "all reloaded" $'unload\t49' $'unload\t60' $'unload\t100'
    (($(grep -c ^uthunk err) == 2)) || complain "there are other errors than the two broken edits"
}

exec_folder() {
    put mods/none/main.lua ''
    put exec/once.lua 'ue.after(0, function() print("later") end) return 6 * 7'
    put exec/wrong.lua 'error("wrong")'
    expect 0 run --ticks 200 "$game"
    prints "[lua] later"
    has "$game/logs/engine.log" "exec: => 42" "exec: ERROR"
    [[ -f $game/exec/once.lua.done && -f $game/exec/wrong.lua.done ]] || complain "the scripts were not renamed"
}

killed_while_saving() {
    put mods/saver/main.lua <<'LUA'
local save = mod.load()
for index = 1, save.turn and 20000 or 0 do
    assert(save[index] == save.turn, "the save is torn")
end
print("loaded turn", save.turn)
local marker = assert(io.open(mod.dir .. "/../../pid", "w"))
for turn = 1, os.getenv("FOREVER") and math.maxinteger or 0 do
    save.turn = turn
    for index = 1, 20000 do
        save[index] = turn
    end
    mod.save(save)
    if turn == 1 then
        marker:write(io.open("/proc/self/stat"):read("n"), " ready\n"):close()
    end
end
LUA
    local delay
    for delay in 0.003 0.011 0.017 0.029 0.043; do
        rm -f "$game/pid"
        FOREVER=1 run --time-limit 0 --ticks 0 "$game" >/dev/null 2>&1 &
        until_text "$game/pid" ready
        sleep $delay
        kill -KILL "$(cut -d ' ' -f 1 "$game/pid")"
        wait $!
        expect 0 run --ticks 0 "$game"
        grep -q 'loaded turn.[1-9]' out || complain "the save was lost"
    done
    # Those kills seldom meet the write itself. A limit on the size of files ends the process in the middle of it.
    local kilobytes
    for kilobytes in 16 200; do
        (ulimit -c 0 -f $kilobytes && FOREVER=1 run --time-limit 0 --ticks 0 "$game") >out 2>err
        has err "File size limit exceeded"
        expect 0 run --ticks 0 "$game"
        grep -q 'loaded turn.[1-9]' out || complain "the save was lost at $kilobytes KB"
    done
}

for group in order_and_manifests luajit_manifests \
    broken_mods_stop_nothing events_timers_and_coroutines settings_and_toggles saves \
    whole_values scheduling killed_while_saving maps_and_latent_functions hot_reload exec_folder; do
    rm -rf "$game"
    echo "$group"
    "$group"
done
((failures == 0))
