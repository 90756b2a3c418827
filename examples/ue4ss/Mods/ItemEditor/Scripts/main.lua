-- Data tables, maps, custom events and searches by short name.

local Items = LoadAsset("/Game/Sandbox/DT_Items.DT_Items")
Items:FindRow("Sword").Title = "Steel sword"
Items:AddRow("Bow", { Title = "Yew bow", Ids = { 7 } })

local Stock = FindObject("SandboxObject", "Default__SandboxObject").MapValue
for Name, Row in pairs(Items:GetRowMap()) do
    Stock:Add(FName(Name), Row.Title:Len())
end
assert(Stock:Contains(FName("Bow")) and Stock:Find(FName("Sword")):get() == #"Steel sword")

local Ticks = 0
RegisterCustomEvent("ReceiveTick", function()
    Ticks = Ticks + 1
end)

ExecuteWithDelay(200, function()
    assert(Ticks >= #FindObjects(0, "BP_Drone_C", nil, EObjectFlags.RF_ClassDefaultObject))
    assert(IterateGameDirectories().Game.__absolute_path)
    print("[ItemEditor] done\n")
end)
