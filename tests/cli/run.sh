#!/usr/bin/env bash
# Usage: run.sh UTHUNK PROFILE GROUP [DUMP]
# Tests the uthunk command. GROUP is one of the functions below.
set -uo pipefail

uthunk=$1 profile=$2 group=$3 dump=${4:-}
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"

run_suite() {
    echo 'test.finish()' >finish.lua
    for file in "$root"/tests/lua/*_test.lua; do
        expect 0 run --load-limit 0 --ticks 200 "$@" "$root/tests/lua/harness.lua" "$file" finish.lua
    done
    # The in-process suite has the other modes on every file.
    expect 0 run --mode generic "$@" "$root"/tests/lua/{harness,containers_test}.lua finish.lua
}

# The profile comes from the dump, if there is one.
run_examples() {
    expect 0 "$uthunk" run "$@" --actors 1000 --ticks 480 "$root/examples/mods/field_medic"
    has out "Tending 1000 drones. The tick hook's path is 'jit'." \
        "frame 480: 480000 hits softened, 1000 repairs, lowest health 90.1"
    expect 0 "$uthunk" run "$@" --ticks 0 "$root/examples/hook_cost.lua"
    has out "  jit " "  generic "
}

lua_suite() {
    run_suite
    run_examples --engine "$profile"
    expect 0 "$uthunk" check --engine "$profile"
    has out " 0 mismatches, 0 leaks" "wildcard"
    [[ ! -s err ]] || complain "there is a progress bar without a terminal"
    expect 0 script --quiet --return --command "$(printf '%q ' "$uthunk" check --engine "$profile")" /dev/null
    has out "[###"
}

corpus() {
    require_corpus "$dump"
    run_examples --dump "$dump"
    run_suite --dump "$dump" --compile eager
    expect 0 "$uthunk" check --json --dump "$dump"
    jq --exit-status '.mismatches == 0 and .leaks == 0 and .functions > 5000 and .jit >= 0.9 * .functions
        and .refused <= 0.02 * .functions and .jit + .mixed + .generic + .refused == .functions
        and (.reasons | add) == .functions - .jit' out >/dev/null || complain "the check's figures are off"
    expect 0 "$uthunk" explain --dump "$dump" KismetArrayLibrary.FilterArray
    has out "path: jit"
    expect 0 "$uthunk" explain --dump "$dump" Actor.K2_SetActorLocationAndRotation
    has out "path: jit" "; Rotator NewRotation: argument 2"
    # Real LuaJIT must lay the declarations of every struct out as the game does.
    cat >declare.lua <<'LUA'
local structs = ue.find_all("ScriptStruct")
print(("local ffi = require('ffi') ffi.cdef(%q)"):format(ue.cdef(ue.find_class("Character"), table.unpack(structs))))
for _, name in ipairs({ "HitResult", "PostProcessSettings", "Character" }) do
    for _, property in ipairs(ue.properties(name)) do
        local offset = ("ffi.offsetof('%s', '%s')"):format((name == "Character" and "U" or "F") .. name, property.name)
        print(property.type == "BoolProperty" and "" or ("assert(%s == %d)"):format(offset, property.offset))
    end
end
print("print(ffi.sizeof('FGuid'))")
LUA
    expect 0 run --dump "$dump" declare.lua
    mv out declared.lua
    expect 0 luajit declared.lua
    prints 16
    head -c 100000 "$dump" >cut.jmap.gz
    expect 2 "$uthunk" explain --dump cut.jmap.gz Actor.K2_DestroyActor
    has err cut.jmap.gz
}

scripts_and_folders() {
    echo 'shared = 1 print("one", 2)' >a.lua
    echo 'print(shared) ue.watch("BP_Drone_C.ReceiveTick", function() print("tick") end)' >b.lua
    expect 0 run --actors 1 --ticks 2 a.lua b.lua
    prints $'one\t2\n1\ntick\ntick'

    local folder='my mod; é?'
    mkdir -p "$folder/lib"
    echo 'print(shared, require("lib.part"), (pcall(require, "none")))' >"$folder/main.lua"
    echo 'return "part"' >"$folder/lib/part.lua"
    expect 0 run a.lua "$folder/"
    prints $'[a] one\t2\n[my mod; é?] nil\tpart\tfalse'

    printf '\xEF\xBB\xBF#!/usr/bin/env uthunk\r\nprint(debug.getinfo(1).currentline)\r\n' >saved.lua
    expect 0 run saved.lua
    prints 2

    echo 'ue.warn("careful") ue.error("bad") os.execute("env | grep -c ^UTHUNK_")' >logs.lua
    expect 0 run logs.lua
    has err "WARNING careful" "ERROR bad"
    has out 0
}

failures_in_scripts() {
    echo 'ue.watch("BP_Drone_C.ReceiveTick", function() print("still hooked") end) error("at load")' >load.lua
    expect 1 run --ticks 1 load.lua
    has err "ERROR in load.lua" "load.lua:1: at load" "stack traceback"
    has out "still hooked"

    echo 'ue.hook_post("BP_Drone_C.ReceiveTick", function(d) print(d.Ticks) d.Nope = 1 end)' >hook.lua
    expect 1 run --actors 1 --ticks 3 hook.lua
    has err "ERROR in hook /Game/Sandbox/BP_Drone.BP_Drone_C:ReceiveTick (hook)" "stack traceback"
    has out 3

    echo 'x = = 1' >syntax.lua
    expect 1 run syntax.lua
    has err "syntax.lua:1:"
}

wrong_calls() {
    echo 'print("ran")' >ok.lua
    printf '\xFF\xFE\0\0p\0\0\0' >wide.lua
    printf '\x1BLuaT' >compiled.lua
    mkdir empty
    refused "none.lua: No such file" run ok.lua none.lua
    refused "wide.lua: it is saved as UTF-32" run wide.lua
    refused "compiled.lua: it is compiled Lua" run compiled.lua
    refused "empty: a mod's folder needs a main.lua" run empty
    refused "unknown mode 'fast'" run --mode fast ok.lua
    refused "--actors" run --actors -1 ok.lua
    refused "--ticks" run --ticks many ok.lua
    refused "PATH" run
    refused "unknown engine profile 'ue9'" "$uthunk" run --engine ue9 ok.lua
    refused "subcommand" "$uthunk"

    local toy=$root/tests/sandbox/toy.jmap
    head -c 900 "$toy" >cut.jmap
    sed 's|"super_struct": *"/Script/CoreUObject.Object"|"super_struct": "/Script/Toy.Gone"|' "$toy" >dangling.jmap
    refused none.jmap "$uthunk" run --dump none.jmap ok.lua
    refused cut.jmap run --dump cut.jmap ok.lua
    expect 0 "$uthunk" run --dump dangling.jmap ok.lua
    has err "warning: /Script/Toy.Lamp: its super_struct /Script/Toy.Gone is not in the dump"
}

explaining() {
    expect 0 "$uthunk" explain --engine "$profile" KismetMathLibrary.Add_IntInt
    has out "Add_IntInt(int A, int B)" "path: jit" "; int A: argument 1 to +0" "call rax"
    refused "did you mean" "$uthunk" explain --engine "$profile" KismetMathLibrary.Add_IntIn
    refused "not found" "$uthunk" explain --engine "$profile" '") os.exit(0) --'
}

preloading() {
    local bin=${uthunk%/*}
    expect 0 env LD_PRELOAD="$bin/libuthunk.so" UTHUNK_RUN_1=ok.lua UTHUNK_ATTACH_TIMEOUT=0 sleep 1
    has err "discovery failed at step '" "The game runs untouched"

    mkdir "with space"
    cp "$uthunk" "$bin/libuthunk.so" "$bin/uthunk-sandbox-$profile" "with space"
    expect 0 "with space/uthunk" run --engine "$profile" ok.lua
    prints ran
}

# Code memory is a file, so a small limit on files' sizes takes it away.
without_executable_memory() {
    echo 'local drone, ffi = ue.first("BP_Drone_C"), require("ffi") ffi.cdef("int abs(int);")
        print(drone:TakeHit(1), drone.Health, ffi.C.abs(-1), ue.explain(drone.TakeHit).path)
        print(pcall(ue.hook, drone.TakeHit, print))' >slow.lua
    limited() (ulimit -f 1000 && run slow.lua)
    expect 0 limited
    has out $'99.0\t99.0\t1\tgeneric' "could not hook"
    has err "the system gives no executable memory"
}

# A dump's natives have no code that could show how they step their parameters.
wildcards_in_doubt() {
    jq --null-input '
        def function($name; $flags): {
            type: "Function", outer: "/Script/Toy.Post", class: "/Script/CoreUObject.Function", super_struct: null,
            properties_size: 4, min_alignment: 4, function_flags: "FUNC_Native | FUNC_Static | FUNC_HasOutParms",
            properties: [{name: $name, offset: 0, array_dim: 1, size: 4, type: "IntProperty", flags: $flags}]};
        "CPF_Parm | CPF_OutParm | CPF_ReferenceParm | CPF_ConstParm" as $const
        | {metadata: {engine_version: {major: 5, minor: 6}}, objects: {
            "/Script/Toy": {type: "Package", outer: null, class: "/Script/CoreUObject.Package"},
            "/Script/Toy.Post": {type: "Class", outer: "/Script/Toy", class: "/Script/CoreUObject.Class",
                super_struct: "/Script/CoreUObject.Object", properties_size: 40, min_alignment: 8, properties: []},
            "/Script/Toy.Post:Send": function("NewValue"; $const), "/Script/Toy.Post:Read": function("AnyStruct"; "CPF_Parm"),
            "/Script/Toy.Post:Cancel": function("Token"; $const), "/Script/Toy.Post:Set": function("Value"; "CPF_Parm")}}' >post.jmap
    echo 'for _, name in ipairs({ "Send", "Read", "Cancel", "Set" }) do print(name .. " " .. ue.explain("Post." .. name).path) end' >post.lua
    expect 0 "$uthunk" run --ticks 0 --dump post.jmap post.lua
    has out "Send refused" "Read refused" "Cancel jit" "Set jit"
}

dump_without_stand_ins() {
    echo 'ue.find_class("SandboxObject"):get_default().ObjectValue = ue.new_object("SandboxObject") ue.dump("own.jmap")' >own.lua
    expect 0 "$uthunk" run --engine "$profile" --ticks 0 own.lua
    expect 0 "$uthunk" run --engine "$profile" --ticks 0 --dump own.jmap own.lua
}

usage() {
    dump_without_stand_ins
    wildcards_in_doubt
    scripts_and_folders
    failures_in_scripts
    wrong_calls
    explaining
    preloading
    without_executable_memory
}

case $group in
lua_suite) lua_suite ;;
corpus) corpus ;;
usage) usage ;;
*) complain "unknown group $group" ;;
esac
((failures == 0))
