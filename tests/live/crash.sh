#!/usr/bin/env bash
# Usage: crash.sh UTHUNK C_COMPILER [angelscript]
# Tests logs/crash.txt. A Windows program runs under Wine.
set -uo pipefail

uthunk=$1 compiler=$2 game=game report=game/logs/crash.txt
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"
ulimit -c 0

is_windows() {
    [[ $uthunk == *.exe ]]
}

if is_windows; then library=handler.dll; else library=handler.so; fi
expect 0 "$compiler" -O1 -shared -fPIC -o $library "$root/tests/live/game_handler.c"

# Usage: play STATUS CODE [OPTION...]. The code is the mod "culprit", which has the library as `lib`.
play() {
    put mods/bystander/main.lua 'ue.watch("BP_Drone_C.ReceiveTick", function() end)'
    put mods/culprit/main.lua "local ffi = require('ffi') local lib = ${library:+ffi.load([[./$library]]) or} nil ffi.cdef([[void poke(int *);
        int recurse(int), fault_and_recover(void); void crash_on_worker(void), abort(void), trap(void), raise_exception(int);]])
        $2"
    if is_windows; then
        expect "$1" env WINEDLLOVERRIDES="dwmapi=n,b;winedbg.exe=d" wine "$uthunk" run --engine ue5.6 "${@:3}" game
    else
        expect "$1" env LD_PRELOAD="${library:+$PWD/$library}" "$uthunk" run --engine ue5.6 "${@:3}" game
    fi
}

in_hook='local function hurt() lib.poke(nil) end
    ue.hook("BP_Drone_C.TakeHit", function() hurt() end)'
for mode in jit generic; do
    play 77 "$in_hook" --mode $mode
    has out "the game's handler has run"
    has $report "crashed with a bad memory access" " at 0x0. The mod culprit was running." "Mod: culprit" \
        "Hook or function: /Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit" "culprit/main.lua:3: in hurt" "culprit/main.lua:4" \
        "BP_Drone_C:ReceiveTick at 0x" "$library+0x" "uthunk-sandbox-ue5.6"
done
has game/logs/crash.prev.txt "uthunk hook /Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit+0x"

# A compiled hook has no frames on Lua's stack.
play 77 'local cell = ffi.new("int[1]") local place = { ffi.cast("int *", cell) }
    local function count(pointer) pointer[0] = pointer[0] + 1 end
    ue.watch("BP_Drone_C.TakeHit", function() count(place[1]) end)
    ue.after(0.5, function() place[1] = ffi.cast("int *", 16) return cell end)'
has $report "Mod: culprit" "Lua stack of culprit, compiled:" "culprit/main.lua:4" "culprit/main.lua:5" \
    "uthunk compiled /Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit+0x" "Hook or function: /Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit"

play 77 'h7.after(0, coroutine.wrap(function() ffi.cast("void (*)(void)", 4096)() end))'
has $report "The mod culprit was running." "culprit/main.lua:3" "in no program or library" "uthunk-sandbox-ue5.6"
! grep -q "Hook or function" $report || complain "a timer is taken for a hook"

# The innermost mod is named, whatever its language.
mkdir -p $game/mods/z_native
expect 0 "$compiler" -x c -shared -fPIC -I"$root/include" -o "$game/mods/z_native/main.${library#*.}" - <<'C'
#include <uthunk/abi.h>
uint32_t uthunk_mod_abi_version(void) { return UTHUNK_ABI_VERSION; }
const char* uthunk_mod_load(const uthunk_api* api) { return *(const char* volatile*)24; }
C
play 77 ''
has $report "at 0x18. The mod z_native was running." "main.${library#*.}+0x"
rm -r $game/mods/z_native
if [[ ${3:-} == angelscript ]]; then
    put mods/scripted/Script/main.as 'void Hit(ABP_Drone_C Drone) { Drone.TakeHit(1); }
        void Main() { Hit(SpawnActor(ABP_Drone_C)); }'
    play 77 "$in_hook"
    has $report "The mod culprit was running." "AngelScript stack:" "main.as:1" "main.as:2"
    put mods/scripted/Script/main.as 'void Main() { Cast<ABP_Drone_C>(FindObject("/Game/Sandbox/Map.Map:PersistentLevel.BP_Drone_C_0")).TakeHit(1); }'
    play 77 'ffi.cast("void **", ue.first("BP_Drone_C"):get_address())[0] = nil'
    has $report "The mod scripted was running." "main.as:1"
    rm -r $game/mods/scripted
fi

play 77 'lib.crash_on_worker()'
has $report "on another thread than the game thread. No mod was running on that thread."

# What the game puts right is no crash, and leaves the last report alone.
cp $report last
play 0 'for _ = 1, 3 do ue.after(0, function() print("recovered", lib.fault_and_recover()) end) end'
has out $'recovered\t1'
cmp -s $report last || complain "a fault that the game has handled is reported"
! grep -q crashed game/logs/engine.log || complain "a fault that the game has handled is logged"

if is_windows; then
    play 77 'lib.trap()'
    has $report "(EXCEPTION_BREAKPOINT). The mod culprit was running."
    play 77 'lib.raise_exception(0x4000)'
    has $report "a failed check" "The mod culprit was running."
    HANDLER_ABSENT=1 play 123 'lib.raise_exception(123)'
    has $report "an exception that nothing has caught. The mod culprit was running."
    HANDLER_FAULTS=1 play 77 'lib.fault_and_recover() lib.poke(nil)'
    has $report " at 0x0. The mod culprit was running."
else
    play 1 'lib.trap()'
    has $report "(SIGTRAP). The mod culprit was running."
    play 77 'lib.recurse(0)'
    has $report "The mod culprit was running." "$library+0x"
    HANDLER_ABORTS=1 play 1 'lib.fault_and_recover() lib.poke(nil)'
    has $report "(SIGSEGV) at 0x0. The mod culprit was running."

    library=""
    play 1 'ffi.C.abort()'
    has $report "an abort (SIGABRT). The mod culprit was running."
    has game/logs/engine.log "ERROR The game has crashed" "logs/crash.txt"
    has err "the sandbox died: Aborted"

    # The game trips over what a mod has left behind.
    play 1 'ue.after(0.1, function()
        ffi.cast("void **", ue.first("BP_Drone_C"):get_address())[0] = nil
    end)'
    has $report "No mod was running." "uthunk-sandbox-ue5.6+0x"
    has err "the sandbox died: Segmentation fault"

    # Without a root there is no logs folder.
    expect 1 "$uthunk" run game/mods/bystander/main.lua <(echo 'require("ffi").cast("int *", 8)[0] = 1')
    has err "at 0x8. The mod main was running." "Native frames:"
fi
((failures == 0))
