#!/usr/bin/env bash
# Tests UE4SS mods and their folders, and what `ue` has in common with them: keys, commands and native modules.
set -uo pipefail

# shellcheck source=tests/dialects/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/dialects/ue4ss/blueprint_mods.sh
source "$here/ue4ss/blueprint_mods.sh"

api() {
    local mod
    for mod in "$here"/ue4ss/Mods/[A-Z]*; do
        expect 0 run "$mod"
        prints "[Lua] ${mod##*/}: done"
    done
}

examples() {
    cp -r "$here/../../examples/ue4ss" "$game"
    expect 0 run "$game"
    (($(grep -c '] done' out) == 5)) || complain "not every example has finished"
}

start_order() {
    local mod
    for mod in A 'B b' C D E F G; do
        put "Mods/$mod/Scripts/main.lua" "print('$mod', 1)"
    done
    put Mods/lower/scripts/Main.lua 'RestartMod("Nobody") print("lower\n") error("at load")'
    put Mods/A/Enabled.txt ''
    put Mods/Native/dlls/main.dll ''
    put Mods/shared/util.lua ''
    local list=$'; first\r\nLOWER:1\r\n\tB b = on \r\nA : 0\r\nD : 1 ; why\r\nC\xC2\xA0: 1\r\nC : 1\r\nE\r\nGone : 1\r\nG : 0\r\nNative : 1'
    for encoding in UTF-8 UTF-16LE UTF-16BE; do
        printf '\xEF\xBB\xBF%s' "$list" | iconv -f UTF-8 -t $encoding | put Mods/MODS.txt
        expect 1 run "$game/Mods"
        [[ $(<out) == $'[Lua] lower\n[Lua] B b\t\t1\n[Lua] C\t\t1\n[Lua] A\t\t1' ]] || complain "wrong order in $encoding"
        has err "'D : 1 ; why' is left out" "'E' is left out" "'Gone : 1' is left out" "F is not started" "at load" \
            "Native has C++ code" "RestartMod: unknown mod 'Nobody'"
    done
}

files_and_modules() {
    game=Game/Toy/Binaries/Win64/ue4ss
    put Mods/mods.txt 'a;b? : 1'
    put 'Mods/a;b?/enabled.txt' ''
    is_windows && mv "$game/Mods/a;b?" "$game/Mods/a;b"
    local mod
    mod=$(cd "$game/Mods" && echo a*)
    put "Mods/$mod/Scripts/Sub/Part.lua" 'return debug.getinfo(1, "S").source'
    put "Mods/$mod/Extra/more.lua" 'return "more"'
    put Mods/shared/one.lua 'return 1'
    put Mods/shared/two/two.lua 'return 2'
    put Mods/shared/Five-1.0/five.lua 'return 5'
    put Mods/shared/Five-1.0/six.lua 'error("it is no module of that folder")'
    put ../../../Content/Paks/a.pak ''
    put "Mods/$mod/Scripts/main.lua" <<'LUA'
local folder = debug.getinfo(1, "S").source:match("^@(.*[/\\]Mods[/\\][^/\\]+[/\\])Scripts[/\\]main%.lua$")
assert(require("sub.part") == require("Sub/Part") and require("sub.part"):find(folder .. "Scripts", 1, true) == 2)
local name = folder:match("([^/\\]+).$")
io.open("ue4ss\\Mods\\shared\\three.lua", "w"):write("return 3"):close()
package.path = ".\\Mods\\shared\\two\\..\\?.txt;" .. package.path
io.open("Mods/shared/four.txt", "w"):write("return 4"):close()
local paks = IterateGameDirectories().Game.Content.Paks
assert(require("five") == 5 and select(2, pcall(require, "six")):find("not found"))
assert(require("ue4ss.Mods.shared.one") == 1)
print(require("one") + require("two") + require("three") + require("four"), dofile("Mods/" .. name .. "/Extra/more.lua"),
    paks.__files[1].__name, CreateLogicModsDirectory(), mod)
LUA
    expect 0 run "$game"
    has out $'10\t\tmore\t\ta.pak\t\ttrue\t\tnil'
    [[ -d Game/Toy/Content/Paks/LogicMods ]] || complain "no folder for Blueprint mods"
    game='my game é'
}

# Each way of learning of the first map gives it once, and then the next.
first_map() {
    local name hook='RegisterLoadMapPostHook(function(_, world, _, _, problem) see(world:get(), problem) end)'
    local queued='ExecuteInGameThread(function() look() end)'
    for name in "hook:$hook" "before:look() $hook" "after:$hook look()" "queued:$hook $queued" \
        "nested:$hook ExecuteAsync(function() $queued end)" "listed:$hook see(FindAllOf('Pawn')[1]:GetWorld())" \
        "bystander:$hook assert(FindFirstOf('GameInstance'):IsValid()) held = FindFirstOf('PlayerController')" \
        "endless:$hook local function again() ExecuteInGameThread(again) end again()" \
        "late:look() ExecuteWithDelay(50, function() $hook end)" \
        "mode:RegisterInitGameStatePostHook(function(mode) see(mode:get():GetWorld()) end)"; do
        put "Mods/${name%%:*}/enabled.txt" ''
        put "Mods/${name%%:*}/Scripts/main.lua" "local maps = ''
            function see(world, problem) maps = maps .. ' ' .. world:GetFName():ToString() .. (problem or '') end
            function look() local actor = FindFirstOf('Actor') return actor:IsValid() and see(actor:GetWorld()) end
            ${name#*:}
            ExecuteWithDelay(500, function() print(maps == ' Map Arena' or '${name%%:*}' .. maps) end)"
    done
    put Mods/travel/main.lua 'ue.after(0.2, function() ue.first("PlayerController"):SwitchLevel("Arena") end)'
    expect 0 run --actors 1 "$game"
    prints "$(printf '[Lua] true\n%.0s' {1..10})"
}

more_folders() {
    put UE4SS-settings.ini $'[Overrides]\r\n+ModsFolderPaths = .\\Extra ; mine\r\n+ModsFolderPaths = Off\r\n-ModsFolderPaths = Off\r'
    put Mods/mods.txt $'both : 1\nmain : 1'
    put Mods/shared/word.lua 'return "shared"'
    put Mods/both/Scripts/main.lua 'print("hidden")'
    put Mods/main/Scripts/main.lua 'print(FindFirstOf("BP_Drone_C").Life)'
    put Extra/mods.txt 'first : 1'
    put Extra/both/Scripts/main.lua 'print((require("word")))'
    put Extra/first/Scripts/main.lua 'RegisterCustomProperty({ Name = "Life", Type = PropertyTypes.FloatProperty,
        BelongsToClass = "/Game/Sandbox/BP_Drone.BP_Drone_C", OffsetInternal = { Property = "Health" } })'
    put Off/off/Scripts/main.lua 'print("removed")'
    put Off/off/enabled.txt ''
    expect 0 run "$game"
    prints $'[Lua] shared\n[Lua] 100.0'
}

