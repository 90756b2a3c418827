local kit, fan = ue.import("kit"), ue.import("fan")
local drone = ue.first("BP_Drone_C")

local function raises(part, action, ...)
    local passed, message = pcall(action, ...)
    assert(not passed and message:find(part, 1, true), message or "no error")
end

local turns = 0
local function restart(name)
    turns = turns + 1
    ue.set_mod_setting(name, "turn", turns)
    ue.wait_frames(2)
end

local function values()
    local loop = { list = { 1, 2.0, "\0x", false }, [drone] = drone }
    loop.self, loop.again = loop, loop.list
    local back, hole, place = kit.echo(loop, nil, drone:K2_GetActorLocation())
    assert(back ~= loop and back.self == back and back.again == back.list and back[drone] == drone and hole == nil)
    assert(math.type(back.list[2]) == "float" and back.list[3] == "\0x" and back.list[4] == false)
    assert((place + kit.up * 2 - place):length() == 2 and select("#", kit.echo(nil, nil)) == 2)
    assert(kit.echo(raises) == raises and kit.echo(drone.PrimaryActorTick).bCanEverTick ~= nil)
    kit.config.speed = 5
    local speed, is_itself = kit:speed()
    assert(speed == 5 and is_itself and #kit.config.names == 2 and table.concat(kit.config.names) == "ab")
    local count = 0
    for key, value in pairs(kit.config) do
        count = count + (kit.config[key] == value and 1 or 10)
    end
    assert(count == 2 and kit.absent == nil)
    raises("from the kit", kit.fail)
    raises("a thread cannot pass between mods", kit.echo, { coroutine.create(print) })
    raises("no mod named 'Absent' is loaded", ue.import, "Absent")
    raises("has not called mod.export", ue.import, "user")
end

local function identities()
    kit.list = { { n = 3 }, { n = 1 }, { n = 2 } }
    local first, echo = kit.list[1], kit.echo
    table.sort(kit.list, function(a, b) return a.n < b.n end)
    assert(kit.list[1].n == 1 and kit.list[2].n == 2 and kit.list[3] == first and first.n == 3)
    kit.echo = function(number) return echo(number) + 1 end
    assert(kit.echo(1) == 2)
    kit.echo = echo
    assert(select(2, pcall(kit.fail, { code = 5 })).code == 5)

    ue.wait_frames()
    local told = 0
    ue.import("user", function() told = told + 1 end)
    mod.export({})
    mod.export({})
    assert(told == 1, "a late export is not announced once")
end

local function loans()
    do
        local counter = kit.counter()
        assert(counter:add(2) == 2 and counter:add(3) == 5 and counter.total == 5 and kit.has_counter())
    end
    collectgarbage()
    collectgarbage()
    ue.wait_frames()
    assert(not kit.has_counter(), "a loan is not given back")
end

local function reloads()
    local echo, config, counter = kit.echo, kit.config, kit.counter()
    assert(kit.tell(10) == 10)
    local names, list = config.names, kit.list
    restart("Kit")
    assert(kit.echo(names)[2] == "b")
    raises("the mod Kit does not export Kit.list", function() return #list end)
    assert(kit.turn == 1 and echo(7) == 7 and config.speed == 1 and kit.tell(10) == 10)
    raises("is gone, because that mod has been unloaded", function() return counter.total end)
    restart("fan")
    assert(kit.tell(10) == 12, "the old callback runs, or the new one does not")
    ue.set_mod_enabled("Kit", false)
    ue.wait_frames(2)
    raises("the mod Kit is not loaded", echo)
    raises("the mod fan is not loaded", function() return fan.patch end)
    ue.set_mod_enabled("Kit", true)
    ue.wait_frames(2)
    assert(kit.tell(10) == 12)
end

-- Three mods patch two places and undo that in a random order. The newest patch that stands must show.
local function stacked_patches()
    math.randomseed(21)
    local object = ue.new_object("SandboxObject", { flags = ue.flags.RootSet })
    local patchers, stacks = { kit.patch, fan.patch, mod.patch }, { IntValue = {}, Tag = {} }
    local first, own_ids = { IntValue = 0, Tag = 7 }, {}
    for step = 1, 200 do
        local who, is_undoing = math.random(3), math.random(4) == 1
        local key = math.random(2) == 1 and "Tag" or "IntValue"
        for name, stack in pairs(stacks) do
            for index = #stack, 1, -1 do
                local _ = stack[index].who == who and (is_undoing or name == key) and table.remove(stack, index)
            end
        end
        if not is_undoing then
            local id = patchers[who](object, { [step % 2 == 0 and key or key:upper()] = step })
            own_ids[#own_ids + 1] = who == 3 and id or nil
            table.insert(stacks[key], { who = who, value = step })
        elseif who < 3 then
            restart(who == 1 and "Kit" or "fan")
        end
        while is_undoing and who == 3 and own_ids[1] do
            ue.off(table.remove(own_ids, math.random(#own_ids)))
        end
        for name, stack in pairs(stacks) do
            assert(object[name] == (stack[1] and stack[#stack].value or first[name]), "at step " .. step)
        end
    end
end

-- Another element comes to lie where a patched one was, and a mod patches a whole and then its parts.
local function overlapping_patches()
    local object = ue.new_object("SandboxObject", { flags = ue.flags.RootSet })
    for _, patch_second in ipairs({ mod.patch, function(_, fields) return fan.patch_second(object, fields) end }) do
        object.VectorArrayValue = { { X = 1 }, { X = 2 }, { X = 3 } }
        local list = object.VectorArrayValue
        local id = mod.patch(list[2], { X = 20 })
        list:remove(1)
        local second = patch_second(list[2], { X = 30 })
        ue.off(id)
        assert(list[1].X == 2 and list[2].X == 30, "the wrong element is restored")
        local _ = patch_second == mod.patch and ue.off(second)
        restart("fan")
        assert(list[1].X == 2 and list[2].X == 3)
    end
    for number = 1, 20 do
        fan.patch(object, { VectorValue = ue.vector(number, 1, 1) })
        fan.patch(object, { VectorValue = { Y = 5 } })
        restart("fan")
        assert(object.VectorValue:length() == 0, "an unloaded mod's patch is left")
    end
end

ue.async(function()
    values()
    identities()
    loans()
    reloads()
    stacked_patches()
    overlapping_patches()
    print("all passed")
end)
