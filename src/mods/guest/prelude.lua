-- Runs first in the state of a mod that is written against `ue`.

local guest = require("mods.guest.guest")
local modules = require("mods.guest.modules")
local scope = require("mods.guest.scope")

local receiver = guest.receiver

---@param info ModInfo|{ names_h7: boolean, luajit: boolean }
function receiver.start(info)
    if info.luajit then
        modules.follow_luajit()
    end
    modules.search_in({ info.dir, info.lib })
    _G.mod = guest.admit(info, scope.current, _G)
    _G.h7 = info.names_h7 and ue or nil
end

return receiver
