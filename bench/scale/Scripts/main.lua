-- Runs bench/scale.lua as a UE4SS mod, which adds the rows of that dialect.

_G.print = function(line) io.write(line, "\n") end
dofile(debug.getinfo(1, "S").source:match("^@(.*)[/\\]Scripts") .. ".lua")
