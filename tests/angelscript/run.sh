#!/usr/bin/env bash
# Usage: run.sh UTHUNK PROFILE MODE [GROUP...]
# Runs AngelScript in the sandbox, or with an UTHUNK.exe under Wine. A GROUP is one of the functions below. The default
# is those about the language, and `host` stands for those about mods and the command.
set -uo pipefail

program=$1 profile=$2 mode=$3
shift 3
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/cli/common.sh
source "$here/../cli/common.sh"
game='my game é'

uthunk() {
    local command=("$program")
    [[ $program == *.exe ]] && command=(wine "$program")
    timeout 120 "${command[@]}" "$1" --engine "$profile" --mode "$mode" "${@:2}"
}

# Usage: suite STATUS NAME [SCRIPT...]. The status is 1 for a suite that has errors logged on purpose.
suite() {
    local scripts=("${@:3}")
    : >live.as
    echo 'test.finish() print("finished")' >finish.lua
    expect "$1" uthunk run --load-limit 0 --actors 1 --ticks 1 "${scripts[@]:-live.as}" "$here/../lua/harness.lua" \
        "$here/helpers.lua" "$here/$2_test.lua" finish.lua
    grep -qx finished out || grep -A 200 -m 1 'tests failed' err || true
    has out finished
}

examples() { suite 0 examples "$here"/{tank,turnstile,ability}.as; }
types() { suite 0 types "$here/types.as"; }
calls() { suite 0 calls; }
components() { suite 0 components; }
delegates() { suite 1 delegates; }
reload() { suite 0 reload; }
errors() { suite 1 errors; }
safety() { suite 1 safety; }

dialect() {
    put mods/checked/Script/dialect.as <"$here/dialect.as"
    put mods/checked/Script/maths.as <"$here/maths.as"
    expect 0 uthunk test "$game/mods/checked"
    has out "8 passed, 0 failed"
}

script_tests() {
    put mods/checked/Script/library.as <"$here/library.as"
    expect 0 uthunk test "$game/mods/checked"
    has out "ok   Script: Strings" "6 passed, 0 failed"

    put mods/checked/Script/own.as <<'AS'
#if TEST
void Test_OwnFails(FUnitTest& T) { T.AssertEquals(41, 42); T.AssertTrue(false); }
void Test_OwnThrows(FUnitTest& T) { Throw("thrown"); }
void Test_OwnPasses(FUnitTest& T) { T.AssertTrue(true); }
#endif
AS
    put mods/checked/tests/own.lua 'test("Own in Lua", function() assert(ue.find_class("Cell")) end)'
    expect 1 uthunk test --filter Own --junit report.xml "$game/mods/checked"
    has out "FAIL Script: OwnFails" "own.as:2: " 41 42 "FAIL Script: OwnThrows" "2 passed, 2 failed"
    has report.xml '<testsuites tests="4" failures="2">' 'classname="Script" name="OwnPasses"'
    [[ ! -e $game/cache ]] || complain "the tests wrote a cache"
}

checking() {
    put mods/draft/Script/bad.as <<'AS'
class ABad : AActr { FVectr Place; void Go() { Place.X = 1; Missing(); } }
void Twice() { Unknown(1);
    int Count = "text"; }
AS
    put mods/draft/Script/good.as 'void Use(ABad Bad) { Bad.Go(); Twice(); } void Main() { Print("ran"); }'
    expect 1 "$program" check "$game/mods/draft"
    local wanted='bad.as:1:7 bad.as:1:22 bad.as:2:16 bad.as:3:17 1 of 2 files compile'
    [[ $(sed 's/.*Script.//; s/: .*//' out | xargs) == "$wanted" ]] || complain "the errors are not each there once"
    expect 0 "$program" explain "$game/mods/draft/Script/good.as"
}

