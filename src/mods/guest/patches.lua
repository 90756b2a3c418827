-- mod.patch: writes that are undone. Several mods may patch one place, and leave in any order.

local assets = require("mods.guest.assets")
local native = require("native")
local scheduler = require("mods.guest.scheduler")

local to_table = ue.to_table
local HAS_FIELDS = { ["engine object"] = true, ["struct reference"] = true }
local HAS_ENTRIES = { ["container reference"] = true, ["data table rows"] = true }
local MAX_DEPTH, LEAST_PRUNED = 200, 256

---One place that a mod has written. It is found afresh from the target, since a reference stays with its value.
---@class Patch
---@field target any
---@field path any[] the keys that lead from there to the holder
---@field key any
---@field name string the key's one spelling
---@field place string where it was written, the same in every mod. An element may have moved since
---@field old any
---@field releases function[] for the assets that only `old` may still refer to
---@field call { id: integer, patches: table<Patch, true> }

---@class Patcher: Owner
---@field patches? table<string, Patch> by place
---@field until_pruning? integer

local patches = {}

---@param patch Patch
---@return any
local function holder_of(patch)
    local holder = patch.target
    for _, key in ipairs(patch.path) do
        holder = holder[key]
    end
    return holder
end

---@param patch Patch
---@return string? place nil if it is gone
local function present_place(patch)
    local is_there, place = pcall(function()
        local holder = holder_of(patch)
        local _ = holder[patch.key]
        return tostring(holder) .. "\0" .. patch.name
    end)
    return is_there and place or nil
end

---@param holder any
---@param key any
---@return any value for `restore`
---@return string name the key's one spelling
local function capture(holder, key)
    if HAS_FIELDS[getmetatable(holder)] then
        return native.copy_field(holder, key)
    end
    local value = holder[key]
    return getmetatable(value) == "engine object" and value or to_table(value), tostring(key):lower()
end

---@param patch Patch
---@param value any
local function restore(patch, value)
    local holder = holder_of(patch)
    if HAS_FIELDS[getmetatable(holder)] then
        native.restore_field(holder, patch.key, value)
    else
        holder[patch.key] = (getmetatable(value) ~= "engine object" or value:is_valid() or nil) and value
    end
end

