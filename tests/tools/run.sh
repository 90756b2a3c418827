#!/usr/bin/env bash
# Usage: run.sh UTHUNK GROUP [DUMP]
# Tests the tools for modders. GROUP is one of the last two functions.
set -uo pipefail

uthunk=$1 group=$2 dump=${3:-} profile=ue5.6
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"
export HOME=$work

# Usage: holds FILE FILTER
holds() {
    jq --exit-status "$2" "$1" >/dev/null || complain "$1 fails: $2"
}

# Usage: xml_says FILE XPATH TEXT
xml_says() {
    [[ $(xmllint --xpath "$2" "$1" 2>&1) == "$3" ]] || complain "$2 of $1 is not '$3'"
}

making_mods() {
    local name='say "hi" \ é]]'
    expect 0 "$uthunk" new "deep/$name/"
    expect 0 run "deep/$name"
    prints "[$name] $name has loaded"
    holds "deep/$name/.luarc.json" '."workspace.library" == ["types"]'
    for engine in ue3 ue4.27; do
        expect 0 "$uthunk" test --engine $engine "deep/$name"
        has out "2 passed, 0 failed"
    done
    refused "is not an empty folder" "$uthunk" new "deep/$name"
}

testing_mods() {
    mkdir -p game/mods game/data
    cp -r "$root/tests/tools/mod" game/mods
    echo 'return { presses = 50 }' >game/data/mod.lua
    expect 0 "$uthunk" test game/mods/mod
    has out "4 passed, 0 failed"
    has game/data/mod.lua "presses = 50"

    cp "$root/tests/tools/failing_test.lua" game/mods/mod/tests
    printf '\xEF\xBB\xBFtest("saved on Windows", function()\r\nend)\r\n' >game/mods/mod/tests/BOM.LUA
    echo 'test(' >game/mods/mod/tests/broken.lua
    echo 'test("leaves", function() os.exit(3) end)' >'game/mods/mod/tests/<exit>.lua'
    expect 1 "$uthunk" test --time-limit 0.2 --junit report.xml game/mods/mod
    has out "5 passed, 10 failed" "failing_test.lua:4: the value.Place.Y is 2.0, and should be 3" \
        "the mod logged ERROR in hook" 'no error was logged with "never"' "past the time limit" \
        "FAIL tests/broken.lua: the mod and the file load" "FAIL tests/<exit>.lua: the sandbox ended with status 3"
    xml_says report.xml 'concat(count(//testcase), " ", count(//failure), " ", /*/@failures)' "15 10 10"
    xml_says report.xml 'count(//testcase[starts-with(@name, "<odd> & ")]/failure[contains(., "]]> <b>")])' 1

    rm game/mods/mod/tests/broken.lua
    expect 0 "$uthunk" test --filter "on Windows" game/mods/mod
    has out "1 passed, 0 failed"
    refused "none has 'zzz'" "$uthunk" test --filter zzz game/mods/mod
    refused "has no tests/*.lua" "$uthunk" test game
    refused "no such folder" "$uthunk" test nowhere
}

typing() {
    printf '%s\n' 'drone = ue.first("BP_Drone_C")' 'ue.wait_frames(2)' 'drone.Ticks, ue.struct("Vector", { X = 1 })' \
        'for i = 1, 2 do' 'print(i * factor)' 'end' >lines
    echo 'factor = 21' >first.lua
    expect 0 "$uthunk" repl first.lua <lines
    prints $'1\t{X = 1.0, Y = 0.0, Z = 0.0}\n21\n42'
    expect 1 "$uthunk" repl <<<$'error("oops")\nx = = 1\n"still here"'
    has err oops "unexpected symbol"
    has out "still here"

    # In a terminal: Tab completes, and the up arrow recalls.
    keys() {
        until_text typescript '^> '
        printf 'd = ue.first("BP_Drone_C")\rd:takeh\t(1) + d.Hea\t\r\e[A\r\004'
    }
    expect 0 script --quiet --flush --return --command "$(printf '%q repl' "$uthunk")" typescript < <(keys)
    has out 198.0 196.0
    has .uthunk_history TakeHit
}

