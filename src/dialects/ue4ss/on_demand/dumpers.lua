-- The dumps that UE4SS's keys make, under its file names, in the folder above Mods.

local files = require("dialects.ue4ss.files")
local native = require("native")
local write_headers = require("dialects.ue4ss.on_demand.headers")

local major, minor = native.engine_version()

---@param text string
---@return string
local function quoted(text)
    return '"' .. text:gsub('"', '""') .. '"'
end

---@param object any
---@return string as the engine's text form has a reference
local function reference_to(object)
    local class = object:get_class()
    local has_class_paths = major > 5 or major == 5 and minor >= 1
    return ("%s'\"%s\"'"):format(has_class_paths and class:get_path_name() or class:get_name(),
        object:get_path_name())
end

---@param mesh any
---@return string
local function describe_mesh(mesh)
    local materials = {}
    for _, slot in ipairs(mesh.StaticMaterials or {}) do
        local material = slot.MaterialInterface
        materials[#materials + 1] = material and material:is_valid()
            and ("%s'\"%s\"'"):format(material:get_class():get_name(), material:get_outer():get_path_name()) or ""
    end
    return ("(StaticMesh=%s%s)"):format(reference_to(mesh),
        #materials > 0 and ",Materials=(" .. table.concat(materials, ",") .. ")" or "")
end

---@param actor any
---@param mesh_class any
---@return string[] the cells of its row, without the name
local function describe_actor(actor, mesh_class)
    local root, meshes = actor.RootComponent, {}
    local function triple(value, first, second, third)
        return quoted(("(%s=%f,%s=%f,%s=%f)"):format(first, value[first], second, value[second], third, value[third]))
    end
    local get_components = mesh_class and (actor.K2_GetComponentsByClass or actor.GetComponentsByClass)
    for _, component in ipairs(get_components and get_components(actor, mesh_class) or {}) do
        local mesh = component.StaticMesh
        meshes[#meshes + 1] = mesh and mesh:is_valid() and describe_mesh(mesh) or nil
    end
    return {
        quoted(reference_to(actor:get_class())), triple(root.RelativeLocation, "X", "Y", "Z"),
        triple(root.RelativeRotation, "Pitch", "Yaw", "Roll"), triple(root.RelativeScale3D, "X", "Y", "Z"),
        quoted(#meshes > 0 and "(" .. table.concat(meshes, ",") .. ")" or ""),
    }
end

---Writes a table that Unreal's editor can import, of the actors that have a place.
---@param class string
---@param name string
---@return string path
local function write_actors(class, name)
    local lines = { "---,Actor,Location,Rotation,Scale,Meshes" }
    local mesh_class = ue.find_class("Engine.StaticMeshComponent")
    for _, actor in ipairs(ue.find_class(class) and ue.find_all(class) or {}) do
        if actor.RootComponent and actor.RootComponent:is_valid() then
            lines[#lines + 1] = ("Row_%d,%s"):format(#lines - 1, table.concat(describe_actor(actor, mesh_class), ","))
        end
    end
    local path = ("%s/%d-ue4ss_%s_data.csv"):format(files.root, os.time(), name)
    native.write(path, table.concat(lines, "\n") .. "\n")
    return path
end

---@type table<string, fun(): string> each returns what it has written
local writers = {
    DumpAllActors = function() return write_actors("/Script/Engine.Actor", "actor") end,
    DumpStaticMeshes = function() return write_actors("/Script/Engine.StaticMeshActor", "static_mesh") end,
    DumpAllObjects = function()
        local path = files.root .. "/UE4SS_ObjectDump.txt"
        native.write_object_dump(path)
        return path
    end,
    DumpUSMAP = function()
        local system = ue.find_class("Engine.KismetSystemLibrary"):get_default()
        local name = ("%s-%s-uthunk.usmap"):format(system:GetGameName(), system:GetEngineVersion())
        local path = files.root .. "/" .. name:gsub('[ /\\:*?"<>|]', "_")
        ue.dump(path)
        return path
    end,
    GenerateSDK = function()
        write_headers(files.root .. "/CXXHeaderDump")
        return files.root .. "/CXXHeaderDump"
    end,
}

---@param name string the global's
return function(name)
    local has_written, outcome = native.untimed(writers[name])
    if not has_written then
        error(("%s: %s"):format(name, outcome), 2)
    end
    native.note(("%s has written %s"):format(name, files.as_shown(outcome)))
end
