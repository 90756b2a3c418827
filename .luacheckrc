std = "lua54"
read_globals = { "ue", "mod" }
exclude_files = { "build/" }

files["src/mods/"] = { globals = { "ue" } }
files["src/dialects/h7/"] = { globals = { "ue" } }
files["examples/h7/"] = { read_globals = { "h7" } }
files["tests/dialects/h7/"] = { read_globals = { "h7" } }
files["tests/lua/"] = {
    globals = { "test.is_for_another_engine" },
    read_globals = { "test", "same", "raises", "library", "new_probe", "kinds", "host", "opcodes", "is_ue3", "own", "destroy" },
}
files["tests/compiler/"] = files["tests/lua/"]
files["tests/live/"] = files["tests/lua/"]
files["tests/lua/harness.lua"] = { allow_defined_top = true, ignore = { "121", "131" } }
files["tests/angelscript/"] = {
    read_globals = {
        "test", "same", "raises", "library", "kinds", "destroy", "spawn", "compile", "use", "logged", "has",
        "property_of",
    },
}
files["tests/angelscript/helpers.lua"] = { allow_defined_top = true, ignore = { "121", "131" } }
files["tests/ffi/"] = { max_line_length = 170 } -- one case a line
files["tests/luajit/"] = { std = "luajit", allow_defined = true, ignore = { "113", "131" } } -- it is about globals
-- UE4SS's globals are the only ones that start with a capital.
for _, folder in ipairs({ "examples/ue4ss/", "tests/dialects/ue4ss/", "bench/scale/" }) do
    files[folder] = { ignore = { "113/^%u" } }
end
files["tests/mods/outdated/ue4ss/"] = files["examples/ue4ss/"]
files["tests/mods/everyday/"] = { read_globals = { "test" } }
files["src/cli/template/"] = { read_globals = { "test" } }
files["src/cli/types/"] = { allow_defined_top = true, globals = { "ue", "mod" }, unused = false, ignore = { "131" } }
files["tests/tools/"] = { read_globals = { "test" } }
files["tests/sandbox/game/"] = files["tests/tools/"]
