-- The game's console.

---Runs a console command as the first player.
---@param command string
---@return string output which only UE3 gives
function ue.exec(command)
    if type(command) ~= "string" then
        error("string expected, got " .. type(command), 2)
    end
    local player = ue.first("Engine.PlayerController") or error("no PlayerController exists yet", 2)
    if player.ConsoleCommand then
        return player:ConsoleCommand(command)
    end
    ue.find_class("Engine.KismetSystemLibrary"):get_default():ExecuteConsoleCommand(player, command, player)
    return ""
end