---@param value any a copy
---@param releases function[]
local function keep_assets_in(value, releases)
    if getmetatable(value) == "engine object" then
        releases[#releases + 1] = assets.keep(value)
    end
    for key, entry in next, type(value) == "table" and value or {} do
        keep_assets_in(key, releases)
        keep_assets_in(entry, releases)
    end
end

---@param patch Patch
local function release_assets(patch)
    for _, release in ipairs(patch.releases) do
        release()
    end
    patch.releases = {}
end

---Takes what the place holds now for the value to go back to.
---@param patch Patch
local function remember(patch)
    local holder = holder_of(patch)
    patch.old, patch.name = capture(holder, patch.key)
    patch.place = patch.place or present_place(patch) --[[@as string]]
    release_assets(patch)
    local value = holder[patch.key]
    keep_assets_in(getmetatable(value) == "engine object" and value or to_table(value), patch.releases)
end

---Has the mod that patched the place next go back to this patch's old value.
---@param patch Patch
---@param above? string
---@return boolean is_taken false if that mod's patch is of something else that lay there
local function hand_over(patch, above)
    if not above then
        return false
    end
    local now = capture(holder_of(patch), patch.key)
    restore(patch, patch.old)
    local is_taken = native.ask("send_to_mod", above, "rebase_patch", patch.place, present_place(patch))
    restore(patch, now)
    return is_taken
end

---@param owner Patcher
---@param patch Patch
---@return string? above
local function unlist(owner, patch)
    owner.patches[patch.place], patch.call.patches[patch] = nil, nil
    if not next(patch.call.patches) then
        scheduler.cancel(patch.call.id)
    end
    return native.ask("leave_place", patch.place, owner.name)
end

---A place that is gone needs no undoing, so errors are dropped.
---@param owner Patcher
---@param patch Patch
local function undo(owner, patch)
    local above = unlist(owner, patch)
    pcall(function() return hand_over(patch, above) or restore(patch, patch.old) end)
    release_assets(patch)
end

---The manager's message.
---@param owner? Patcher
---@param place string
---@param present string where that is now
---@return boolean is_done
function patches.rebase(owner, place, present)
    local patch = owner and owner.patches and owner.patches[place]
    return patch and present_place(patch) == present and pcall(remember, patch) or false
end

---Forgets the patches of objects that are gone, each time that the list may have doubled.
---@param owner Patcher
---@param added integer
local function prune(owner, added)
    owner.until_pruning = (owner.until_pruning or LEAST_PRUNED) - added
    if owner.until_pruning <= 0 then
        owner.until_pruning = LEAST_PRUNED
        for _, patch in pairs(owner.patches) do
            if present_place(patch) then
                owner.until_pruning = owner.until_pruning + 1
            else
                undo(owner, patch)
            end
        end
    end
end

---@param value any
---@return boolean whether it names some fields, and leaves the others as they are
local function is_partial(value)
    return type(value) == "table" and type(next(value)) == "string" and not native.struct_of(value)
end

---@param target any
---@param path any[]
---@param holder any
---@param fields table
---@param written Patch[]
local function write(target, path, holder, fields, written)
    if #path > MAX_DEPTH then
        error(("the fields are nested more than %d levels deep"):format(MAX_DEPTH), 0)
    end
    for key, value in pairs(fields) do
        local current = holder[key]
        if is_partial(value) and HAS_FIELDS[getmetatable(current)] then
            local inner = table.move(path, 1, #path, 1, {})
            inner[#inner + 1] = key
            local is_object = getmetatable(current) == "engine object"
            write(is_object and current or target, is_object and {} or inner, current, value, written)
        else
            local patch = { target = target, path = path, key = key, releases = {} }
            remember(patch)
            written[#written + 1] = patch
            -- A table cannot hold nil, so false stands for it.
            local takes_nil = current == nil or getmetatable(current) == "engine object"
                or getmetatable(holder) == "data table rows"
            holder[key] = (value or not takes_nil or nil) and value
        end
    end
end

---@param target any
---@param fields any
local function check_arguments(target, fields)
    local kind = getmetatable(target)
    if not HAS_FIELDS[kind] and not HAS_ENTRIES[kind] then
        error("object, or reference to a struct, a container or rows expected, got " .. type(target), 0)
    elseif type(fields) ~= "table" then
        error("table of fields expected, got " .. type(fields), 0)
    end
    local unshown = kind == "container reference" and native.unshown_content(to_table(target))
    if unshown then
        error(("the container has %s, so patch the field that holds it"):format(unshown), 0)
    end
end

---Makes room for a new patch of the place where the mod has an earlier one.
---@param owner Patcher
---@param earlier Patch
---@param patch Patch
local function supersede(owner, earlier, patch)
    local present = present_place(earlier)
    if present and present ~= patch.place then
        native.ask("leave_place", earlier.place, owner.name)
        earlier.place = tostring(earlier) -- which no other patch has
        owner.patches[earlier.place] = earlier
        return
    end
    local passed, is_taken = pcall(hand_over, earlier, unlist(owner, earlier))
    if present and not (passed and is_taken) then
        patch.old, patch.releases, earlier.releases = earlier.old, earlier.releases, patch.releases
    end
    release_assets(earlier)
end

---@param owner Patcher
---@param target any
---@param fields table
---@return integer id
function patches.apply(owner, target, fields)
    check_arguments(target, fields)
    local written = {}
    local is_done, problem = pcall(write, target, {}, target, fields, written)
    if not is_done then
        for index = #written, 1, -1 do
            pcall(restore, written[index], written[index].old)
            release_assets(written[index])
        end
        error(problem, 0)
    end
    -- An asset that was collected would load again without the patch.
    local call, release_target = { patches = {} }, getmetatable(target) == "engine object" and assets.keep(target)
    call.id = scheduler.on_drop(function()
        for index = #written, 1, -1 do
            local _ = call.patches[written[index]] and undo(owner, written[index])
        end
        local _ = release_target and release_target()
    end)
    owner.patches = owner.patches or {}
    for _, patch in ipairs(written) do
        local earlier = owner.patches[patch.place]
        patch.call, call.patches[patch] = call, true
        if earlier then
            supersede(owner, earlier, patch)
        end
        owner.patches[patch.place] = patch
        native.ask("claim_place", patch.place, owner.name)
    end
    prune(owner, #written)
    return call.id
end

return patches
