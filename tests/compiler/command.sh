#!/usr/bin/env bash
# Usage: command.sh UTHUNK PROFILE
# Tests compiled code in whole mods: the settings, the time limit, reloads, the profiler and the dialects.
set -uo pipefail

uthunk=$1 profile=$2
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"
game=game

settings() {
    put mods/a/main.lua 'local function heal(drone) drone.Health = 100 end
        ue.watch("BP_Drone_C.ReceiveTick", heal)
        function on_unload() print(ue.explain(heal).reason) end'
    local few=(--actors 1 --ticks 3 "$game") many=(--actors 100 --ticks 3 "$game")
    expect 0 run "${many[@]}"
    prints "[a] it is compiled"
    expect 0 run "${few[@]}"
    prints "[a] it has not run often enough yet"
    expect 0 run --compile eager "${few[@]}"
    prints "[a] it is compiled"
    expect 0 run --compile off "${many[@]}"
    prints "[a] the compiler is off"
    refused "--compile" run --compile always "$game"
}

time_limit() {
    local loop
    for loop in 'local n = 0 while n <= limit do n = (n + 1) & 7 end' 'for _ = 1, limit do end' \
        'local n = 0 repeat n = n + drone:TakeHit(0) until n > limit' \
        'local n = 0 ::again:: n = n + 1 if n < limit then goto again end'; do
        cat >stuck.lua <<LUA
local limit, runs = 0, 0
local function body(drone)
    runs = runs + 1
    $loop
end
ue.watch("BP_Drone_C.ReceiveTick", body)
local frames = 0
ue.on("tick", function()
    frames = frames + 1
    limit = frames == 2 and math.maxinteger or 0
    path = frames == 2 and ue.explain(body).path or path
end)
function on_unload() print(path, runs, frames) end
LUA
        expect 1 timeout 300 "$uthunk" run --engine "$profile" --compile eager --time-limit 0.2 --actors 50 --ticks 4 stuck.lua
        has out compiled $'\t4'
        has err "stuck.lua:4: it has run past the time limit"
    done
}

plain_code() {
    local stuck
    echo 'local function count() local total = 0 for index = 1, 500 do total = total + index end return total end
        ue.on("tick", count)
        function on_unload() print(ue.explain(count).path) end' >handler.lua
    expect 0 run --ticks 200 handler.lua
    has out compiled
    for stuck in 'local n = 0 while n >= 0 do n = (n + 1) & 7 end' \
        'local function f(n) return n < 2 and n or f(n - 1) + f(n - 2) end f(99)' \
        'coroutine.wrap(function() for _ = 1, math.huge do end end)()'; do
        echo "ue.after(0, function() $stuck end)" >stuck.lua
        expect 1 timeout 300 "$uthunk" run --engine "$profile" --time-limit 0.2 --ticks 4 stuck.lua
        has err "stuck.lua:1: it has run past the time limit"
    done
}

# A sample of the time limit must not be lost in the one call that compiled code makes without a frame.
frame_limit() {
    echo 'local wait, frames, calls = 1e-6, 0, 0
        ue.watch("BP_Drone_C.ReceiveTick", function()
            calls = calls + 1
            local start = os.clock()
            while os.clock() - start < wait do end
        end)
        ue.on("tick", function() frames = frames + 1 if frames == 2 then wait, calls = 0.001, 0 end end)
        function on_unload() print(calls < 2000) end' >slow.lua
    expect 1 run --compile eager --time-limit 0.2 --actors 4000 --ticks 3 slow.lua
    has out true
}

reloads() {
    put mods/a/main.lua <<'LUA'
local round = (mod.load().round or 0) + 1
mod.save({ round = round })
local function body(drone) drone.CustomTimeDilation = round end
ue.watch("BP_Drone_C.ReceiveTick", body)
ue.async(function()
    ue.wait_frames(2)
    print(ue.explain(body).path, ue.first("BP_Drone_C").CustomTimeDilation)
    if round < 3 then ue.reload() end
end)
LUA
    expect 0 run --compile eager --actors 5 --ticks 20 "$game"
    prints $'[a] compiled\t1.0\n[a] compiled\t2.0\n[a] compiled\t3.0'
}

profiler() {
    local policy
    echo 'local function body(drone) drone:TakeHit(0) end
        ue.watch("BP_Drone_C.ReceiveTick", body)
        ue.hook("BP_Drone_C.TakeHit", function(_, args) args.Amount = 0 end)
        function on_unload() print(ue.explain(body).path) end' >two.lua
    for policy in eager off; do
        expect 0 run --profile --compile $policy --actors 10 --ticks 30 two.lua
        has out "$([[ $policy == eager ]] && echo compiled || echo interpreted)"
        (($(grep -cE ' (300 .*ReceiveTick|600 .*TakeHit)$' out) == 2)) || complain "not every call is in the profile"
    done
}

dialects() {
    put mods/a/main.lua 'local function body(drone, args) args.DeltaSeconds = 0 drone.CustomTimeDilation = 42 end
        h7.hook("BP_Drone_C.ReceiveTick", body)
        function on_unload() print(h7.explain(body).path, h7.first("BP_Drone_C").CustomTimeDilation) end'
    expect 0 run --actors 100 --ticks 3 "$game"
    has out $'compiled\t42.0'
    rm -r "$game"
    put Mods/A/enabled.txt ''
    put Mods/A/Scripts/main.lua <<'LUA'
local function body(context, seconds)
    local drone = context:get()
    if drone:IsValid() and seconds:get() > 0 then drone.Health = 42 end
    seconds:set(0)
end
RegisterHook("/Game/Sandbox/BP_Drone.BP_Drone_C:ReceiveTick", body)
ExecuteWithDelay(100, function()
    local explanation, calls = require("ue").explain(body), 0
    for _, exit in ipairs(explanation.exits) do calls = calls + exit.count end
    print(explanation.path, FindFirstOf("BP_Drone_C").Health, calls < 50)
end)
LUA
    expect 0 run --compile eager --actors 100 --ticks 30 "$game/Mods"
    has out $'compiled\t\t42.0\t\ttrue'
}

for group in settings time_limit plain_code frame_limit reloads profiler dialects; do
    rm -rf "$game"
    echo "$group"
    "$group"
done
((failures == 0))