reloads() {
    put UE4SS-settings.ini $'[General]\r\nEnableHotReloadSystem = 1\r\nHotReloadKey = F9\r'
    put Mods/mods.txt $'a : 1\nb : 1'
    put Mods/a/Scripts/main.lua <<'LUA'
local run = (ModRef:GetSharedVariable("runs") or 0) + 1
ModRef:SetSharedVariable("runs", run)
ModRef:SetSharedVariable("drone", ModRef:GetSharedVariable("drone") or FindFirstOf("BP_Drone_C"))
io.open(package.path:match("^(.-)%?") .. "config.lua", "w"):write("return " .. ("1"):rep(run)):close()
RegisterKeyBind(Key.F1, function() print("key", run) end)
RegisterHook("/Game/Sandbox/BP_Drone.BP_Drone_C:ReceiveTick", function() assert(ModRef:GetSharedVariable("runs") == run) end)
ExecuteWithDelay(1500, ({ RestartCurrentMod, function() require("uthunk.input").press("ctrl+F9") end, function()
    require("uthunk.input").press("F1")
    UninstallCurrentMod()
end })[run])
LUA
    put Mods/b/Scripts/main.lua 'print(ModRef:GetSharedVariable("drone"):GetFName():ToString(), IsKeyBindRegistered(Key.F1))
        ExecuteWithDelay(2500, function() print(IsKeyBindRegistered(Key.F1), IsKeyBindRegistered(Key.F1, { ModifierKey.ALT })) end)'
    expect 0 run --actors 1 --ticks 400 "$game"
    prints $'[Lua] BP_Drone_C_0\t\ttrue\n[Lua] true\t\tfalse\n[Lua] BP_Drone_C_0\t\ttrue\n[Lua] key\t\t3\n[Lua] false\t\tfalse'
}

native_modules() {
    local suffix=so
    mkdir -p "$game/Mods/a/Scripts/twice" "$game/Mods/b/twice"
    if is_windows; then
        suffix=dll
        printf '%s\n' 'LIBRARY lua54.dll' EXPORTS lua_pushinteger luaL_checkinteger lua_pushcclosure >lua54.def
        x86_64-w64-mingw32-dlltool -d lua54.def -l lua54.a
        x86_64-w64-mingw32-gcc-posix -shared -o core.dll "$here/ue4ss/module.c" lua54.a
        x86_64-w64-mingw32-gcc-posix -shared -DGAME -o lua54.dll "$here/ue4ss/module.c"
    else
        cc -shared -fPIC -Wl,-z,now,-z,relro -o core.so "$here/ue4ss/module.c"
        cc -shared -fPIC -DGAME -o lua54.so "$here/ue4ss/module.c"
    fi
    cp "core.$suffix" "$game/Mods/a/Scripts/twice"
    cp "core.$suffix" "$game/Mods/b/twice"
    put "Mods/b/broken.$suffix" 'MZ, but no library'
    put Mods/a/enabled.txt ''
    put Mods/a/Scripts/main.lua 'local twice = require("twice.core") print(twice(21), select(2, pcall(twice, "x")))'
    put Mods/b/main.lua <<LUA
local ffi = require("ffi")
ffi.cdef("void lua_pushinteger(void); void luaL_checkinteger(void);")
print(require("twice.core")(2), (pcall(function() return ffi.C.luaL_checkinteger end)), pcall(require, "broken"))
_G.games_own = ffi.load("./lua54.$suffix", true)
print(select(3, package.loadlib(mod.dir .. "/twice/core.$suffix", "none")))
LUA
    expect 0 run "$game"
    has out $'[b] 4\tfalse\tfalse\terror loading module \'broken\'' "broken.$suffix" "[b] init" $'[Lua] 42\t\tbad argument #1'
}

in_a_game() {
    local folder=Game/Binaries/Linux
    is_windows && folder=Game/Binaries/Win64
    mkdir -p "$folder/ue4ss/Mods/a/Scripts"
    echo 'a : 1' >"$folder/ue4ss/Mods/mods.txt"
    echo 'print(IterateGameDirectories().Game.Binaries.__name)' >"$folder/ue4ss/Mods/a/Scripts/main.lua"
    play dwmapi "$folder/uthunk/logs/engine.log" "[Lua] Binaries"
}

run_groups api examples start_order first_map more_folders files_and_modules reloads native_modules in_a_game \
    blueprint_mods blueprint_mods_in_a_game dumpers
