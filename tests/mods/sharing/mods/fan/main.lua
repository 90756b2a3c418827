local function listener(number) return number + mod.settings.turn end
ue.import("Kit", function(kit)
    kit.listen(listener)
    kit.listen(listener)
end)
mod.export({
    patch = mod.patch,
    patch_second = function(object, fields) return mod.patch(object.VectorArrayValue[2], fields) end,
})