profiling() {
    cat >busy.lua <<'LUA'
local id = ue.watch("BP_Drone_C.ReceiveTick", function(drone) drone:TakeHit("0") end)
ue.hook_post("BP_Drone_C.TakeHit", function() for _ = 1, 2000 do end end)
ue.after(0.1, function() print(type(ue.stats().hooks[id].time)) end)
LUA
    expect 0 run --actors 3 --ticks 10 busy.lua
    prints nil
    mv busy.lua 'bu"sy.lua'
    expect 0 run --profile --trace trace.json --actors 3 --ticks 10 'bu"sy.lua'
    has out number 'bu"sy: ' "worst frame"
    grep -qE '^ +30 +[0-9.]+ +[0-9.]+  jit +3  watch /Game/Sandbox/BP_Drone.BP_Drone_C:ReceiveTick$' out ||
        complain "the watch's row is off"
    grep -qE '^ +30  jit +30  /Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit$' out || complain "the call's row is off"
    holds trace.json '[.traceEvents[] | select(.cat == "bu\"sy" and (.name | startswith("hook_post")))] | length == 60'
    refused "could not write the trace" run --profile --trace none/trace.json 'bu"sy.lua'

    mkdir -p game/mods/idle
    echo 'ue.watch("BP_Drone_C.ReceiveTick", type)' >game/mods/idle/main.lua
    play() {
        rm -f game/logs/discovery.txt
        expect 0 env UTHUNK_ROOT=game LD_PRELOAD="${uthunk%/*}/libuthunk.so" "$uthunk-sandbox-$profile" --wait-fd 0 \
            --load-ms 300 < <(until_text game/logs/discovery.txt 'Found the engine\|runs untouched')
    }
    printf '[Debug]\r\nProfile = Yes ; for now\r\n' >game/uthunk.ini
    play
    has game/logs/profile.txt "idle: "
    holds game/logs/trace.json '.traceEvents | length > 600'
    printf '[debug]\ntime_limit = soon\n' >game/uthunk.ini
    play
    has err "time_limit must be a number of seconds"
    printf '[debug]\ncompile = Never\n' >game/uthunk.ini
    play
    has err "unknown way to compile"
    printf '[debug]\nmemory_limit = 2 GB\n' >game/uthunk.ini
    play
    has err "memory_limit must be a whole number of MB"
    printf '[debug]\ncompile = Off\nmemory_limit = 16\ntime_limit = 0.2\nload_limit = 0.3\n' >game/uthunk.ini
    mkdir game/mods/greedy
    echo 'local function body() end ue.watch("BP_Drone_C.ReceiveTick", body) ue.warn(ue.explain(body).reason)
        ue.async(string.rep, "x", 20 << 20) repeat until false' >game/mods/greedy/main.lua
    play
    has err "the compiler is off" "cap of 16 MB" "0.3 seconds for loading"
}

limiting_time() {
    cat >stuck.lua <<'LUA'
local function spin() while true do pcall(function() repeat until false end) end end
ue.watch("BP_Drone_C.ReceiveTick", spin)
ue.every(0.01, coroutine.wrap(spin))
ue.watch("SandboxObject.Add", type)
ue.after(0, coroutine.wrap(function() repeat until not ue.find_class("SandboxObject"):get_default():Add() end))
ue.every(0.01, function() ticks = (ticks or 0) + 1 end)
ue.hook("SandboxObject.Touch", function() return spin() end)
ue.find_class("SandboxObject"):get_default():Touch()
for _ = 1, math.huge do if os.clock() > 1 then break end end
ue.after(0.08, function() print("frames go on", ticks > 3) end)
LUA
    expect 1 timeout 60 "$uthunk" run --time-limit 0.2 --ticks 10 stuck.lua
    has out $'frames go on\ttrue'
    has err "in hook /Game/Sandbox/BP_Drone.BP_Drone_C:ReceiveTick" "in hook /Script/Sandbox.SandboxObject:Touch" \
        "in timer" "stuck.lua:1: it has run past the time limit of 0.2 seconds" "stack traceback"
    (($(grep -c ERROR err) == 4)) || complain "each should be stopped once"
}

in_ue4ss_mods() {
    mkdir -p Mods/Loop/{Scripts,tests}
    echo 'GenerateLuaTypes() LoopInGameThreadAfterFrames(1, function() repeat until false end)' >Mods/Loop/Scripts/main.lua
    expect 1 run --time-limit 0.1 --ticks 10 Mods/Loop
    (($(grep -c ERROR err) == 1)) || complain "the loop should be stopped once"
    has Mods/shared/types/game_1.lua "---@class Actor: Object"
    echo 'RegisterKeyBind(Key.F6, function() pressed = FindFirstOf("Actor"):IsValid() end)' >Mods/Loop/Scripts/main.lua
    echo 'test("a key", function() test.press("F6") test.equal(pressed, true) end)' >Mods/Loop/tests/key.lua
    expect 0 "$uthunk" test Mods/Loop
}

naming_thunks() {
    cat >named.lua <<'LUA'
ue.watch("BP_Drone_C.TakeHit", type)
ue.first("BP_Drone_C"):TakeHit(1)
local map = ("/tmp/perf-%d.map"):format(io.open("/proc/self/stat"):read("n"))
print(io.open(map):read("a"))
os.remove(map)
LUA
    expect 0 run --symbols --ticks 0 named.lua
    has out " uthunk hook /Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit" " uthunk call /Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit"
}