loose_files() {
    echo 'print("first", ue.find_class("Late"))' >first.lua
    echo 'class ULate : UEarly {} void Main() { Print("main"); Warning("mind"); }' >b.as
    printf '#if TEST\nclass {\n#endif\nclass UEarly { UPROPERTY() int Age = 3; }' >C.AS
    echo 'print("last", ue.new_object("Late").Age)' >last.lua
    expect 0 uthunk run first.lua b.as last.lua C.AS
    [[ $(<out) == $'first\tnil\nlast\t3\nmain' ]] || complain "the files ran in another order"
    has err "WARNING mind"

    printf '\nvoid Main() { Missing(); }' >bad.as
    expect 1 uthunk run bad.as first.lua
    has err "bad.as:2:15: "
    has out first
    refused "none.as: No such file" uthunk run none.as
    if [[ -e ${program%/*}/uthunk-sandbox-ue3 ]]; then
        profile=ue3 expect 1 uthunk run b.as
        has err UE3
    fi
}

folders() {
    put 'mods/2 é/SCRIPT/deep/er/a.AS' 'UFUNCTION() void Greet() { Print(Word()); } void Main() { Greet(); }'
    put 'mods/2 é/SCRIPT/b.as' 'FString Word() { return "hello"; } class UShared {}'
    put 'mods/2 é/mod.lua' 'return { name = "../2 é" }'
    local skipped
    for skipped in Editor/a.as deep/examples/a.as Dev/a.as .a.as a.as.bak; do
        put "mods/2 é/SCRIPT/$skipped" 'class {'
    done
    put mods/second/Script/a.as 'class USecond : UShared {} void Main() { Print(USecond::StaticClass().GetName()); }'
    put mods/second/main.lua 'print(ue.find_class("Second"):get_super():get_name())'
    local cache=$game/cache/second.bytecode round
    for round in compiled cached damaged; do
        [[ $round == damaged ]] && truncate --size=-20 "$cache"
        expect 0 uthunk run "$game"
        prints $'[../2 é] hello\n[second] Shared\n[second] Second'
    done
    [[ -s $cache && -s "$game/cache/..%2F2 é.bytecode" ]] || complain "the cache is not there"

    put mods/second/Script/a.as $'\nclass UShared {}'
    expect 1 uthunk run "$game"
    has err "a.as:2:7: " UShared
    has out hello
}

# Usage: edits LUA. The mod has a ticking actor, and the text runs as a coroutine of its main.lua.
edits() {
    put mods/live/main.lua <<LUA
local function edit(members, step)
    local file = io.open(mod.dir .. "/Script/a.as", "w")
    file:write(([[class ALamp : AActor { UPROPERTY() int Glow; %s
        UFUNCTION(BlueprintOverride) void Tick(float Seconds) { Glow = %s; } }
        void Main() { Print("main"); SpawnActor(ALamp, FVector(), FRotator()); }]]):format(members, step))
    file:close()
    ue.wait(1.2)
    print(ue.first("Lamp").Glow)
end
print("lua")
ue.async(function() $1 end)
LUA
    put mods/live/Script/a.as 'not yet a script'
    expect 1 uthunk run --actors 0 --ticks 600 "$game"
    sed -i 's/^\[live\] //' out
}

hot_reload() {
    edits 'ue.wait_frames() edit("", 1) edit("", 22) edit("", "Missing") edit("int More = 333;", "More")
        ue.set_mod_enabled("live", false)'
    [[ $(xargs <out) == 'lua main 1 22 22 333' ]] || complain "the edits took another course"
    has err "a.as:2:72: " "WARNING The scripts of live need a full reload, which comes in the next frame"

    printf '[angelscript]\r\nFullReload = Manual ; for now\r\n' | put uthunk.ini
    edits 'ue.wait_frames() edit("", 1) edit("int More = 333;", "More") print((ue.reload_scripts()))
        ue.wait_frames(2) print(ue.first("Lamp").Glow)'
    [[ $(xargs <out) == 'lua main 1 1 FullyHandled 333' ]] || complain "the full reload did not wait"
    has err "waits for ue.reload_scripts()"
}

unloading() {
    put mods/a/Script/a.as 'class UAnswer { UFUNCTION() int Give() { return 42; } } void Main() { Print("main"); }'
    put mods/b/main.lua 'ue.async(function()
        local answer = ue.new_object("Answer", { flags = ue.flags.RootSet })
        for _, is_on in ipairs({ false, true }) do
            ue.set_mod_enabled("a", is_on)
            ue.wait_frames(2)
            print(answer:Give())
        end
    end)'
    expect 0 uthunk run "$game"
    prints $'[a] main\n[b] 0\n[a] main\n[b] 42'
}

time_limit() {
    cat >stuck.as <<'AS'
class AStuck : AActor
{
    UFUNCTION(BlueprintEvent) int Step() { int Sum = 0; while (Sum < 100000) Sum++; return Sum; }
    UFUNCTION(BlueprintOverride) void Tick(float Seconds) { while (true) Step(); }
}
class ABusy : AActor { UFUNCTION(BlueprintOverride) void Tick(float Seconds) { while (true) {} } }
void Main()
{
    SpawnActor(AStuck, FVector(), FRotator());
    SpawnActor(ABusy, FVector(), FRotator());
    for (int Round = 0; Round < 50; Round++)
        Sandbox::EchoInt(0);
    Print("loaded");
}
AS
    # Main takes longer than the limit, in a hook that does not.
    echo 'ue.watch("SandboxLibrary.EchoInt", function()
            local start = os.clock()
            repeat until os.clock() > start + 0.01
        end)
        ue.after(0.9, function() print("goes on", ue.first("Stuck"):Step()) end)' >slow.lua
    expect 1 uthunk run --time-limit 0.2 stuck.as slow.lua
    has out loaded $'goes on\t100000'
    has err "time limit" stuck.as:6
    (($(grep -c "ReceiveTick.*time limit" err) == 2)) || complain "each of the two was not stopped just once"
    echo 'void Main() { while (true) {} }' >main.as
    expect 1 uthunk run --time-limit 0.2 --load-limit 0.5 main.as
    has err "time limit" main.as:1
}

example() {
    expect 0 uthunk run --ticks 130 "$here/../../examples/angelscript"
    has out "flash 2"
    expect 0 uthunk test "$here/../../examples/angelscript"
}

profiling() {
    put mods/busy/Script/busy.as <<'AS'
class ABusy : AActor
{
    int Sum;

    UFUNCTION(BlueprintOverride)
    void Tick(float Seconds)
    {
        for (int Round = 0; Round < 200000; Round++) Sum += Round % 3;
    }
}

void Main() { SpawnActor(ABusy); }
AS
    expect 0 uthunk run --profile --ticks 20 "$game"
    grep -qE '^ +20 +[0-9]{3,}\.[0-9] .* function .*Busy:ReceiveTick' out || complain "the profile lacks a script's tick"
}

(($# > 0)) || set -- examples types calls components delegates reload errors safety dialect
[[ $1 == host ]] && set -- script_tests checking loose_files folders hot_reload unloading time_limit profiling example
for group; do
    rm -rf "$game"
    "$group"
done
((failures == 0))
