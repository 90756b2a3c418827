#!/usr/bin/env bash
# Usage: looking.sh UTHUNK PROFILE...
# Tests the tools that a script has for looking into the game.
set -uo pipefail

uthunk=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"

echo 'test.finish()' >finish.lua
for profile in "${@:2}"; do
    expect 0 run --load-limit 0 "$root/tests/lua/harness.lua" "$root/tests/live/looking_test.lua" finish.lua
done
profile=$2

# A trace and a watch change nothing that a script can see.
echo 'watched = ue.trace() ue.watch_property(ue.first("BP_Drone_C"), "bHidden")' >bystanders.lua
for suite in targets building containers; do
    expect 0 run --load-limit 0 bystanders.lua "$root/tests/lua/"{harness,${suite}_test}.lua finish.lua
done

cat >frames.lua <<'LUA'
local drone = ue.first("BP_Drone_C")
ue.watch_property(drone, "bHidden")
ue.after(0.02, function() drone.bHidden = true end)
ue.hook("BP_Drone_C.TakeHit", function() error("oops") end, { object = drone })
LUA
expect 1 run --ticks 4 frames.lua
has out "BP_Drone_C_0.bHidden: false -> true, in frame 2"
has err "Blueprint frames:" "BP_Drone_C:ReceiveTick at 0x"

mkdir -p game/mods game/exec
echo 'return { a = { 1, 2 } }, ue.struct("Vector")' >game/exec/show.lua
expect 0 run --ticks 70 game
has game/logs/engine.log "exec: => {a = {1, 2}}" "exec: => {X = 0.0, Y = 0.0, Z = 0.0}"

# Each of these takes over 100 microseconds in a frame, and none is a hook.
mkdir slow
cat >slow/main.lua <<'LUA'
local function spin()
    local start = os.clock()
    repeat until os.clock() - start > 0.0002
end
ue.define("SandboxObject", "Spin", {}, spin)
local Spinner = ue.class("Spinner", { parent = "Actor", events = { ReceiveTick = spin } })
local statics, place = ue.find_class("GameplayStatics"):get_default(), { Rotation = { W = 1 } }
statics:FinishSpawningActor(statics:BeginDeferredActorSpawnFromClass(ue.first("Actor"), Spinner, place), place)
local ffi, object = require("ffi"), ue.new_object("SandboxObject")
local callback = ffi.cast("void (*)(void)", spin)
ue.on("tick", function()
    object:Spin()
    callback()
end)
LUA
expect 0 run --profile --trace trace.json --ticks 20 slow
for row in "function /Script/Sandbox.SandboxObject:Spin" "function .*Spinner:ReceiveTick" "callback .*main.lua:1"; do
    grep -qE "^ +20 +[0-9]{3,}\.[0-9] .* $row\$" out || complain "the profile lacks the time of $row"
done
((failures == 0))