writing_stubs() {
    jq '.objects |= with_entries(if .key == "/Script/Toy.Lamp" then .value.properties[0].name = "a\"]\nos.exit(7) --" else . end)' \
        "$root/tests/sandbox/toy.jmap" >odd.jmap
    expect 0 "$uthunk" stubs --dump odd.jmap
    has types/game_1.lua '---@class Lamp: Object' '---@field ["a\034]\010os.exit(7) --"]' \
        '---@field TakeHit fun(self: BP_Drone_C, Amount?: number): number' '---@field Tags ue.Array<string>' \
        '---@field BreakVector fun(self: KismetMathLibrary, InVec?: Vector, X?: number, Y?: number, Z?: number): number, number, number'
    has types/game_1.lua '---@class Vector_NetQuantize: Vector' '---@operator mul(Vector|number): Vector'
    has types/uthunk_geometry.lua 'function Vector:normalized() end'
    ! grep -qv '^--\|^$' types/game_1.lua || complain "the game's types have code in them"
    cat >declared.lua <<'LUA'
local declared = {}
assert(loadfile("types/uthunk_ue.lua", "t", declared))()
assert(loadfile("types/uthunk_hooks.lua", "t", declared))()
for name in pairs(ue) do assert(declared.ue[name] or name == "version", "ue." .. name .. " has no type") end
for name in pairs(declared.ue) do assert(ue[name], "there is no ue." .. name) end
LUA
    expect 0 run declared.lua
    echo 'return "mine"' >types/game_1.lua
    expect 1 "$uthunk" stubs
    has types/game_1.lua mine
}

# Only a dump can give the sandbox a vector that has a field with a method's name.
deriving_vectors() {
    jq '.objects["/Script/Toy.Ray"] = {
        type: "ScriptStruct", outer: "/Script/Toy", class: "/Script/CoreUObject.ScriptStruct", children: [],
        super_struct: "/Script/CoreUObject.Vector", properties_size: 32, min_alignment: 8, struct_flags: "",
        properties: [{ name: "LENGTH", type: "DoubleProperty", offset: 24, array_dim: 1, size: 8, flags: "" }] }' \
        "$root/tests/sandbox/toy.jmap" >ray.jmap
    cat >ray.lua <<'LUA'
local held = ue.struct("Ray", { X = 3, Y = 4, Length = 9 })
local copy = ue.to_table(held)
assert(held.length == 9 and copy.length == 9 and held:length_squared() == 25 and (copy * 2):length() == 10)
copy.length = nil
assert(copy.length == nil)
local decoded = ue.json.decode(ue.json.encode({ held * 2 }))[1]
assert(decoded.X == 6 and decoded.length == nil and decoded.LENGTH == nil)
LUA
    expect 0 run --dump ray.jmap ray.lua
}

tutorial() {
    # shellcheck disable=SC2016
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$root/docs/tutorial.md" >tutorial.sh
    # The first command has a terminal of its own.
    PATH=${uthunk%/*}:$PATH bash -c "exec $(head -n 1 tutorial.sh)" >game.out 2>&1 &
    local game=$!
    until_text uthunk-control.txt .
    PATH=${uthunk%/*}:$PATH expect 0 timeout 200 bash -e <(tail -n +2 tutorial.sh)
    has out "Health = " ", in /Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit" "TakeHit(Amount = 0.25)" "self.Health = " \
        "3 passed, 0 failed" "ReceiveTick(float DeltaSeconds)" "us per frame"
    kill $game
    expect 0 wait $game
}

usage() {
    for part in making_mods testing_mods typing profiling limiting_time in_ue4ss_mods naming_thunks writing_stubs \
        deriving_vectors tutorial; do
        mkdir "$work/$part" && cd "$work/$part" || exit 1
        HOME=$PWD $part
    done
}

# What a dump says of the types of that one, apart from where they are in memory.
types_in() {
    zcat "$1" | jq --compact-output --slurpfile wanted "$2" '
        # The sandbox knows those of the engine, which the corpus lacks.
        def signature: if .type == "MulticastSparseDelegateProperty" then null else .signature_function end;
        def property: [.name, .offset, .array_dim, .size, .type, .struct, .enum, .property_class, .meta_class,
            .interface_class, signature, .byte_offset, .field_mask, .ue3_flag_bits,
            (.flags | [scan("CPF_[A-Za-z]*Parm")]), (.inner, .key_prop, .value_prop, .container | values | property)];
        # Published UE3 dumps do not say which function another overrides.
        def super: if .ue3_native_index then null else .super_struct end;
        .objects[$wanted[0][]] | [.type, .outer, .class, super, .properties_size, .names, .ue3_flag_bits,
            .ue3_native_index, (.function_flags | values | split(" | ") | sort), (.properties[]? | property)]' |
        tr '[:upper:]' '[:lower:]' # a name has the spelling that the engine saw first
}

round_trip() {
    require_corpus "$dump"
    echo 'ue.dump("first.jmap.gz")' >first.lua
    echo 'ue.hook("Actor.GetALocalPlayerController", type, { deferred = true }) ue.dump("second.jmap.gz")' >second.lua
    expect 0 "$uthunk" run --ticks 0 --dump "$dump" first.lua
    expect 0 "$uthunk" run --ticks 0 --dump first.jmap.gz second.lua
    # The UE3 sandbox has its own version of the classes that reflection is made of.
    zcat "$dump" | jq '.objects | with_entries(select(.value.type != "Class" or .value.outer != "Core")) | keys' >paths.json
    types_in "$dump" paths.json >original
    types_in first.jmap.gz paths.json >first
    types_in second.jmap.gz paths.json >second
    cmp first second || complain "a dump of a loaded dump differs: $(diff first second | head -c 1000)"
    diff original first >out || complain "the dump differs from the game"
}

$group
((failures == 0))
