-- The game's script reads Damage after CalculateDamage has returned, so that is where to change it.
h7.hook_post("Sandbox.BP_Probe.CalculateDamage", function(_, args)
    args.Damage = args.Damage * mod.settings.percent // 100
end)

h7.on("mods_loaded", function()
    h7.log("An attack of 40 does " .. h7.find_class("BP_Probe"):get_default():Attack(40))
end)
