-- Counts the maps that the player has entered, in this run and all before it.
local data = mod.load()

h7.on("map_loaded", function(map)
    data.maps = (data.maps or 0) + 1
    mod.save(data)
    h7.after(0.2, function()
        local name = h7.first("PlayerController").PlayerReplicationInfo.PlayerName
        h7.log(("%s is in %s, map number %d"):format(name, map, data.maps))
    end)
end)
