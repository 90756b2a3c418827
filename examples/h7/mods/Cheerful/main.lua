-- Blocking a function and returning a value from a post-hook replaces it.
h7.hook("Sandbox.BP_Probe.Mood", function() return true end)
h7.hook_post("Sandbox.BP_Probe.Mood", function() return 10 end)

h7.after(0.1, function()
    h7.log("The mood is " .. h7.find_class("BP_Probe"):get_default():AskMood())
end)
